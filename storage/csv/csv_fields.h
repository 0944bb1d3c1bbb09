/* csv_fields.h: one column of some records, as text without its quotes. */
#pragma once
#include "storage/csv/csv_records.h"

/* Records of one piece. */
typedef struct CsvRows {
    const CsvRules *rules;
    const CsvLayout *layout;
    const CsvPiece *piece;
    uint32_t *first_fields; /* of each record */
    uint32_t *field_counts; /* NULL unless one of them is short */
    size_t count;
    bool is_utf8; /* the whole piece is */
} CsvRows;

typedef struct CsvFields {
    Text *texts;    /* empty where NULL. They refer to the piece or to the arena. */
    uint8_t *nulls; /* may be written, but holds no 1 unless `has_nulls` */
    size_t count;
    bool has_nulls;
    /* Rows in which text follows the closing quote. They count as NULL. */
    LIST(uint32_t) misquoted;
} CsvFields;

/* `field` is a place in the records, or CSV_NO_FIELD for a column of NULLs. */
CsvFields csv_take_fields(Arena *arena, const CsvRows *rows, uint32_t field);

/* Whether it is one of the rules' texts for NULL. */
bool csv_is_null_text(const CsvRules *rules, Text field);
