/* csv_convert.h: one column of CSV fields to a vector of its type. */
#pragma once
#include "common/vectors/vector.h"
#include "storage/csv/csv_fields.h"

/* For each row, 0 or else 1 + the first column whose field is refused. Zeroed, there is none. */
typedef struct CsvFaults {
    uint32_t *columns;
} CsvFaults;

/* Texts refer to the piece or the arena. A field that is refused is noted, and given as NULL. */
Vector csv_convert_column(Arena *arena, const CsvRows *rows, const CsvColumnList *columns,
                          uint32_t ordinal, CsvFaults *faults);

/* Sets the error of a field that was refused, without saying where that is. */
void csv_convert_explain(Arena *arena, const CsvRows *rows, size_t row, const CsvColumn *column,
                         uint32_t field, Error *err);
