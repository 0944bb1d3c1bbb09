/* Rows are encoded a slice at a time, in two steps. A loop for each column turns its values into
 * fields, which are views of bytes: text and dictionary entries are not copied for that. One loop
 * then lays the fields out row by row. Every field may be read past its end, as vectors may. */
#include "coordinator/pgwire/values/data_rows.h"

#include "common/types/cast.h"
#include "common/types/type_rules.h"
#include "common/vectors/vector_format.h"
#include "coordinator/pgwire/values/pg_types.h"

enum {
    SLICE_FIELDS = 4096, /* so that a slice's fields stay in cache */
    ROW_HEADER_BYTES = 7,
    LENGTH_BYTES = 4,
    SHORT_FIELD_BYTES = 32
};

typedef struct Column {
    const Text *fields;
    const uint8_t *nulls; /* or NULL */
} Column;

static WireFormat format_of(const RowShape *shape, size_t column)
{
    return shape->formats != NULL ? shape->formats[column] : WIRE_TEXT;
}

void data_rows_describe(Buffer *out, const RowShape *shape)
{
    const ResultColumns *columns = &shape->columns;
    const size_t start = message_begin(out, columns->count > 0 ? 'T' : 'n');
    if (columns->count > 0)
        message_add_int16(out, (int16_t)columns->count);
    for (size_t column = 0; column < columns->count; column++) {
        const Type type = columns->types[column];
        const ColumnOrigin origin =
            columns->origins != NULL ? columns->origins[column] : (ColumnOrigin){0};
        message_add_string(out, columns->names[column]);
        message_add_int32(out, (int32_t)origin.table_id);
        message_add_int16(out, (int16_t)origin.number);
        message_add_int32(out, (int32_t)pg_type_oid(type));
        message_add_int16(out, pg_type_size(type));
        message_add_int32(out, shape->hides_modifiers ? PG_NO_MODIFIER : pg_type_modifier(type));
        message_add_int16(out, (int16_t)format_of(shape, column));
    }
    message_end(out, start);
}

static bool have_same_oid(Type first, Type second)
{
    return pg_type_oid(first) == pg_type_oid(second);
}

/* The values of parameters can give a column another type than was described, such as a narrower
 * number. It is sent as described if its values lose nothing by that, or else fail. */
static bool can_send_as(Type actual, Type described)
{
    return have_same_oid(actual, described) || type_can_cast(actual, described, CAST_IMPLICIT) ||
           (actual.id == TYPE_TEXT && described.id == TYPE_TEXT) ||
           (type_is_exact_number(actual) && actual.scale == 0 && type_is_integer(described));
}

static Status check_types(const RowShape *shape, ResultColumns actual, bool (*fits)(Type, Type),
                          Error *err)
{
    if (actual.count > ROW_MAX_COLUMNS)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a result has more than %d columns",
                         ROW_MAX_COLUMNS);
    bool all_fit = actual.count == shape->columns.count;
    for (size_t column = 0; all_fit && column < actual.count; column++)
        all_fit = fits(actual.types[column], shape->columns.types[column]);
    if (all_fit)
        return STATUS_OK;
    (void)error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                    "the statement's result has changed its types since it was prepared");
    return error_hint(err, "Prepare it again.");
}

Status data_rows_check(const RowShape *shape, ResultColumns actual, Error *err)
{
    return check_types(shape, actual, can_send_as, err);
}

/* What * stands for can change its order, and values would come under each other's names. */
Status data_rows_check_names(const RowShape *shape, ResultColumns actual, Error *err)
{
    for (size_t column = 0; column < actual.count; column++) {
        if (strcmp(actual.names[column], shape->columns.names[column]) == 0)
            continue;
        (void)error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "the statement's column \"%s\" has become \"%s\" since it was prepared",
                        shape->columns.names[column], actual.names[column]);
        return error_hint(err, "Prepare it again.");
    }
    return STATUS_OK;
}

Status data_rows_check_exact(const RowShape *shape, ResultColumns actual, Error *err)
{
    return check_types(shape, actual, have_same_oid, err);
}

