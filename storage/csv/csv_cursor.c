#include "storage/csv/csv_cursor.h"

#include "common/types/utf8.h"
#include "common/vectors/vector.h"

typedef enum { RECORD_FULL, RECORD_SHORT, RECORD_NONE, RECORD_EMPTY, RECORD_BAD } RecordKind;

Status csv_cursor_open(CsvCursor *cursor, const CsvInput *input, CsvRange range, CsvState state,
                       Error *err)
{
    cursor->rules = &input->rules;
    cursor->layout = csv_layout_of(input, range.file);
    cursor->piece = (CsvPiece){0};
    cursor->next_record = 0;
    cursor->has_ended = false;
    return csv_records_open(&cursor->records, cursor->layout->syntax, range, state, err);
}

/* Whether the text has nothing but delimiters and blanks. */
static bool is_empty(Text text, char delimiter)
{
    for (size_t at = 0; at < text.length; at++) {
        if (text.bytes[at] != delimiter && text.bytes[at] != ' ' && text.bytes[at] != '\t')
            return false;
    }
    return true;
}

/* Where empty rows are kept, one is a row only if it could be: if it has every field. Empty fields
 * after the last are allowed. */
static NEVER_INLINE RecordKind classify_record(const CsvCursor *cursor, size_t record)
{
    const CsvPiece *piece = &cursor->piece;
    const CsvRules *rules = cursor->rules;
    const size_t count = csv_piece_field_count(piece, record);
    const size_t width = cursor->layout->field_count;
    const char delimiter = cursor->layout->syntax.delimiter;
    const Text text = csv_piece_record(piece, record);
    if (csv_piece_is_line_feed(piece, record))
        return RECORD_NONE;
    if (is_empty(text, delimiter) &&
        (rules->skips_empty_rows || (count < width && (count == 1 || !rules->is_strict))))
        return RECORD_EMPTY;
    if (count < width)
        return rules->pads_short_rows ? RECORD_SHORT : RECORD_BAD;
    const size_t extra = piece->field_starts[piece->record_starts[record] + width] - 1;
    const Text rest = text_after(text, extra - (size_t)(text.bytes - piece->bytes));
    return (rules->is_strict ? rest.length == count - width : is_empty(rest, delimiter))
               ? RECORD_FULL
               : RECORD_BAD;
}

static ALWAYS_INLINE RecordKind record_kind(const CsvCursor *cursor, size_t record)
{
    const CsvPiece *piece = &cursor->piece;
    const size_t first = piece->record_starts[record];
    const size_t end = piece->record_starts[record + 1];
    const size_t last = first + cursor->layout->field_count;
    const char start = piece->bytes[piece->field_starts[first]];
    if (LIKELY(last <= end && piece->field_starts[end] - piece->field_starts[last] == end - last &&
               (unsigned char)start > ' ' && start != cursor->layout->syntax.delimiter))
        return RECORD_FULL;
    if (end - first == 1 && csv_piece_is_line_feed(piece, record))
        return RECORD_NONE;
    return classify_record(cursor, record);
}

/* Stops before a bad record, so that faults are found in file order. */
static CsvRows take_rows(CsvCursor *cursor, Arena *arena)
{
    const CsvPiece *piece = &cursor->piece;
    const size_t most = MIN(piece->record_count - cursor->next_record, (size_t)BATCH_ROWS);
    uint32_t *first_fields = ARENA_ARRAY(arena, uint32_t, most);
    uint32_t *field_counts =
        cursor->rules->pads_short_rows ? ARENA_ARRAY(arena, uint32_t, most) : NULL;
    size_t count = 0;
    size_t record = cursor->next_record;
    for (; record < piece->record_count && count < most; record++) {
        const RecordKind kind = record_kind(cursor, record);
        if (kind == RECORD_BAD)
            break;
        if (kind == RECORD_EMPTY)
            cursor->empty_count++;
        if (kind != RECORD_FULL && kind != RECORD_SHORT)
            continue;
        if (field_counts != NULL)
            field_counts[count] = (uint32_t)csv_piece_field_count(piece, record);
        first_fields[count++] = piece->record_starts[record];
    }
    cursor->next_record = record;
    return (CsvRows){cursor->rules, cursor->layout, piece,          first_fields,
                     field_counts,  count,          cursor->is_utf8};
}

static Status next_piece(CsvCursor *cursor, Error *err)
{
    const CsvPiece *piece = &cursor->piece;
    TRY(csv_records_next(&cursor->records, &cursor->piece, err));
    cursor->next_record = 0;
    cursor->has_ended = piece->record_count == 0;
    if (cursor->has_ended)
        return STATUS_OK;
    const uint32_t start = piece->field_starts[piece->record_starts[0]];
    const uint32_t end = piece->field_starts[piece->record_starts[piece->record_count]];
    cursor->is_utf8 = piece->is_ascii || utf8_is_valid((Text){piece->bytes + start, end - start});
    return STATUS_OK;
}

Status csv_cursor_next(CsvCursor *cursor, Arena *arena, CsvRows *out, Error *err)
{
    *out = (CsvRows){0};
    while (out->count == 0 && !cursor->has_ended) {
        if (cursor->next_record == cursor->piece.record_count)
            TRY(next_piece(cursor, err));
        else if ((*out = take_rows(cursor, arena)).count == 0)
            break;
    }
    return STATUS_OK;
}

bool csv_cursor_is_at_bad_record(const CsvCursor *cursor, const CsvRows *rows)
{
    return rows->count == 0 && cursor->next_record < cursor->piece.record_count;
}
