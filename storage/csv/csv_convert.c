/* Each loop handles the usual spellings, and leaves any other field to csv_read_value. */
#include "storage/csv/csv_convert.h"

#include "common/kernels/csv_numbers.h"
#include "common/kernels/movement.h"
#include "common/types/parse.h"
#include "common/types/type_rules.h"
#include "storage/csv/csv_value.h"

enum { INT64_DIGITS = 18, LONGEST_PRINTED_DOUBLE = 17 };

typedef struct Conversion {
    Arena *arena;
    const CsvRows *rows;
    const CsvColumn *column;
    uint32_t ordinal;
    CsvFields fields;
    CsvFaults *faults;
} Conversion;

static void refuse(Conversion *conversion, size_t row)
{
    CsvFaults *faults = conversion->faults;
    if (faults->columns == NULL)
        faults->columns = ARENA_ZEROED(conversion->arena, uint32_t, conversion->rows->count);
    if (faults->columns[row] == 0)
        faults->columns[row] = 1 + conversion->ordinal;
}

static NEVER_INLINE Value convert_unusual(Conversion *conversion, size_t row)
{
    CsvFields *fields = &conversion->fields;
    if (fields->nulls[row] == 0) {
        Value value;
        Error error;
        if (csv_read_value(conversion->arena, conversion->rows->rules, conversion->column,
                           fields->texts[row], &value, &error) != STATUS_OK)
            refuse(conversion, row);
        else if (!value.is_null)
            return value;
    }
    fields->nulls[row] = true;
    fields->has_nulls = true;
    return (Value){.is_null = true};
}

static CsvNumberForm number_form(const CsvColumn *column)
{
    static const char marks[] = {[CSV_MARK_PLAIN] = '.',
                                 [CSV_MARK_POINT] = '.',
                                 [CSV_MARK_COMMA] = ',',
                                 [CSV_MARK_UNCLEAR] = '0' /* where no run of digits ends */};
    const Type type = column->type;
    /* Not every number with an integer type's count of digits fits it. */
    const unsigned whole_digits = type_whole_digits(type) - type_is_integer(type);
    return (CsvNumberForm){marks[column->mark], (uint8_t)whole_digits, type.scale,
                           column->origin == CSV_TYPE_GIVEN};
}

/* Returns how many rows it has listed as odd. */
static size_t read_usual(const Conversion *conversion, int64_t *values, uint32_t *odd_rows)
{
    const CsvNumberKernels *kernels = csv_number_kernels();
    const CsvRules *rules = conversion->rows->rules;
    const Type type = conversion->column->type;
    const Text *texts = conversion->fields.texts;
    const size_t count = conversion->fields.count;
    const bool has_format = rules->date_format != NULL || rules->timestamp_format != NULL;
    if (type_is_exact_number(type) && type.scale < CSV_USUAL_DIGITS)
        return kernels->read_numbers(number_form(conversion->column), texts, count, values,
                                     odd_rows);
    if (type.id == TYPE_DATE && !has_format)
        return kernels->read_dates(texts, count, values, odd_rows);
    if (type.id == TYPE_BOOLEAN)
        return kernels->read_truths(texts, count, values, odd_rows);
    if (type_is_temporal(type) && !has_format)
        return kernels->read_timestamps(type.id == TYPE_TIMESTAMPTZ, texts, count, values,
                                        odd_rows);
    for (size_t row = 0; row < count; row++)
        odd_rows[row] = (uint32_t)row;
    return count;
}

/* Gives the NULL rows some other row's value, so that they do not widen the bounds. */
static ALWAYS_INLINE void fill_nulls(const CsvFields *fields, void *values, size_t width)
{
    const uint8_t *present = fields->has_nulls ? memchr(fields->nulls, false, fields->count) : NULL;
    if (present == NULL)
        return;
    const char *filler = (const char *)values + (size_t)(present - fields->nulls) * width;
    for (size_t row = 0; row < fields->count; row++) {
        if (fields->nulls[row] != 0)
            memcpy((char *)values + row * width, filler, width);
    }
}

/* Keys and times in nanoseconds have more digits than the kernel takes. */
static bool read_long_integer(Text field, int64_t *out)
{
    return field.length > 1 && field.bytes[field.bytes[0] == '-'] > '0' && parse_int64(field, out);
}

static Vector convert_integers(Conversion *conversion)
{
    const size_t count = conversion->fields.count;
    int64_t *values = ARENA_ARRAY(conversion->arena, int64_t, count);
    uint32_t *odd_rows = ARENA_ARRAY(conversion->arena, uint32_t, count + 1);
    const size_t odd_count = read_usual(conversion, values, odd_rows);
    const bool is_bigint = conversion->column->type.id == TYPE_BIGINT;
    for (size_t index = 0; index < odd_count; index++) {
        const uint32_t row = odd_rows[index];
        if (!is_bigint || !read_long_integer(conversion->fields.texts[row], &values[row]))
            values[row] = (int64_t)convert_unusual(conversion, row).exact;
    }
    fill_nulls(&conversion->fields, values, sizeof *values);
    int64_t min = 0;
    int64_t max = 0;
    movement_kernels()->find_range[width_index(sizeof *values)](values, count, &min, &max);
    return vector_of_exact(values, sizeof *values, min, max);
}

static bool is_spelled_as_sql(const CsvColumn *column)
{
    return column->mark == CSV_MARK_PLAIN && column->origin == CSV_TYPE_GIVEN;
}