static void encode_binary_integers(Arena *arena, const Vector *vector, size_t count, size_t width,
                                   Text *fields)
{
    const int64_t *values = vector_integers(arena, vector, count, sizeof(int64_t));
    char *end = arena_allocate(arena, count * sizeof(int64_t));
    for (size_t row = 0; row < count; row++) {
        end = store_big_endian(end, (uint64_t)values[row], sizeof(int64_t));
        fields[row] = (Text){end - width, width};
    }
}

static Value *read_values(Arena *arena, const Vector *vector, size_t count)
{
    Value *values = ARENA_ARRAY(arena, Value, count);
    if (vector_class(vector) == CLASS_EXACT) {
        const Int128 *exacts = vector_integers(arena, vector, count, sizeof(Int128));
        for (size_t row = 0; row < count; row++)
            values[row] = (Value){.exact = exacts[row]};
    } else if (vector_class(vector) == CLASS_REAL) {
        const double *reals = vector_reals(arena, vector, count);
        for (size_t row = 0; row < count; row++)
            values[row] = (Value){.real = reals[row]};
    } else {
        const Text *texts = vector_texts(arena, vector, count);
        for (size_t row = 0; row < count; row++)
            values[row] = (Value){.text = texts[row]};
    }
    return values;
}

/* One column of a slice, and how it is to be sent. */
typedef struct Source {
    Vector vector;
    size_t count;
    Type type, sent_type;
    WireFormat format;
} Source;

static Status encode_any(Arena *arena, const Source *source, const uint8_t *nulls, Text *fields,
                         Error *err)
{
    const bool needs_cast = !type_equal(source->type, source->sent_type);
    Value *values = read_values(arena, &source->vector, source->count);
    char *space = arena_allocate(arena, source->count * FORMAT_MAX_BYTES);
    for (size_t row = 0; row < source->count; row++, space += FORMAT_MAX_BYTES) {
        if (nulls != NULL && nulls[row])
            continue;
        if (needs_cast)
            TRY(cast_value(arena, source->type, source->sent_type, true, values[row], &values[row],
                           err));
        TRY(pg_value_encode(arena, source->sent_type, source->format, values[row], space,
                            &fields[row], err));
    }
    return STATUS_OK;
}

static Status encode_column(Arena *arena, const Source *source, Column *out, Error *err)
{
    const Type type = source->sent_type;
    const Vector *vector = &source->vector;
    const bool is_as_sent = type_equal(source->type, type);
    out->nulls = vector_nulls(arena, vector, source->count);
    if (is_as_sent && type.id == TYPE_TEXT) {
        out->fields = vector_texts(arena, vector, source->count);
        return STATUS_OK;
    }
    Text *fields = ARENA_ARRAY(arena, Text, source->count);
    out->fields = fields;
    if (is_as_sent && source->format == WIRE_BINARY && type_is_integer(type) &&
        vector_fits_int64(vector))
        encode_binary_integers(arena, vector, source->count, (size_t)pg_type_size(type), fields);
    else if (is_as_sent && source->format == WIRE_TEXT &&
             (type_is_number(type) || type_is_about_time(type)))
        vector_format(arena, type, vector, source->count, fields);
    else
        return encode_any(arena, source, out->nulls, fields, err);
    return STATUS_OK;
}

/* Only the OID has to be the one that was described. */
static Type type_to_send(Type actual, Type described)
{
    if (have_same_oid(actual, described) || (actual.id == TYPE_TEXT && described.id == TYPE_TEXT))
        return actual;
    const bool is_widened = type_is_integer(actual) && described.id == TYPE_DECIMAL;
    return is_widened ? type_decimal(DECIMAL_MAX_DIGITS, 0) : described;
}

static size_t *measure_rows(Arena *arena, const Column *columns, size_t column_count, size_t count)
{
    size_t *sizes = ARENA_ARRAY(arena, size_t, count);
    for (size_t row = 0; row < count; row++)
        sizes[row] = ROW_HEADER_BYTES + LENGTH_BYTES * column_count;
    for (const Column *column = columns; column < columns + column_count; column++)
        for (size_t row = 0; row < count; row++)
            if (column->nulls == NULL || !column->nulls[row])
                sizes[row] += column->fields[row].length;
    return sizes;
}

