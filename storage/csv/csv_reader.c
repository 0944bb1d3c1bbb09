#include "storage/csv/csv_reader.h"

#include "common/memory.h"
#include "storage/csv/csv_diagnosis.h"

#include <inttypes.h>

struct CsvReader {
    const CsvOptions *options;
    const CsvColumn *columns;
    size_t column_count;
    CsvRecords records;
    CsvPiece piece;
    size_t next_record;
    /* Where the data was refused. */
    bool has_fault;
    uint64_t fault_offset;
    size_t fault_column;
};

CsvReader *csv_reader_create(const CsvOptions *options, const CsvColumn *columns,
                             size_t column_count)
{
    CsvReader *reader = memory_allocate(sizeof *reader);
    *reader = (CsvReader){.options = options, .columns = columns, .column_count = column_count};
    return reader;
}

void csv_reader_destroy(CsvReader *reader)
{
    if (reader == NULL)
        return;
    csv_records_destroy(&reader->records);
    memory_free(reader, sizeof *reader);
}

Status csv_reader_open(CsvReader *reader, CsvRange range, CsvState state, Error *err)
{
    reader->piece = (CsvPiece){0};
    reader->next_record = 0;
    reader->has_fault = false;
    return csv_records_open(&reader->records, reader->options, range, state, err);
}

static Status fail_at(CsvReader *reader, uint64_t offset, size_t column)
{
    reader->has_fault = true;
    reader->fault_offset = offset;
    reader->fault_column = column;
    return STATUS_FAILED;
}

static Status fail_at_field(CsvReader *reader, size_t field, size_t column)
{
    return fail_at(reader, reader->piece.offset + reader->piece.field_starts[field], column);
}

static CsvPlace place_of(const CsvReader *reader, size_t first_field)
{
    if (!reader->piece.starts_file || first_field > 0)
        return CSV_PLACE_DATA;
    return reader->options->has_header ? CSV_PLACE_HEADER : CSV_PLACE_FIRST_LINE;
}

/* A blank line is a row only where it could be one: in a file of one column. */
static bool is_skipped(const CsvReader *reader, size_t record)
{
    const CsvPiece *piece = &reader->piece;
    if (reader->column_count == 1)
        return csv_piece_is_line_feed(piece, record);
    return csv_piece_field_count(piece, record) == 1 &&
           csv_trim(csv_piece_field(piece, piece->record_starts[record])).length == 0;
}

/* Empty fields after the last column are allowed. */
static bool has_every_column(const CsvReader *reader, size_t record)
{
    const CsvPiece *piece = &reader->piece;
    const size_t last = piece->record_starts[record] + reader->column_count;
    const size_t end = piece->record_starts[record + 1];
    return last <= end && piece->field_starts[end] - piece->field_starts[last] == end - last;
}

static Status refuse_field_count(CsvReader *reader, size_t record, Error *err)
{
    const CsvPiece *piece = &reader->piece;
    const size_t first = piece->record_starts[record];
    const size_t count = csv_piece_field_count(piece, record);
    const uint32_t start = piece->field_starts[first];
    const Text text = {piece->bytes + start, piece->field_starts[first + count] - start - 1};
    csv_explain_field_count(text, count, reader->column_count, reader->options->delimiter,
                            place_of(reader, first), err);
    return fail_at_field(reader, first, MIN(count, reader->column_count));
}

static Status check_header(CsvReader *reader, Arena *arena, Error *err)
{
    if (!has_every_column(reader, 0))
        return refuse_field_count(reader, 0, err);
    const CsvSyntax syntax = csv_syntax(reader->options);
    Text *names = ARENA_ARRAY(arena, Text, reader->column_count);
    for (size_t column = 0; column < reader->column_count; column++) {
        const Text field = csv_trim(csv_piece_field(&reader->piece, column));
        if (field.bytes[0] != syntax.quote || !csv_unquote(syntax, arena, field, &names[column]))
            names[column] = field;
    }
    size_t misplaced = 0;
    if (csv_check_header_order(names, reader->columns, reader->column_count, &misplaced, err) !=
        STATUS_OK)
        return fail_at_field(reader, misplaced, misplaced);
    return STATUS_OK;
}

