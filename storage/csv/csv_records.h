/* csv_records.h: the records of one range, as fields that are still text, a piece at a time. */
#pragma once
#include "storage/csv/csv_ranges.h"

/* Whole records, valid until the next piece is read. Fields are numbered through the piece. */
typedef struct CsvPiece {
    const char *bytes;
    uint64_t offset;               /* of `bytes` in the file */
    const uint32_t *field_starts;  /* one byte, its separator, lies between a field and the next */
    const uint32_t *record_starts; /* the first field of each record, and of the one after them */
    size_t record_count;           /* blank lines included; 0 at the end of the range */
    bool follows_cr;               /* the byte before `bytes` */
    bool is_ascii, has_quotes;
} CsvPiece;

/* Why a range ended inside a record. */
typedef enum { CSV_BREAK_NONE, CSV_BREAK_OPEN_QUOTE, CSV_BREAK_TOO_LONG } CsvBreakKind;

typedef struct CsvBreak {
    CsvBreakKind kind;
    size_t column;   /* of the unfinished field */
    uint64_t offset; /* where that field starts */
} CsvBreak;

/* A zeroed one is closed. It may be opened again and again, and keeps its memory. */
typedef struct CsvRecords {
    CsvRange range;
    CsvSyntax syntax;
    File file;
    Buffer text, field_starts, record_starts;
    CsvScan scan;
    uint64_t limit;  /* where the text ends */
    uint64_t offset; /* of `text` in the file */
    size_t given;    /* the bytes of `text` that are done with */
    bool starts_within_record, follows_cr;
    CsvBreak broken;
} CsvRecords;

/* `state` is that at the range's first byte. */
MUST_CHECK Status csv_records_open(CsvRecords *records, CsvSyntax syntax, CsvRange range,
                                   CsvState state, Error *err);
/* At the end, records->broken says whether the range ended well. */
MUST_CHECK Status csv_records_next(CsvRecords *records, CsvPiece *out, Error *err);
void csv_records_destroy(CsvRecords *records);

/* With its quotes, if it has any. */
static inline Text csv_piece_field(const CsvPiece *piece, size_t field)
{
    const uint32_t start = piece->field_starts[field];
    return (Text){piece->bytes + start, piece->field_starts[field + 1] - start - 1};
}

static inline size_t csv_piece_field_count(const CsvPiece *piece, size_t record)
{
    return piece->record_starts[record + 1] - piece->record_starts[record];
}

/* Without its line end. */
static inline Text csv_piece_record(const CsvPiece *piece, size_t record)
{
    const uint32_t start = piece->field_starts[piece->record_starts[record]];
    return (Text){piece->bytes + start,
                  piece->field_starts[piece->record_starts[record + 1]] - start - 1};
}

/* Whether a record is just the LF of a CRLF. */
static inline bool csv_piece_is_line_feed(const CsvPiece *piece, size_t record)
{
    const uint32_t start = piece->field_starts[piece->record_starts[record]];
    return piece->bytes[start] == '\n' &&
           (start > 0 ? piece->bytes[start - 1] == '\r' : piece->follows_cr);
}

/* Removes the quotes and escapes of a field that starts with a quote. False if anything but
 * blanks follows the closing quote. The result refers to the field where it can. */
bool csv_unquote(CsvSyntax syntax, Arena *arena, Text field, Text *out);

/* Without the spaces before it, if the syntax passes over them. */
Text csv_skip_spaces(CsvSyntax syntax, Text field);

/* Without the spaces and tabs at its ends. */
Text csv_trim(Text field);
