/* statistics.h: the bounds and the NULL count that a written column chunk records. */
#pragma once
#include "storage/parquet/write/column_values.h"

/* Bounds are exact, and in the arena. There are none for long text, nor beside a NaN, which
 * engines order differently. */
ParquetStatistics column_statistics(Arena *arena, const ColumnValues *values);
