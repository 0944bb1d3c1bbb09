/* Filling templates with values: C's printf, and both meanings of format. Each kind of template is
 * read into the same fields, once for a batch if it is constant. A user's template never reaches
 * the C library. */
#include "common/expressions/call.h"
#include "common/types/characters.h"
#include "common/types/decimal.h"
#include "common/types/format.h"

#include <math.h>
#include <stdio.h>

enum { MAX_WIDTH = 1 << 20, MAX_PRECISION = 100, NUMBER_MAX_BYTES = 640, NO_PRECISION = -1 };
enum { TEMPLATE_PRINTF, TEMPLATE_FORMAT };

/* Some text as it is, and then an argument unless the conversion is '\0'. */
typedef struct Field {
    Text literal;
    size_t argument;
    int width, precision;
    char conversion; /* as printf's, or I or L */
    char alignment;  /* <, >, ^, or 0 for zeros after the sign */
    char fill, sign;
    bool groups_digits;
} Field;
typedef LIST(Field) FieldList;

static Status refuse_template(const Call *call, const char *fault, Error *err)
{
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "the template of %s %s",
                     call->expr->function->name, fault);
}

/* Takes the next byte if it is one of these. Gives it, or '\0'. */
static char take_one_of(Text *rest, const char *choices)
{
    const bool matches = rest->length > 0 && strchr(choices, rest->bytes[0]) != NULL;
    return *(matches ? text_take(rest, 1).bytes : "");
}

static int take_number(Text *rest, int otherwise)
{
    int number = -1;
    for (char digit; (digit = take_one_of(rest, "0123456789")) != '\0';)
        number = MIN(MAX(number, 0) * 10 + digit - '0', MAX_WIDTH + 1);
    return number < 0 ? otherwise : number;
}

/* After a %: [position$][flags][width][.precision]conversion. */
static bool read_percent_field(Text *rest, const char *conversions, Field *field)
{
    Text numbered = *rest;
    const int position = take_number(&numbered, 0);
    if (position > 0 && take_one_of(&numbered, "$")) {
        field->argument = (size_t)position;
        *rest = numbered;
    }
    field->alignment = '>';
    for (char flag; (flag = take_one_of(rest, "-0+ ,'")) != '\0';) {
        if (flag == '-' || (flag == '0' && field->alignment != '<'))
            field->alignment = flag == '-' ? '<' : '0';
        if (flag == '+' || flag == ' ')
            field->sign = flag;
        field->groups_digits |= flag == ',' || flag == '\'';
    }
    field->width = take_number(rest, 0);
    field->precision = take_one_of(rest, ".") ? take_number(rest, 0) : NO_PRECISION;
    while (take_one_of(rest, "lh"))
        continue;
    field->conversion = take_one_of(rest, conversions);
    return field->conversion != '\0';
}

/* After a {: [index][:[[fill]alignment][sign][0][width][,][.precision][conversion]]}. */
static bool read_brace_field(Text *rest, Field *field)
{
    field->argument = (size_t)take_number(rest, (int)field->argument - 1) + 1;
    if (take_one_of(rest, ":")) {
        if (rest->length > 1 && rest->bytes[0] != '}' && strchr("<>^", rest->bytes[1]) != NULL)
            field->fill = text_take(rest, 1).bytes[0];
        field->alignment = take_one_of(rest, "<>^");
        field->sign = take_one_of(rest, "+ ");
        if (take_one_of(rest, "0") && field->alignment == '\0')
            field->alignment = '0';
        field->width = take_number(rest, 0);
        field->groups_digits = take_one_of(rest, ",");
        field->precision = take_one_of(rest, ".") ? take_number(rest, 0) : NO_PRECISION;
        field->conversion = take_one_of(rest, "sdxXobfeEgG");
    }
    if (field->conversion == '\0')
        field->conversion = '?';
    return take_one_of(rest, "}");
}

