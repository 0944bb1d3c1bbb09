/* summary.h: the statistics of some rows, in a form that can be merged. */
#pragma once
#include "storage/extents/column_facts.h"
#include "storage/extents/sample.h"
#include "storage/extents/sketch.h"

typedef struct Summary {
    size_t column_count;
    ColumnFacts *facts; /* per column */
    Sketch *sketches;   /* per column */
    Sample sample;
} Summary;

Summary summary_create(size_t column_count);
/* Column i of the copy is column sources[i], or for NO_SOURCE has value i of `defaults` in each of
 * `row_count` rows. NULL sources copy the columns as they are. */
Summary summary_copy(const Summary *source, const TableColumnList *columns, const uint32_t *sources,
                     Text defaults, uint64_t row_count);
void summary_destroy(Summary *summary);

/* Adds the facts, per column, of the rows that come next. */
void summary_append_facts(Summary *summary, const ColumnFacts *facts);

Text summary_pack(Arena *arena, const Summary *summary);

typedef enum {
    MERGE_APPENDED, /* rows that come after the others */
    MERGE_PATCHED,  /* new values of rows that are there */
    MERGE_MEASURED, /* all the rows: their sketches and sample replace the old ones */
    MERGE_MOVED     /* rows that are there: only an order that they have lost counts */
} MergeKind;

/* False, with nothing changed, unless the bytes are a summary of as many columns, or empty. */
bool summary_merge(Summary *summary, Text packed, MergeKind kind);