static Status next_piece(CsvReader *reader, Arena *arena, Error *err)
{
    TRY(csv_records_next(&reader->records, &reader->piece, err));
    reader->next_record = 0;
    const CsvBreak broken = reader->records.broken;
    if (broken.kind != CSV_BREAK_NONE) {
        csv_explain_break(broken.kind, err);
        return fail_at(reader, broken.offset, broken.column);
    }
    if (reader->piece.starts_file && reader->options->has_header) {
        reader->next_record = 1;
        return check_header(reader, arena, err);
    }
    return STATUS_OK;
}

/* Stops before a record with a wrong number of fields, so that faults are found in file order. */
static size_t take_rows(CsvReader *reader, uint32_t *first_fields)
{
    size_t count = 0;
    size_t record = reader->next_record;
    for (; record < reader->piece.record_count && count < BATCH_ROWS; record++) {
        if (is_skipped(reader, record))
            continue;
        if (!has_every_column(reader, record))
            break;
        first_fields[count++] = reader->piece.record_starts[record];
    }
    reader->next_record = record;
    return count;
}

/* After a refusal, the other columns are searched for one in an earlier row. */
static Status convert_rows(CsvReader *reader, Arena *arena, CsvRows rows, Vector *out, Error *err)
{
    Status status = STATUS_OK;
    for (size_t column = 0; column < reader->column_count; column++) {
        size_t bad_row = 0;
        if (csv_convert_column(arena, &rows, column, &reader->columns[column], &out[column],
                               &bad_row, err) == STATUS_OK)
            continue;
        const size_t first = rows.first_fields[bad_row];
        csv_explain_field(csv_piece_field(rows.piece, first + column), &reader->columns[column],
                          place_of(reader, first), err);
        status = fail_at_field(reader, first + column, column);
        rows.count = bad_row;
    }
    return status;
}

Status csv_reader_next(CsvReader *reader, Arena *arena, Batch *out, Error *err)
{
    uint32_t *first_fields = ARENA_ARRAY(arena, uint32_t, BATCH_ROWS);
    *out = (Batch){.columns = ARENA_ARRAY(arena, Vector, reader->column_count),
                   .column_count = reader->column_count};
    while ((out->row_count = take_rows(reader, first_fields)) == 0) {
        if (reader->next_record < reader->piece.record_count)
            return refuse_field_count(reader, reader->next_record, err);
        TRY(next_piece(reader, arena, err));
        if (reader->piece.record_count == 0)
            return STATUS_OK;
    }
    const CsvRows rows = {&reader->piece, first_fields, out->row_count, csv_syntax(reader->options),
                          text_of(reader->options->null_text)};
    return convert_rows(reader, arena, rows, out->columns, err);
}

void csv_reader_locate_error(const CsvReader *reader, Error *err)
{
    const CsvFile *file = reader->records.range.file;
    uint64_t line = 0;
    if (!reader->has_fault ||
        csv_find_line(reader->options, file, reader->fault_offset, &line, err) != STATUS_OK)
        return;
    Buffer place = {0};
    if (reader->options->is_for_client)
        buffer_append_string(&place, "STDIN");
    else
        buffer_format(&place, "file \"%s\"", file->path);
    buffer_format(&place, ", line %" PRIu64 ", column %zu", line, reader->fault_column + 1);
    if (reader->fault_column < reader->column_count)
        buffer_format(&place, " (\"%s\")", reader->columns[reader->fault_column].name);
    const Error cause = *err;
    error_fill(err, 0, cause.sqlstate, "%s: %s", buffer_string(&place), cause.message);
    error_fill_detail(err, "%s", cause.detail);
    error_fill_hint(err, "%s", cause.hint);
    buffer_destroy(&place);
}
