/* Each loop handles the usual spellings, and leaves any other field to convert_unusual. */
#include "storage/csv/csv_convert.h"

#include "common/kernels/movement.h"
#include "common/types/decimal.h"
#include "common/types/parse.h"
#include "common/types/utf8.h"

enum { INT64_DIGITS = 18 };

typedef struct Conversion {
    Arena *arena;
    const CsvRows *rows;
    const CsvColumn *column;
    Text *fields; /* unquoted; empty where NULL */
    uint8_t *nulls;
    size_t count; /* of the rows before the first that is refused */
    Error *err;
} Conversion;

static void refuse_quoting(Conversion *conversion, size_t row)
{
    conversion->count = row;
    error_fill(conversion->err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT,
               "text follows the closing quote of a field");
    error_fill_hint(conversion->err, "A quote inside a quoted field must be doubled. If the file "
                                     "puts a backslash before it instead, add ESCAPE '\\'.");
}

static void extract_fields(Conversion *conversion, size_t ordinal)
{
    const CsvRows rows = *conversion->rows;
    const CsvPiece piece = *rows.piece;
    Text *fields = conversion->fields;
    uint8_t *nulls = conversion->nulls;
    for (size_t row = 0; row < rows.count; row++) {
        Text field = csv_piece_field(&piece, rows.first_fields[row] + ordinal);
        nulls[row] = field.length == 0 && rows.null_text.length == 0;
        if (rows.null_text.length > 0 && text_equal(field, rows.null_text)) {
            nulls[row] = true;
            field.length = 0;
        }
        fields[row] = field;
        if (piece.has_quotes && field.bytes[0] == rows.syntax.quote &&
            !csv_unquote(rows.syntax, conversion->arena, field, &fields[row])) {
            refuse_quoting(conversion, row);
            return;
        }
    }
}

/* A field of a type other than text. Blanks can only mean NULL there, even in quotes. */
static NEVER_INLINE Value convert_unusual(Conversion *conversion, size_t row)
{
    const Text field = csv_trim(conversion->fields[row]);
    const Type type = conversion->column->type;
    Value value = {0};
    if (field.length > 0) {
        Error error;
        if (parse_value(field, type, &value, &error) == STATUS_OK)
            return value;
        if (!text_equal(field, conversion->rows->null_text)) {
            *conversion->err = error;
            conversion->count = row;
        }
    }
    conversion->nulls[row] = true;
    return (Value){0};
}

static ALWAYS_INLINE bool parse_usual(Text field, Type type, int64_t *out)
{
    bool is_parsed;
    switch (type.id) {
    case TYPE_BOOLEAN: {
        bool truth = false;
        is_parsed = parse_boolean(field, &truth);
        *out = truth;
        return is_parsed;
    }
    case TYPE_DECIMAL: {
        Int128 scaled = 0;
        is_parsed = parse_decimal(field, type.precision, type.scale, &scaled);
        *out = (int64_t)scaled;
        return is_parsed;
    }
    case TYPE_DATE: {
        int32_t days = 0;
        is_parsed = parse_date(field, &days);
        *out = days;
        return is_parsed;
    }
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return parse_instant(field, type.zone, out);
    case TYPE_TIME:
        return parse_time(field, out);
    case TYPE_SMALLINT:
        return parse_int64(field, out) && *out == (int16_t)*out;
    case TYPE_INTEGER:
        return parse_int64(field, out) && *out == (int32_t)*out;
    default:
        return parse_int64(field, out);
    }
}

static void parse_integers(Conversion *conversion, int64_t *values)
{
    const Type type = conversion->column->type;
    const Text *fields = conversion->fields;
    for (size_t row = 0; row < conversion->count; row++) {
        if (UNLIKELY(fields[row].length == 0 || !parse_usual(fields[row], type, &values[row])))
            values[row] = (int64_t)convert_unusual(conversion, row).exact;
    }
}

/* Gives the NULL rows some other row's value, so that they do not widen the bounds. */
static ALWAYS_INLINE void fill_nulls(const Conversion *conversion, void *values, size_t width)
{
    const uint8_t *nulls = conversion->nulls;
    const uint8_t *present = memchr(nulls, false, conversion->count);
    if (present == NULL || memchr(nulls, true, conversion->count) == NULL)
        return;
    const char *filler = (const char *)values + (size_t)(present - nulls) * width;
    for (size_t row = 0; row < conversion->count; row++) {
        if (nulls[row] != 0)
            memcpy((char *)values + row * width, filler, width);
    }
}