/* Whether a template of format is PostgreSQL's. */
static bool has_percent_fields(Text rest)
{
    if (memchr(rest.bytes, '{', rest.length) == NULL)
        return true;
    for (const char *percent; (percent = memchr(rest.bytes, '%', rest.length)) != NULL;) {
        text_take(&rest, text_before(rest, percent).length + 1);
        Field field = {0};
        Text after = rest;
        if (read_percent_field(&after, "sIL", &field) && field.sign == '\0')
            return true;
    }
    return false;
}

static Text take_literal(Text *rest, const char *markers)
{
    size_t length = 0;
    while (length < rest->length && strchr(markers, rest->bytes[length]) == NULL)
        length++;
    return text_take(rest, length);
}

static Status read_field(const Call *call, char marker, Text *rest, Field *field, Error *err)
{
    const char *conversions = call_variant(call) == TEMPLATE_PRINTF ? "sdiuxXobfeEgG" : "sIL";
    if (marker == '%' ? !read_percent_field(rest, conversions, field)
                      : marker == '}' || !read_brace_field(rest, field))
        return refuse_template(call, "has a field that is not valid", err);
    if (field->width > MAX_WIDTH || (field->precision > MAX_PRECISION && field->conversion != 's'))
        return refuse_template(call, "asks for too wide a field", err);
    if (field->argument >= call_argument_count(call))
        return refuse_template(call, "has more fields than there are values", err);
    if (field->conversion == '?') {
        const bool is_number = type_is_number(expr_argument(call->expr, field->argument)->type);
        field->conversion = is_number && field->precision != NO_PRECISION ? 'g' : 's';
    }
    return STATUS_OK;
}

static Status read_template(const Call *call, Text rest, bool has_percents, FieldList *out,
                            Error *err)
{
    const char *markers = has_percents ? "%" : "{}";
    for (size_t next_argument = 1; rest.length > 0;) {
        Field field = {take_literal(&rest, markers), next_argument, .precision = NO_PRECISION,
                       .fill = ' '};
        const char marker = take_one_of(&rest, markers);
        if (marker != '\0' && take_one_of(&rest, (const char[]){marker, '\0'})) {
            field.literal.length++;
        } else if (marker != '\0') {
            TRY(read_field(call, marker, &rest, &field, err));
            next_argument = field.argument + 1;
        }
        LIST_APPEND(call->scratch, out, field);
    }
    return STATUS_OK;
}

static Text quoted(Arena *arena, Text text, char quote)
{
    Text result = {arena_allocate(arena, 2 * text.length + 2), 0};
    text_append(&result, &quote, 1);
    for (size_t index = 0; index < text.length; index++) {
        text_append(&result, text.bytes + index, 1);
        text_append(&result, &quote, text.bytes[index] == quote);
    }
    text_append(&result, &quote, 1);
    return result;
}

static Text in_base(Int128 number, char conversion, char *space)
{
    const unsigned bits = conversion == 'b' ? 1 : 3U + (conversion != 'o');
    const char *digits = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char *start = space + NUMBER_MAX_BYTES;
    UInt128 rest = decimal_magnitude(number);
    do {
        *--start = digits[rest & ((1U << bits) - 1)];
        rest >>= bits;
    } while (rest != 0);
    if (number < 0)
        *--start = '-';
    return (Text){start, (size_t)(space + NUMBER_MAX_BYTES - start)};
}

/* Whether the number, with that many places, is surely *out. Near a tie a double's is not sure. */
static bool scale_to_places(Type type, Value value, int places, Int128 *out)
{
    if (type_class(type) != CLASS_REAL)
        return places < DECIMAL_MAX_DIGITS && decimal_shift(value.exact, places - type.scale, out);
    if (places > REAL_EXACT_EXPONENT)
        return false;
    const double scaled = value.real * real_power_of_ten((unsigned)places);
    if (!(fabs(scaled) < 0x1p40))
        return false;
    *out = (int64_t)(scaled + copysign(0.5, scaled));
    return fabs(scaled - (double)(int64_t)*out) < 0.499 && (*out != 0 || !signbit(scaled));
}

