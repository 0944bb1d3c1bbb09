/* file_statistics.h: estimates for scans of Parquet files, which nobody has analyzed. A column is
 * sampled when a statement needs it, from a few row groups, and the sample is remembered. */
#pragma once
#include "storage/table.h"

/* What the footers say of a column, beside its statistics. */
typedef struct ColumnClues {
    /* The share of its range that a row group spans. It is small where the files are in its order.
     */
    double overlap;
    double plain_row_bytes;            /* uncompressed */
    double group_rows, group_distinct; /* of a mean row group; 0 unless they are stated */
} ColumnClues;

/* Gives the scan's own copy of its table distinct counts, and a sample without columns. */
void measure_files(Arena *arena, const ScanNode *scan, Table *table);

/* Puts the columns that the condition reads into `rows`, which has a place for each of the scan's.
 * False if a sample of one of them would mislead, or cannot be read. */
bool sample_files(Arena *arena, const ScanNode *scan, const Expr *condition, Batch *rows);

/* Of reading and decoding, on one core. */
double file_reading_ns(const ScanNode *scan);
