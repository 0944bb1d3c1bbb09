/* csv_sample.h: reads a few rows from all over a table's files, to guess types and estimate sizes.
 */
#pragma once
#include "storage/csv/csv_table.h"

/* Completes a table that has its files, layouts and columns. */
MUST_CHECK Status csv_sample_table(Arena *arena, const CsvRequest *request, CsvTable *table,
                                   Error *err);