static Text as_fraction(const Field *field, Type type, Value value, char *space)
{
    const int places = field->precision == NO_PRECISION ? 6 : field->precision;
    Value scaled = {0};
    if (field->conversion == 'f' && scale_to_places(type, value, places, &scaled.exact))
        return format_value(type_decimal(DECIMAL_MAX_DIGITS, (unsigned)places), scaled, space);
    const double real =
        type_class(type) == CLASS_REAL ? value.real : decimal_to_real(value.exact, type.scale);
    const char lower = (char)(field->conversion | ' ');
    const int length =
        snprintf(space, NUMBER_MAX_BYTES, lower == 'f' ? "%.*f" : (lower == 'e' ? "%.*e" : "%.*g"),
                 places, real);
    char *exponent = strchr(space, 'e');
    if (exponent != NULL && lower != field->conversion)
        *exponent = 'E';
    return (Text){space, (size_t)length};
}

static Status convert(const Call *call, const Field *field, Value value, char *space, Text *out,
                      Error *err)
{
    const Type type = expr_argument(call->expr, field->argument)->type;
    const char conversion = field->conversion;
    if (value.is_null && conversion == 'I')
        return refuse_template(call, "cannot make a name of NULL", err);
    if (value.is_null) {
        *out = text_of(conversion == 'L' ? "NULL" : "");
    } else if (conversion == 's' || conversion == 'I' || conversion == 'L') {
        *out = format_printable(call->scratch, type, value, space);
        if (field->precision != NO_PRECISION)
            *out = first_characters(*out, field->precision);
        if (conversion != 's')
            *out = quoted(call->scratch, *out, conversion == 'I' ? '"' : '\'');
    } else if (strchr("feEgG", conversion) != NULL && type_is_number(type)) {
        *out = as_fraction(field, type, value, space);
    } else if (type_is_exact_number(type) && type.scale == 0) {
        *out = strchr("diu", conversion) != NULL ? format_value(type, value, space)
                                                 : in_base(value.exact, conversion, space);
    } else {
        return refuse_template(call, "has a field that does not suit its value's type", err);
    }
    return STATUS_OK;
}

static Text with_commas(Arena *arena, Text number)
{
    Text rest = number;
    while (take_one_of(&rest, "0123456789"))
        continue;
    Text result = {arena_allocate(arena, 2 * number.length), 0};
    for (size_t left = number.length - rest.length; left > 0; left--) {
        text_extend(&result, text_take(&number, 1));
        text_append(&result, ",", left > 1 && left % 3 == 1);
    }
    text_extend(&result, rest);
    return result;
}

static void append_repeated(Text *text, char byte, size_t count)
{
    if (count > 0)
        memset((char *)text->bytes + text->length, byte, count);
    text->length += count;
}

static Text laid_out(const Call *call, const Field *field, Text body)
{
    char sign = '\0';
    char alignment = field->alignment;
    if (type_is_number(expr_argument(call->expr, field->argument)->type)) {
        sign = *(take_one_of(&body, "-") ? "-" : &field->sign);
        body = field->groups_digits ? with_commas(call->scratch, body) : body;
        alignment = *(alignment == '\0' ? ">" : &alignment);
    }
    const size_t used = field->width == 0 ? 0 : utf8_length(body) + (sign != '\0');
    const size_t missing = (size_t)field->width - MIN((size_t)field->width, used);
    const size_t before = alignment == '^' ? missing / 2 : missing * (alignment == '>');
    const size_t zeros = alignment == '0' ? missing : 0;
    Text result = {arena_allocate(call->scratch, body.length + missing + 1), 0};
    append_repeated(&result, field->fill, before);
    text_append(&result, &sign, sign != '\0');
    append_repeated(&result, '0', zeros);
    text_extend(&result, body);
    append_repeated(&result, field->fill, missing - before - zeros);
    return result;
}

typedef struct Template {
    FieldList fields;
    bool takes_nulls; /* it is PostgreSQL's */
    Text *parts;      /* room for two a field */
} Template;

