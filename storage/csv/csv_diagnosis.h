/* csv_diagnosis.h: shows what was refused, and suggests the likely cause. */
#pragma once
#include "storage/csv/csv_records.h"

#define CSV_ENCODING_HINT "Name the file's encoding, as in ENCODING 'cp1252'."

/* Where in the file the record that is refused stands. */
typedef enum { CSV_PLACE_HEADER, CSV_PLACE_FIRST_LINE, CSV_PLACE_DATA } CsvPlace;

/* Adds to the error of a field that could not be converted. */
void csv_explain_field(Text field, const CsvColumn *column, const CsvRules *rules, CsvPlace place,
                       Error *err);

/* Sets the error of a record that has too few fields or too many. */
void csv_explain_field_count(Text record, size_t field_count, size_t column_count, char delimiter,
                             CsvPlace place, Error *err);

/* Sets the error of a record that does not end. */
void csv_explain_break(CsvBreakKind kind, Error *err);

/* Starts the error's message with its place. `field` counts from 0 and may be CSV_NO_FIELD, and
 * `column` may be NULL. */
void csv_place_error(const CsvRules *rules, const SourceFile *file, uint64_t line, uint32_t field,
                     const char *column, Error *err);

/* A copy in which the bytes that are not UTF-8 are spelled out, as in \xe9. */
Text csv_make_storable(Arena *arena, Text text);
