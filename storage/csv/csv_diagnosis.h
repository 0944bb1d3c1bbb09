/* csv_diagnosis.h: shows what was refused, and suggests the likely cause. */
#pragma once
#include "storage/csv/csv_convert.h"

/* Where in the file the record that is refused stands. */
typedef enum { CSV_PLACE_HEADER, CSV_PLACE_FIRST_LINE, CSV_PLACE_DATA } CsvPlace;

/* Adds to the error of a field that could not be converted. */
void csv_explain_field(Text field, const CsvColumn *column, CsvPlace place, Error *err);

/* Sets the error of a record that has too few fields or too many. */
void csv_explain_field_count(Text record, size_t field_count, size_t column_count, char delimiter,
                             CsvPlace place, Error *err);

/* Sets the error of a record that does not end. */
void csv_explain_break(CsvBreakKind kind, Error *err);

/* Fails if a header holds the columns' own names in another order. Fields are matched by position,
 * so such a file would load into the wrong columns. *ordinal is then the first one out of place. */
MUST_CHECK Status csv_check_header_order(const Text *names, const CsvColumn *columns, size_t count,
                                         size_t *ordinal, Error *err);
