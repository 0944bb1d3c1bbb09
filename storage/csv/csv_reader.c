#include "storage/csv/csv_reader.h"

#include "common/memory.h"
#include "storage/csv/csv_convert.h"
#include "storage/csv/csv_cursor.h"
#include "storage/csv/csv_diagnosis.h"
#include "storage/csv/csv_lines.h"

/* Where the data was refused. */
typedef struct Fault {
    const CsvFile *file; /* NULL if it was not */
    uint64_t offset;
    uint32_t field;
    Value value; /* NULL if no one field is to blame */
    Text record;
} Fault;

struct CsvReader {
    const CsvInput *input;
    const bool *is_wanted;
    CsvCursor cursor;
    uint64_t bad_count;
    Fault fault;
    CsvLines lines;
};

CsvReader *csv_reader_create(const CsvInput *input, const bool *is_wanted)
{
    CsvReader *reader = memory_allocate(sizeof *reader);
    *reader = (CsvReader){.input = input, .is_wanted = is_wanted};
    return reader;
}

void csv_reader_destroy(CsvReader *reader)
{
    if (reader == NULL)
        return;
    csv_records_destroy(&reader->cursor.records);
    csv_lines_destroy(&reader->lines);
    memory_free(reader, sizeof *reader);
}

Status csv_reader_open(CsvReader *reader, CsvRange range, CsvState state, Error *err)
{
    reader->fault = (Fault){0};
    return csv_cursor_open(&reader->cursor, reader->input, range, state, err);
}

bool csv_reader_has_ended(const CsvReader *reader)
{
    return reader->cursor.has_ended;
}

CsvSkips csv_reader_skips(const CsvReader *reader)
{
    return (CsvSkips){reader->cursor.empty_count, reader->bad_count};
}

Status csv_reader_next_rows(CsvReader *reader, Arena *arena, CsvRows *out, Error *err)
{
    TRY(csv_cursor_next(&reader->cursor, arena, out, err));
    reader->cursor.next_record += csv_cursor_is_at_bad_record(&reader->cursor, out);
    return STATUS_OK;
}

void csv_observe_rows(Arena *arena, const CsvInput *input, const CsvRows *rows, CsvFacts *facts)
{
    for (size_t index = 0; rows->count > 0 && index < input->columns.count; index++) {
        const CsvColumn *column = &input->columns.items[index];
        if (!csv_facts_are_open(&facts[index], column))
            continue;
        const CsvFields fields = csv_take_fields(arena, rows, rows->layout->fields.items[index]);
        csv_facts_observe(&facts[index], &input->rules, column, &fields);
    }
}

/* No record can be told from the next after a break, so it is an error even among bad rows. */
static Status check_ending(CsvReader *reader, Error *err)
{
    const CsvBreak broken = reader->cursor.records.broken;
    if (broken.kind == CSV_BREAK_NONE)
        return STATUS_OK;
    csv_explain_break(broken.kind, err);
    reader->fault =
        (Fault){reader->cursor.records.range.file, broken.offset, .field = (uint32_t)broken.column};
    return STATUS_FAILED;
}

static CsvPlace place_of(const CsvReader *reader, Text record)
{
    const uint64_t offset =
        reader->cursor.piece.offset + (uint64_t)(record.bytes - reader->cursor.piece.bytes);
    return offset <= strlen(CSV_BYTE_ORDER_MARK) &&
                   offset == reader->cursor.records.range.file->data_start
               ? CSV_PLACE_FIRST_LINE
               : CSV_PLACE_DATA;
}

static void set_fault(CsvReader *reader, Text record, const char *at, uint32_t field, Value value)
{
    reader->fault =
        (Fault){reader->cursor.records.range.file,
                reader->cursor.piece.offset + (uint64_t)(at - reader->cursor.piece.bytes), field,
                value, record};
}

/* Passes over the bad record that comes next, and says what is wrong with it. */
static void take_bad_record(CsvReader *reader, Error *err)
{
    const size_t record = reader->cursor.next_record++;
    const size_t count = csv_piece_field_count(&reader->cursor.piece, record);
    const Text text = csv_piece_record(&reader->cursor.piece, record);
    const CsvLayout *layout = reader->cursor.layout;
    csv_explain_field_count(text, count, layout->field_count, layout->syntax.delimiter,
                            place_of(reader, text), err);
    set_fault(reader, text, text.bytes, (uint32_t)MIN(count, layout->field_count),
              (Value){.is_null = true});
    reader->bad_count++;
}

