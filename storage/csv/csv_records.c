#include "storage/csv/csv_records.h"

#include "common/memory.h"
#include "storage/files/text_stream.h"

/* Read past the range's end at once, in the hope that its last record ends there. */
enum { OVERHANG_BYTES = 1024 };

Status csv_records_open(CsvRecords *records, CsvSyntax syntax, CsvRange range, CsvState state,
                        Error *err)
{
    const bool is_in_memory = range.bytes != NULL;
    file_close(&records->file);
    if (!is_in_memory)
        TRY(source_file_open(&range.file->source, &records->file, err));
    records->range = range;
    records->syntax = syntax;
    records->scan.state = state;
    records->limit = is_in_memory ? range.end : range.file->source.bytes;
    records->offset = range.begin;
    records->text.length = records->given = 0;
    records->starts_within_record = !is_in_memory && range.begin > range.file->data_start;
    records->follows_cr = false;
    records->broken = (CsvBreak){0};
    return STATUS_OK;
}

void csv_records_destroy(CsvRecords *records)
{
    file_close(&records->file);
    buffer_destroy(&records->text);
    buffer_destroy(&records->field_starts);
    buffer_destroy(&records->record_starts);
}

/* Makes room in a list of starts, whose first is 0 and whose others are a scan's ends. */
static uint32_t *reserve_ends(Buffer *starts, size_t count, size_t extra)
{
    buffer_pad(starts, sizeof(uint32_t));
    starts->length = (1 + count) * sizeof(uint32_t);
    buffer_reserve(starts, (extra + CSV_SCAN_SLACK) * sizeof(uint32_t));
    return (uint32_t *)starts->bytes + 1;
}

static void scan_from(CsvRecords *records, size_t first)
{
    CsvScan *scan = &records->scan;
    const Text text = {records->text.bytes, records->text.length};
    const size_t extra = text.length - first;
    scan->field_ends = reserve_ends(&records->field_starts, scan->field_count, extra);
    scan->record_ends = reserve_ends(&records->record_starts, scan->record_count, extra);
    csv_kernels()->scan(records->syntax, text, first, scan);
}

/* Keeps only the unfinished record, which is scanned again. */
static void drop_given(CsvRecords *records)
{
    Buffer *text = &records->text;
    const size_t given = records->given;
    records->scan = (CsvScan){.state = given > 0 ? CSV_AT_BOUNDARY : records->scan.state};
    if (given == 0)
        return;
    records->follows_cr = text->bytes[given - 1] == '\r';
    records->starts_within_record = false;
    records->offset += given;
    records->given = 0;
    text->length -= given;
    memmove(text->bytes, text->bytes + given, text->length);
    scan_from(records, 0);
}

static uint64_t read_offset(const CsvRecords *records)
{
    return records->offset + records->text.length;
}

static Status read_more(CsvRecords *records, Error *err)
{
    const uint64_t offset = read_offset(records);
    const size_t first = records->text.length;
    const uint64_t in_range = records->range.end - MIN(offset, records->range.end);
    const uint64_t wanted = MAX(in_range, first) + OVERHANG_BYTES;
    const uint64_t left = records->limit - offset;
    const size_t length = MIN(MIN(wanted, left), (uint64_t)CSV_PIECE_BYTES);
    TRY(memory_admit(0, err));
    char *bytes = buffer_extend(&records->text, length);
    if (records->range.bytes != NULL)
        memcpy(bytes, records->range.bytes + (offset - records->range.begin), length);
    else
        TRY(file_read(&records->file, offset, bytes, length, err));
    scan_from(records, first);
    return STATUS_OK;
}

static void note_break(CsvRecords *records, CsvBreakKind kind)
{
    const size_t column = records->scan.field_count;
    const uint32_t start = ((const uint32_t *)records->field_starts.bytes)[column];
    records->broken = (CsvBreak){kind, column, records->offset + start};
}

/* The file ends without a line end, or inside quotes. */
static void end_last_record(CsvRecords *records)
{
    if (records->scan.state == CSV_IN_QUOTES || records->scan.state == CSV_AFTER_ESCAPE) {
        note_break(records, CSV_BREAK_OPEN_QUOTE);
        return;
    }
    buffer_append(&records->text, "\n", 1);
    scan_from(records, records->text.length - 1);
}

