/* csv_header.h: finds the row that names a file's columns, below any title. */
#pragma once
#include "storage/csv/csv_dialect.h"
#include "storage/csv/csv_names.h"

/* NULL if there is none. `targets` has the names of the request's targets. */
const CsvGridRow *csv_find_header(const CsvRequest *request, CsvNames *targets,
                                  const CsvGrid *grid);

/* Whether neither the statement nor the values below the header show that it is one. */
bool csv_header_is_guess(const CsvRequest *request, const CsvGrid *grid, const CsvGridRow *header);

/* Of a file without a header: how many rows come before its data. */
size_t csv_count_titles(const CsvRequest *request, const CsvGrid *grid);

/* The first row that is not empty, or NULL. */
const CsvGridRow *csv_first_row(const CsvGrid *grid);

/* How many of the row's cells are numbers, dates or the like. */
size_t csv_typed_count(const CsvRules *rules, const CsvGridRow *row);