static Vector convert_wide(Conversion *conversion)
{
    const Type type = conversion->column->type;
    const CsvFields *fields = &conversion->fields;
    const bool is_plain = type.id == TYPE_DECIMAL && is_spelled_as_sql(conversion->column);
    Int128 *values = ARENA_ARRAY(conversion->arena, Int128, fields->count);
    for (size_t row = 0; row < fields->count; row++) {
        if (!is_plain ||
            !parse_decimal(fields->texts[row], type.precision, type.scale, &values[row]))
            values[row] = convert_unusual(conversion, row).exact;
    }
    fill_nulls(fields, values, sizeof *values);
    Int128 min = values[0];
    Int128 max = min;
    for (size_t row = 0; row < fields->count; row++) {
        min = MIN(min, values[row]);
        max = MAX(max, values[row]);
    }
    return vector_of_exact(values, sizeof *values, min, max);
}

/* Whether a number surely has no leading zero, and no more digits than a printed double. */
static bool is_usual_double(Text field)
{
    const size_t sign = field.bytes[0] == '-';
    if (field.length < sign + 2 || field.bytes[sign] < '0')
        return false;
    if (field.bytes[sign] == '0')
        return field.bytes[sign + 1] == '.' && field.length - sign <= LONGEST_PRINTED_DOUBLE + 2;
    return field.length - sign <= LONGEST_PRINTED_DOUBLE + 1 &&
           memchr(field.bytes, '.', field.length) != NULL;
}

static Vector convert_reals(Conversion *conversion)
{
    const CsvColumn *column = conversion->column;
    const CsvFields *fields = &conversion->fields;
    const bool is_plain = column->mark == CSV_MARK_PLAIN && column->type.id == TYPE_DOUBLE;
    double *values = ARENA_ARRAY(conversion->arena, double, fields->count);
    for (size_t row = 0; row < fields->count; row++) {
        const Text field = fields->texts[row];
        if (!is_plain || !(column->origin == CSV_TYPE_GIVEN || is_usual_double(field)) ||
            !parse_double(field, &values[row]))
            values[row] = convert_unusual(conversion, row).real;
    }
    fill_nulls(fields, values, sizeof *values);
    return vector_of_reals(values);
}

static Vector convert_texts(Conversion *conversion)
{
    const CsvColumn *column = conversion->column;
    CsvFields *fields = &conversion->fields;
    const bool is_usual = column->type.id == TYPE_TEXT && column->origin != CSV_TYPE_UNSEEN &&
                          conversion->rows->is_utf8;
    const size_t sure_bytes = column->type.max_length;
    for (size_t row = 0; !(is_usual && sure_bytes == 0) && row < fields->count; row++) {
        if (LIKELY(is_usual && fields->texts[row].length <= sure_bytes))
            continue;
        const Value value = convert_unusual(conversion, row);
        fields->texts[row] = value.is_null ? (Text){fields->texts[row].bytes, 0} : value.text;
    }
    return vector_of_texts(fields->texts);
}

static Vector convert_fields(Conversion *conversion)
{
    const Type type = conversion->column->type;
    if (type_class(type) == CLASS_TEXT)
        return convert_texts(conversion);
    if (type_class(type) == CLASS_REAL)
        return convert_reals(conversion);
    if (type.id == TYPE_INTERVAL || type.precision > INT64_DIGITS)
        return convert_wide(conversion);
    return convert_integers(conversion);
}

Vector csv_convert_column(Arena *arena, const CsvRows *rows, const CsvColumnList *columns,
                          uint32_t ordinal, CsvFaults *faults)
{
    Conversion conversion = {arena,
                             rows,
                             &columns->items[ordinal],
                             ordinal,
                             csv_take_fields(arena, rows, rows->layout->fields.items[ordinal]),
                             faults};
    const CsvFields *fields = &conversion.fields;
    FOR_EACH (row, &fields->misquoted)
        refuse(&conversion, *row);
    Vector vector = convert_fields(&conversion);
    if (!fields->has_nulls)
        return vector;
    for (size_t row = 0; conversion.column->is_required && row < rows->count; row++) {
        if (fields->nulls[row] != 0)
            refuse(&conversion, row);
    }
    vector.nulls = fields->nulls;
    return vector;
}

void csv_convert_explain(Arena *arena, const CsvRows *rows, size_t row, const CsvColumn *column,
                         uint32_t field, Error *err)
{
    CsvRows one = *rows;
    one.first_fields += row;
    one.field_counts = rows->field_counts != NULL ? rows->field_counts + row : NULL;
    one.count = 1;
    const CsvFields fields = csv_take_fields(arena, &one, field);
    if (fields.misquoted.count > 0) {
        error_fill(err, 0, SQLSTATE_BAD_COPY_FILE_FORMAT,
                   "text follows the closing quote of a field");
        error_fill_hint(err, "A quote inside a quoted field must be doubled. If the file puts a "
                             "backslash before it instead, add ESCAPE '\\'.");
    } else if (fields.has_nulls || csv_read_value(arena, rows->rules, column, fields.texts[0],
                                                  &(Value){0}, err) == STATUS_OK) {
        error_fill(err, 0, SQLSTATE_NOT_NULL_VIOLATION,
                   "the field is NULL, but the column is NOT NULL");
    }
}
