#include "common/types/format.h"

#include "common/types/calendar.h"
#include "common/types/decimal.h"
#include "common/types/type_rules.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Each writer returns the end of what it wrote. */

/* Exactly `count` digits. */
static char *write_digits(char *out, UInt128 number, unsigned count)
{
    char *cursor = out + count;
    for (; number > UINT64_MAX; number /= 10)
        *--cursor = (char)('0' + number % 10);
    for (uint64_t rest = (uint64_t)number; cursor > out; rest /= 10)
        *--cursor = (char)('0' + rest % 10);
    return out + count;
}

static char *write_field(char *out, char separator, int64_t number)
{
    *out = separator;
    return write_digits(out + 1, (UInt128)number, 2);
}

static char *write_decimal(char *out, Int128 value, unsigned scale, bool trims_zeros)
{
    if (value < 0)
        *out++ = '-';
    const unsigned digits = decimal_digits(value);
    char *end = write_digits(out, decimal_magnitude(value), MAX(digits, scale + 1));
    for (; trims_zeros && scale > 0 && end[-1] == '0'; scale--)
        end--;
    if (scale == 0)
        return end;
    char *point = end - scale;
    memmove(point + 1, point, scale);
    *point = '.';
    return end + 1;
}

static char *write_real(char *out, double real)
{
    enum { LEAST_PLAIN_EXPONENT = -4 };
    if (isnan(real))
        return stpcpy(out, "NaN");
    if (signbit(real))
        *out++ = '-';
    if (isinf(real))
        return stpcpy(out, "Infinity");

    uint64_t digits;
    int exponent;
    real_shortest_digits(real, &digits, &exponent);
    const unsigned fraction_digits = decimal_digits(digits) - 1;
    const int leading_exponent = exponent + (int)fraction_digits;
    if (leading_exponent >= LEAST_PLAIN_EXPONENT && leading_exponent < DBL_DIG) {
        if (exponent < 0)
            return write_decimal(out, digits, (unsigned)-exponent, false);
        return write_decimal(out, digits * power_of_ten((unsigned)exponent), 0, false);
    }
    out = stpcpy(write_decimal(out, digits, fraction_digits, false),
                 leading_exponent < 0 ? "e-" : "e+");
    return write_digits(out, (UInt128)abs(leading_exponent), abs(leading_exponent) < 100 ? 2 : 3);
}

static char *write_date(char *out, int32_t days)
{
    const CivilDate date = calendar_date(days);
    out = write_digits(out, (UInt128)date.year, 4);
    return write_field(write_field(out, '-', date.month), '-', date.day);
}

static char *write_timestamp(char *out, int64_t timestamp)
{
    const int64_t time = calendar_time_of(timestamp);
    out = write_date(out, calendar_day_of(timestamp));
    out = write_field(out, ' ', time / MICROSECONDS_PER_HOUR);
    out = write_field(out, ':', time / MICROSECONDS_PER_MINUTE % 60);
    out = write_field(out, ':', time / MICROSECONDS_PER_SECOND % 60);
    if (time % MICROSECONDS_PER_SECOND == 0)
        return out;
    *out = '.';
    out = write_digits(out + 1, (UInt128)(time % MICROSECONDS_PER_SECOND), 6);
    while (out[-1] == '0')
        out--;
    return out;
}

Text format_value(Type type, Value value, char space[FORMAT_MAX_BYTES])
{
    const char *end;
    switch (type.id) {
    case TYPE_TEXT:
    case TYPE_ARRAY:
        return value.text;
    case TYPE_BOOLEAN:
        end = stpcpy(space, value.exact != 0 ? "true" : "false");
        break;
    case TYPE_DOUBLE:
        end = write_real(space, value.real);
        break;
    case TYPE_DATE:
        end = write_date(space, (int32_t)value.exact);
        break;
    case TYPE_TIMESTAMP:
        end = write_timestamp(space, (int64_t)value.exact);
        break;
    default:
        end = write_decimal(space, value.exact, type.scale, type.trims_zeros);
    }
    return (Text){space, (size_t)(end - space)};
}

static void append_quoted(Buffer *out, Text text)
{
    buffer_append_string(out, "'");
    for (size_t index = 0; index < text.length; index++) {
        if (text.bytes[index] == '\'')
            buffer_append_string(out, "'");
        buffer_append(out, &text.bytes[index], 1);
    }
    buffer_append_string(out, "'");
}

void format_literal(Buffer *out, Type type, Value value)
{
    if (value.is_null) {
        buffer_append_string(out, "NULL");
        return;
    }
    if (type.id == TYPE_BOOLEAN) {
        buffer_append_string(out, value.exact != 0 ? "TRUE" : "FALSE");
        return;
    }
    char space[FORMAT_MAX_BYTES];
    const Text text = format_value(type, value, space);
    if (type_is_exact_number(type) || (type.id == TYPE_DOUBLE && isfinite(value.real))) {
        buffer_append(out, text.bytes, text.length);
        return;
    }
    if (type_class(type) != CLASS_TEXT)
        buffer_format(out, "%s ", type_name(type).text);
    append_quoted(out, text);
}
