/* csv_estimates.h: how many rows a table has and what its columns hold, from a sample. */
#pragma once
#include "storage/csv/csv_table.h"

typedef struct CsvEstimator CsvEstimator;

/* The table's columns have their types. Without `describes_columns`, rows are only counted. */
RETURNS_NONNULL CsvEstimator *csv_estimator_create(CsvTable *table, bool describes_columns);
void csv_estimator_add(CsvEstimator *estimator, Arena *scratch, const CsvRows *rows);
/* Puts the estimates into the table, and destroys the estimator. The rows took `stored_bytes`. */
void csv_estimator_finish(CsvEstimator *estimator, Arena *arena, double stored_bytes);