static Vector convert_integers(Conversion *conversion)
{
    int64_t *values = ARENA_ARRAY(conversion->arena, int64_t, conversion->count);
    parse_integers(conversion, values);
    fill_nulls(conversion, values, sizeof *values);
    int64_t min = 0;
    int64_t max = 0;
    if (conversion->count > 0)
        movement_kernels()->find_range[width_index(sizeof *values)](values, conversion->count, &min,
                                                                    &max);
    return vector_of_exact(values, sizeof *values, min, max);
}

static Vector convert_wide(Conversion *conversion)
{
    const Type type = conversion->column->type;
    Int128 *values = ARENA_ARRAY(conversion->arena, Int128, conversion->count);
    for (size_t row = 0; row < conversion->count; row++) {
        if (type.id != TYPE_DECIMAL ||
            !parse_decimal(conversion->fields[row], type.precision, type.scale, &values[row]))
            values[row] = convert_unusual(conversion, row).exact;
    }
    fill_nulls(conversion, values, sizeof *values);
    Int128 min = conversion->count > 0 ? values[0] : 0;
    Int128 max = min;
    for (size_t row = 0; row < conversion->count; row++) {
        min = MIN(min, values[row]);
        max = MAX(max, values[row]);
    }
    return vector_of_exact(values, sizeof *values, min, max);
}

static Vector convert_reals(Conversion *conversion)
{
    double *values = ARENA_ARRAY(conversion->arena, double, conversion->count);
    const bool is_single = conversion->column->type.id == TYPE_REAL;
    for (size_t row = 0; row < conversion->count; row++) {
        if (!parse_double(conversion->fields[row], &values[row]) ||
            (is_single && !real_to_single(values[row], &values[row])))
            values[row] = convert_unusual(conversion, row).real;
    }
    fill_nulls(conversion, values, sizeof *values);
    return vector_of_reals(values);
}

static Vector convert_texts(Conversion *conversion)
{
    const Type type = conversion->column->type;
    const bool is_ascii = conversion->rows->piece->is_ascii;
    const size_t sure_bytes = type.max_length > 0 ? type.max_length : SIZE_MAX;
    const Text *fields = conversion->fields;
    for (size_t row = 0; row < conversion->count; row++) {
        if (LIKELY(fields[row].length <= sure_bytes && (is_ascii || utf8_is_valid(fields[row]))))
            continue;
        Value value;
        if (parse_value(fields[row], type, &value, conversion->err) == STATUS_OK)
            conversion->fields[row] = value.text;
        else
            conversion->count = row;
    }
    return vector_of_texts(fields);
}

static Vector convert_binary(Conversion *conversion)
{
    for (size_t row = 0; row < conversion->count; row++) {
        Value value;
        if (parse_printable(conversion->arena, conversion->fields[row], conversion->column->type,
                            &value, conversion->err) == STATUS_OK)
            conversion->fields[row] = value.text;
        else
            conversion->count = row;
    }
    return vector_of_texts(conversion->fields);
}

static Vector convert_fields(Conversion *conversion)
{
    const Type type = conversion->column->type;
    if (type.id == TYPE_TEXT)
        return convert_texts(conversion);
    if (type.id == TYPE_BINARY)
        return convert_binary(conversion);
    if (type_class(type) == CLASS_REAL)
        return convert_reals(conversion);
    if (type.id == TYPE_INTERVAL || type.precision > INT64_DIGITS)
        return convert_wide(conversion);
    return convert_integers(conversion);
}

Status csv_convert_column(Arena *arena, const CsvRows *rows, size_t ordinal,
                          const CsvColumn *column, Vector *out, size_t *bad_row, Error *err)
{
    Conversion conversion = {.arena = arena,
                             .rows = rows,
                             .column = column,
                             .fields = ARENA_ARRAY(arena, Text, rows->count),
                             .nulls = ARENA_ARRAY(arena, uint8_t, rows->count),
                             .count = rows->count,
                             .err = err};
    extract_fields(&conversion, ordinal);
    *out = convert_fields(&conversion);
    *bad_row = conversion.count;

    const uint8_t *first_null = memchr(conversion.nulls, true, conversion.count);
    if (first_null != NULL && column->is_required) {
        *bad_row = (size_t)(first_null - conversion.nulls);
        return error_set(err, SQLSTATE_NOT_NULL_VIOLATION,
                         "the field is NULL, but the column is NOT NULL");
    }
    out->nulls = first_null != NULL ? conversion.nulls : NULL;
    return conversion.count == rows->count ? STATUS_OK : STATUS_FAILED;
}