/* May write SHORT_FIELD_BYTES past the row's end, which it returns. */
static ALWAYS_INLINE char *write_row(char *out, const Column *columns, size_t column_count,
                                     size_t row, size_t size)
{
    *out = 'D';
    out = store_big_endian(out + 1, size - 1, LENGTH_BYTES);
    out = store_big_endian(out, column_count, sizeof(int16_t));
    for (const Column *column = columns; column < columns + column_count; column++) {
        if (column->nulls != NULL && column->nulls[row]) {
            out = store_big_endian(out, UINT32_MAX, LENGTH_BYTES);
            continue;
        }
        const Text field = column->fields[row];
        out = store_big_endian(out, field.length, LENGTH_BYTES);
        if (field.length > SHORT_FIELD_BYTES)
            memcpy(out, field.bytes, field.length);
        else if (field.length > 0)
            memcpy(out, field.bytes, SHORT_FIELD_BYTES);
        out += field.length;
    }
    return out;
}

static Status write_rows(Buffer *out, const Column *columns, size_t column_count,
                         const size_t *sizes, size_t count, Error *err)
{
    size_t bytes = 0;
    for (size_t row = 0; row < count; row++) {
        if (sizes[row] > INT32_MAX)
            return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "a row is longer than 2 GiB");
        bytes += sizes[row];
    }
    char *cursor = buffer_reserve(out, bytes + SHORT_FIELD_BYTES);
    for (size_t row = 0; row < count; row++)
        cursor = write_row(cursor, columns, column_count, row, sizes[row]);
    out->length += bytes;
    return STATUS_OK;
}

static Status add_slice(Arena *arena, Buffer *out, const RowShape *shape, const Type *types,
                        Batch slice, Error *err)
{
    const size_t column_count = shape->columns.count;
    Column *columns = ARENA_ARRAY(arena, Column, column_count);
    for (size_t column = 0; column < column_count; column++) {
        const Source source = {slice.columns[column], slice.row_count, types[column],
                               type_to_send(types[column], shape->columns.types[column]),
                               format_of(shape, column)};
        TRY(encode_column(arena, &source, &columns[column], err));
    }
    return write_rows(out, columns, column_count,
                      measure_rows(arena, columns, column_count, slice.row_count), slice.row_count,
                      err);
}

Status data_rows_add(Buffer *out, const RowShape *shape, const Type *types, const Batch *batch,
                     Error *err)
{
    enum { SLICE_MIN_ROWS = 64 };
    const size_t slice_rows = SLICE_FIELDS / (shape->columns.count + 1) + SLICE_MIN_ROWS;
    Arena arena = {0};
    Status status = STATUS_OK;
    for (size_t first = 0; first < batch->row_count && status == STATUS_OK; first += slice_rows) {
        arena_reset(&arena);
        const size_t count = MIN(slice_rows, batch->row_count - first);
        status =
            add_slice(&arena, out, shape, types, batch_slice(&arena, batch, first, count), err);
    }
    arena_destroy(&arena);
    return status;
}

bool data_rows_have_same_formats(const RowShape *first, const RowShape *second)
{
    for (size_t column = 0; column < first->columns.count; column++)
        if (format_of(first, column) != format_of(second, column))
            return false;
    return true;
}

static Status convert_fields(Arena *arena, Buffer *out, const RowShape *from, const RowShape *to,
                             PgMessage *row, Error *err)
{
    message_add_int16(out, message_read_int16(row));
    for (size_t column = 0; column < from->columns.count; column++) {
        Text field;
        if (!message_read_field(row, &field)) {
            message_add_int32(out, -1);
            continue;
        }
        Type type;
        Value value;
        char space[FORMAT_MAX_BYTES];
        TRY(pg_value_decode(arena, pg_type_oid(from->columns.types[column]),
                            format_of(from, column), from->columns.types[column].zone, field, &type,
                            &value, err));
        TRY(pg_value_encode(arena, type, format_of(to, column), value, space, &field, err));
        message_add_int32(out, (int32_t)field.length);
        buffer_append(out, field.bytes, field.length);
    }
    return STATUS_OK;
}

Status data_rows_convert(Buffer *out, const RowShape *from, const RowShape *to, Text row,
                         Error *err)
{
    const size_t old_length = out->length;
    const size_t start = message_begin(out, 'D');
    Arena arena = {0};
    const Status status = convert_fields(&arena, out, from, to, &(PgMessage){.rest = row}, err);
    arena_destroy(&arena);
    message_end(out, start);
    if (status != STATUS_OK)
        out->length = old_length;
    return status;
}