/* Reads until a record is whole, unless no more of them can belong to the range. */
static Status read_a_record(CsvRecords *records, Error *err)
{
    while (records->scan.record_count == 0) {
        const bool is_past_range = records->starts_within_record
                                       ? read_offset(records) >= records->range.end
                                       : records->offset > records->range.end;
        if (is_past_range)
            break;
        if (read_offset(records) >= records->limit) {
            if (records->text.length > 0 && !records->range.is_cut)
                end_last_record(records);
            break;
        }
        if (records->text.length > CSV_RECORD_MAX_BYTES) {
            note_break(records, CSV_BREAK_TOO_LONG);
            break;
        }
        TRY(read_more(records, err));
    }
    return STATUS_OK;
}

/* The whole records that belong to the range. */
static CsvPiece take_piece(CsvRecords *records)
{
    CsvPiece piece = {.bytes = records->text.bytes,
                      .offset = records->offset,
                      .field_starts = (const uint32_t *)records->field_starts.bytes,
                      .record_starts = (const uint32_t *)records->record_starts.bytes,
                      .record_count = records->scan.record_count,
                      .follows_cr = records->follows_cr,
                      .is_ascii = !records->scan.has_high_bytes,
                      .has_quotes = records->scan.has_quotes};
    records->given = piece.field_starts[piece.record_starts[piece.record_count]];
    if (records->starts_within_record) {
        piece.record_starts++;
        piece.record_count--;
    }
    while (piece.record_count > 0 &&
           piece.offset + piece.field_starts[piece.record_starts[piece.record_count - 1]] >
               records->range.end)
        piece.record_count--;
    return piece;
}

Status csv_records_next(CsvRecords *records, CsvPiece *out, Error *err)
{
    *out = (CsvPiece){0};
    while (out->record_count == 0) {
        drop_given(records);
        TRY(read_a_record(records, err));
        if (records->scan.record_count == 0)
            break;
        *out = take_piece(records);
    }
    return STATUS_OK;
}

Text csv_skip_spaces(CsvSyntax syntax, Text field)
{
    while (syntax.skips_spaces && field.length > 0 && field.bytes[0] == ' ')
        field = text_after(field, 1);
    return field;
}

Text csv_trim(Text field)
{
    while (field.length > 0 && (field.bytes[0] == ' ' || field.bytes[0] == '\t'))
        field = (Text){field.bytes + 1, field.length - 1};
    while (field.length > 0 &&
           (field.bytes[field.length - 1] == ' ' || field.bytes[field.length - 1] == '\t'))
        field.length--;
    return field;
}

static bool remove_escapes(CsvSyntax syntax, Arena *arena, Text inner, Text *out)
{
    char *bytes = arena_allocate(arena, inner.length);
    size_t length = 0;
    for (size_t at = 0; at < inner.length; at++) {
        const char byte = inner.bytes[at];
        const bool has_next = at + 1 < inner.length;
        if (byte == syntax.quote) {
            if (!has_next || inner.bytes[++at] != syntax.quote)
                return false;
        } else if (byte == syntax.escape && has_next) {
            at += inner.bytes[at + 1] == syntax.quote || inner.bytes[at + 1] == syntax.escape;
        }
        bytes[length++] = inner.bytes[at];
    }
    *out = (Text){bytes, length};
    return true;
}

bool csv_unquote(CsvSyntax syntax, Arena *arena, Text field, Text *out)
{
    if (field.bytes[field.length - 1] != syntax.quote)
        field = csv_trim(field);
    if (field.length < 2 || field.bytes[field.length - 1] != syntax.quote)
        return false;
    const Text inner = {field.bytes + 1, field.length - 2};
    if (memchr(inner.bytes, syntax.quote, inner.length) != NULL ||
        (syntax.escape != syntax.quote && memchr(inner.bytes, syntax.escape, inner.length) != NULL))
        return remove_escapes(syntax, arena, inner, out);
    *out = inner;
    return true;
}