static Text record_that_starts_at(const CsvPiece *piece, uint32_t first_field)
{
    size_t low = 0;
    for (size_t high = piece->record_count; low + 1 < high;) {
        const size_t middle = low + (high - low) / 2;
        *(piece->record_starts[middle] <= first_field ? &low : &high) = middle;
    }
    return csv_piece_record(piece, low);
}

/* Says what is wrong with a field. It fails unless such rows are to be left out. */
static Status take_bad_field(CsvReader *reader, Arena *arena, const CsvRows *rows, size_t row,
                             uint32_t ordinal, Error *err)
{
    const CsvColumn *column = &reader->input->columns.items[ordinal];
    const uint32_t field = rows->layout->fields.items[ordinal];
    const Text record = record_that_starts_at(rows->piece, rows->first_fields[row]);
    const bool is_absent =
        field == CSV_NO_FIELD || (rows->field_counts != NULL && field >= rows->field_counts[row]);
    const Text text = is_absent ? (Text){record.bytes, 0}
                                : csv_piece_field(rows->piece, rows->first_fields[row] + field);
    csv_convert_explain(arena, rows, row, column, field, err);
    csv_explain_field(text, column, rows->rules, place_of(reader, record), err);
    set_fault(reader, record, text.bytes, field, (Value){.text = text});
    reader->bad_count++;
    return rows->rules->skips_bad_rows && err->sqlstate != SQLSTATE_INVALID_PARAMETER_VALUE
               ? STATUS_OK
               : STATUS_FAILED;
}

/* Which rows are bad, and whether the text is UTF-8, must not depend on the columns in use. */
static Batch convert_rows(const CsvReader *reader, Arena *arena, const CsvRows *rows,
                          CsvFaults *faults)
{
    const CsvColumnList *columns = &reader->input->columns;
    const bool wants_all =
        reader->is_wanted == NULL || rows->rules->skips_bad_rows || !rows->is_utf8;
    Vector *vectors = ARENA_ARRAY(arena, Vector, columns->count + 1);
    const Text name = text_copy(arena, text_of(reader->cursor.records.range.file->source.name));
    vectors[columns->count] = vector_constant(arena, CLASS_TEXT, (Value){.text = name});
    for (uint32_t ordinal = 0; ordinal < columns->count; ordinal++)
        vectors[ordinal] = wants_all || reader->is_wanted[ordinal]
                               ? csv_convert_column(arena, rows, columns, ordinal, faults)
                               : vectors[columns->count];
    return (Batch){vectors, columns->count + 1, .row_count = rows->count};
}

static Status drop_bad_rows(CsvReader *reader, Arena *arena, const CsvRows *rows, CsvFaults faults,
                            Batch *batch, Error *err)
{
    uint32_t *kept = ARENA_ARRAY(arena, uint32_t, rows->count);
    size_t kept_count = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        if (faults.columns[row] == 0)
            kept[kept_count++] = row;
        else
            TRY(take_bad_field(reader, arena, rows, row, faults.columns[row] - 1, err));
    }
    *batch = batch_select(arena, batch, kept, kept_count);
    reader->fault.file = NULL;
    return STATUS_OK;
}

Status csv_reader_next(CsvReader *reader, Arena *arena, Batch *out, Error *err)
{
    *out = (Batch){0};
    CsvRows rows;
    TRY(csv_cursor_next(&reader->cursor, arena, &rows, err));
    if (csv_cursor_is_at_bad_record(&reader->cursor, &rows)) {
        take_bad_record(reader, err);
        if (!reader->input->rules.skips_bad_rows)
            return STATUS_FAILED;
        reader->fault.file = NULL;
    }
    if (rows.count == 0)
        return reader->cursor.has_ended ? check_ending(reader, err) : STATUS_OK;
    CsvFaults faults = {0};
    *out = convert_rows(reader, arena, &rows, &faults);
    return faults.columns != NULL ? drop_bad_rows(reader, arena, &rows, faults, out, err)
                                  : STATUS_OK;
}

