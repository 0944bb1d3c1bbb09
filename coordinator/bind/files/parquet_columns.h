/* parquet_columns.h: the columns of a set of Parquet files, matched by name. */
#pragma once
#include "coordinator/bind/binding.h"
#include "coordinator/optimize/statistics/file_statistics.h"
#include "storage/parquet/digest.h"

typedef struct MatchedColumns {
    TableColumnList columns; /* in the order that they first appear, with their statistics */
    ColumnClues *clues;      /* one for each, and a zeroed one more */
    LayoutList layouts;
    uint32_t *file_layouts; /* by file */
} MatchedColumns;

/* The result lives in the binder's arena. A type that goes with no earlier one is left for the scan
 * to refuse, if it reads that column of that file. */
MUST_CHECK Status match_parquet_columns(Binder *binder, const ParquetDigest *const *digests,
                                        size_t file_count, int32_t position, MatchedColumns *out);
