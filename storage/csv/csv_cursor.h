/* csv_cursor.h: tells the rows of a range from its empty records and those of a wrong width. */
#pragma once
#include "storage/csv/csv_fields.h"

/* A zeroed one is closed. It may be opened again and again. Its owner destroys `records`. */
typedef struct CsvCursor {
    const CsvRules *rules;
    const CsvLayout *layout;
    CsvRecords records;
    CsvPiece piece;
    size_t next_record;
    bool is_utf8, has_ended;
    uint64_t empty_count; /* of the rows skipped, over all its ranges */
} CsvCursor;

MUST_CHECK Status csv_cursor_open(CsvCursor *cursor, const CsvInput *input, CsvRange range,
                                  CsvState state, Error *err);

/* Gives up to BATCH_ROWS rows, valid until the next call. It gives none at the end of the range,
 * and none while the next record is bad: the caller then moves `next_record` past that. */
MUST_CHECK Status csv_cursor_next(CsvCursor *cursor, Arena *arena, CsvRows *out, Error *err);
/* `rows` are the last that it gave. */
bool csv_cursor_is_at_bad_record(const CsvCursor *cursor, const CsvRows *rows);
