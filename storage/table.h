/* table.h: one committed version of a table. It is valid until the next commit. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/plan.h"

typedef struct ColumnStatistics {
    ValueBounds bounds; /* certain, not estimated */
    uint64_t null_count;
    double distinct_count; /* estimated from a sketch */
    double stored_bytes;   /* per row, in the cache */
    /* Certain, for exact classes without NULLs: values never fall (or always rise, which makes
     * them unique) through the extents in order. */
    bool is_sorted, is_unique;
} ColumnStatistics;

typedef struct TableColumn {
    const char *name;
    Type type;
    bool is_required; /* NOT NULL */
    ColumnStatistics statistics;
} TableColumn;
typedef LIST(TableColumn) TableColumnList;

struct Table {
    const char *name;
    TableColumnList columns;
    ExtentList extents; /* in the order of the input */
    uint64_t row_count;
    /* Uniformly drawn rows, with every column; all the rows of a small table. For estimates alone:
     * long texts are cut short. */
    Batch sample;
};