static Status prepare_template(const Call *call, Text text, Template *out, Error *err)
{
    const bool is_printf = call_variant(call) == TEMPLATE_PRINTF;
    *out = (Template){.takes_nulls = !is_printf && has_percent_fields(text)};
    TRY(read_template(call, text, is_printf || out->takes_nulls, &out->fields, err));
    out->parts = ARENA_ARRAY(call->scratch, Text, 2 * out->fields.count);
    return STATUS_OK;
}

static Status fill_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->is_null = arguments[0].is_null;
    if (out->is_null)
        return STATUS_OK;
    Template own;
    const Template *template = call->state != NULL ? call->state : &own;
    if (call->state == NULL)
        TRY(prepare_template(call, arguments[0].text, &own, err));
    size_t count = 0;
    FOR_EACH (field, &template->fields) {
        template->parts[count++] = field->literal;
        if (field->conversion == '\0')
            continue;
        out->is_null = arguments[field->argument].is_null && !template->takes_nulls;
        if (out->is_null)
            return STATUS_OK;
        char space[NUMBER_MAX_BYTES];
        Text body;
        TRY(convert(call, field, arguments[field->argument], space, &body, err));
        TRY(call_admit_text(call, body.length + (size_t)field->width, err));
        template->parts[count++] = laid_out(call, field, body);
    }
    return call_join_texts(call, template->parts, count, &out->text, err);
}

static Status run_fill(Call *call, Vector *out, Error *err)
{
    Call batch = *call;
    Template template;
    if (expr_is_value(expr_argument(call->expr, 0))) {
        TRY(prepare_template(call, expr_argument(call->expr, 0)->value.text, &template, err));
        batch.state = &template;
    }
    return call_each_row(&batch, fill_row, out, err);
}

static Status quote_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    TRY(call_admit_text(call, 2 * (Int128)arguments[0].text.length, err));
    out->text = quoted(call->scratch, arguments[0].text, (char)call_variant(call));
    return STATUS_OK;
}

static Status hexadecimal_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    char space[NUMBER_MAX_BYTES];
    const bool is_wide = expr_argument(call->expr, 0)->type.id == TYPE_BIGINT;
    const uint64_t bits = is_wide ? (uint64_t)arguments[0].exact : (uint32_t)arguments[0].exact;
    out->text = text_copy(call->scratch, in_base(bits, (char)call_variant(call), space));
    return STATUS_OK;
}

#define FILLS(which)                                                           \
    .parameters = {PARAMETER_TEXT, PARAMETER_ANY}, TYPE_TEXT, run_fill,        \
    .can_fail = call_always_can_fail, .optional_count = 1, .variant = (which), \
    .is_variadic = true, .handles_nulls = true, .makes_nulls = true
#define IN_BASE(conversion)                                                   \
    .parameters = {PARAMETER_INTEGER}, TYPE_TEXT, .run_row = hexadecimal_row, \
    .variant = (conversion)

static const Function rows[] = {
    {"printf", FILLS(TEMPLATE_PRINTF), .summary = "Fills a template of C's, such as `%-8s %.2f`."},
    {"format", FILLS(TEMPLATE_FORMAT),
     .summary = "Fills PostgreSQL's `%s`, `%I` and `%L` or, if it has none, `{}` and `{0:>8.2f}`."},
    {"quote_literal", .parameters = {PARAMETER_PRINTED}, TYPE_TEXT, .run_row = quote_row,
     .variant = '\'', .summary = "As a string of SQL."},
    {"quote_ident", .parameters = {PARAMETER_TEXT}, TYPE_TEXT, .run_row = quote_row, .variant = '"',
     .summary = "As a name of SQL, always in quotes."},
    {"to_hex", IN_BASE('x'), .summary = "In hexadecimal, in lower case."},
    {"hex", IN_BASE('X'), .summary = "In hexadecimal, in upper case."},
    {"to_bin", "bin", IN_BASE('b'), .summary = "In binary."},
};

const FunctionFamily template_functions = {rows, COUNT_OF(rows)};