/* The column that the fault's field fills, or NULL. */
static const char *faulty_column(const CsvReader *reader)
{
    const CsvLayout *layout = csv_layout_of(reader->input, reader->fault.file);
    for (size_t ordinal = 0; ordinal < layout->fields.count; ordinal++) {
        if (layout->fields.items[ordinal] == reader->fault.field)
            return reader->input->columns.items[ordinal].name;
    }
    return NULL;
}

static Status find_fault_line(CsvReader *reader, uint64_t *out, Error *err)
{
    return csv_lines_find(&reader->lines, &reader->input->rules, reader->fault.file,
                          reader->fault.offset, out, err);
}

static Value storable(Arena *arena, Text text)
{
    return (Value){.text = csv_make_storable(arena, text)};
}

/* Appends to the values of each column, which have room for `capacity` rows. */
static Status describe_fault(CsvReader *reader, Arena *arena, const Error *cause, Batch *out,
                             Value *values, size_t capacity, Error *err)
{
    const Fault *fault = &reader->fault;
    uint64_t line = 0;
    TRY(find_fault_line(reader, &line, err));
    const char *column = fault->value.is_null ? NULL : faulty_column(reader);
    const Value null = {.is_null = true};
    const Value row[CSV_REJECT_COLUMN_COUNT] = {
        [CSV_REJECT_FILE] = storable(arena, text_of(fault->file->source.name)),
        [CSV_REJECT_LINE] = {.exact = line},
        [CSV_REJECT_COLUMN] = column != NULL ? storable(arena, text_of(column)) : null,
        [CSV_REJECT_VALUE] = fault->value.is_null ? null : storable(arena, fault->value.text),
        [CSV_REJECT_ERROR] = storable(arena, text_of(cause->message)),
        [CSV_REJECT_RECORD] = storable(arena, fault->record)};
    for (size_t index = 0; index < CSV_REJECT_COLUMN_COUNT; index++)
        values[index * capacity + out->row_count] = row[index];
    out->row_count++;
    return STATUS_OK;
}

Status csv_reader_next_rejects(CsvReader *reader, Arena *arena, Batch *out, Error *err)
{
    CsvRows rows;
    TRY(csv_cursor_next(&reader->cursor, arena, &rows, err));
    const size_t capacity = MAX(rows.count, (size_t)1);
    Value *values = ARENA_ARRAY(arena, Value, CSV_REJECT_COLUMN_COUNT * capacity);
    *out = (Batch){ARENA_ARRAY(arena, Vector, CSV_REJECT_COLUMN_COUNT),
                   .column_count = CSV_REJECT_COLUMN_COUNT};
    Error cause;
    CsvFaults faults = {0};
    if (rows.count > 0) {
        (void)convert_rows(reader, arena, &rows, &faults);
    } else if (csv_cursor_is_at_bad_record(&reader->cursor, &rows)) {
        take_bad_record(reader, &cause);
        TRY(describe_fault(reader, arena, &cause, out, values, capacity, err));
    }
    for (size_t row = 0; faults.columns != NULL && row < rows.count; row++) {
        if (faults.columns[row] != 0 &&
            take_bad_field(reader, arena, &rows, row, faults.columns[row] - 1, &cause) == STATUS_OK)
            TRY(describe_fault(reader, arena, &cause, out, values, capacity, err));
    }
    for (size_t index = 0; out->row_count > 0 && index < CSV_REJECT_COLUMN_COUNT; index++)
        out->columns[index] =
            vector_from_values(arena, index == CSV_REJECT_LINE ? CLASS_EXACT : CLASS_TEXT,
                               values + index * capacity, out->row_count);
    reader->fault.file = NULL;
    return STATUS_OK;
}

void csv_reader_locate_error(CsvReader *reader, Error *err)
{
    const Fault *fault = &reader->fault;
    uint64_t line = 0;
    if (fault->file != NULL && find_fault_line(reader, &line, err) == STATUS_OK)
        csv_place_error(&reader->input->rules, &fault->file->source, line, fault->field,
                        faulty_column(reader), err);
}
