/* csv_convert.h: one column of CSV fields to a vector of its type. */
#pragma once
#include "common/vectors/vector.h"
#include "storage/csv/csv_records.h"

typedef struct CsvColumn {
    const char *name;
    Type type;
    bool is_required;
} CsvColumn;

/* Records of a piece that have a field for every column. */
typedef struct CsvRows {
    const CsvPiece *piece;
    const uint32_t *first_fields;
    size_t count;
    CsvSyntax syntax;
    Text null_text;
} CsvRows;

/* Converts field `ordinal` of each row. Texts refer to the piece or the arena. On failure
 * *bad_row is the first row that is refused, and the error does not say where that is. */
MUST_CHECK Status csv_convert_column(Arena *arena, const CsvRows *rows, size_t ordinal,
                                     const CsvColumn *column, Vector *out, size_t *bad_row,
                                     Error *err);
