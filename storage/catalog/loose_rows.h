/* loose_rows.h: the rows of a segment that are in no file. A zeroed LooseRows is empty.
 *
 * Versions share one array, and each sees a prefix of it. The first to append to a prefix takes the
 * next places, and any other makes a copy, so a run of inserts costs constant time each. */
#pragma once
#include "storage/catalog/contents.h"

typedef struct LooseArray LooseArray;

typedef struct LooseRows {
    LooseArray *array;
    size_t count, bytes;
    RowId least_id, most_id;
    bool has_several_partitions;
    ColumnFacts *facts; /* per column, its own; NULL while it is empty */
    size_t column_count;
} LooseRows;

/* Each of these three returns a version that the caller releases. */
LooseRows loose_rows_append(const LooseRows *source, const TableColumnList *columns,
                            const LooseRowList *rows);
LooseRows loose_rows_remove(const LooseRows *source, const TableColumnList *columns,
                            const RowSet *ids);
LooseRows loose_rows_reshape(const LooseRows *source, const Reshaping *reshaping);
void loose_rows_release(LooseRows *rows);

/* In the order that they came. */
LooseRowList loose_rows_list(const LooseRows *rows);
