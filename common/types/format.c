#include "common/types/format.h"

#include "common/kernels/digits.h"
#include "common/types/binary.h"
#include "common/types/decimal.h"
#include "common/types/duration.h"
#include "common/types/type_rules.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { NARROW_MAX_SCALE = 19 };

/* The digits of a number below WORD_LIMIT, as the bytes of a little-endian word. Each step divides
 * every lane at once, by multiplying. */
static ALWAYS_INLINE uint64_t word_of_digits(uint32_t number)
{
    const uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000f;
    return tens | (pairs - 10 * tens) << 8 | ZERO_DIGITS;
}

/* Each writer returns the end of what it wrote, and may spoil WORD_DIGITS bytes after it. */

/* Exactly `count` digits, which is at least 1. */
static char *write_digits(char *out, UInt128 number, unsigned count)
{
    if (count > WORD_DIGITS) {
        const UInt128 upper =
            number > UINT64_MAX ? number / WORD_LIMIT : (uint64_t)number / WORD_LIMIT;
        out = write_digits(out, upper, count - WORD_DIGITS);
        number -= upper * WORD_LIMIT;
        count = WORD_DIGITS;
    }
    store_word(out, word_of_digits((uint32_t)number) >> 8 * (WORD_DIGITS - count));
    return out + count;
}

static char *write_pair(char *out, uint32_t number)
{
    out[0] = (char)('0' + number / 10);
    out[1] = (char)('0' + number % 10);
    return out + 2;
}

static char *write_field(char *out, char separator, int64_t number)
{
    out[0] = separator;
    return write_pair(out + 1, (uint32_t)number);
}

/* Leaves out leading zeros, but for those among the last `least` digits, which is from 1 to 8. */
static ALWAYS_INLINE char *write_first_word(char *out, uint64_t word, unsigned least)
{
    const uint64_t first_kept = UINT64_C(1) << 8 * (WORD_DIGITS - least);
    const unsigned zeros = (unsigned)__builtin_ctzll((word ^ ZERO_DIGITS) | first_kept) / 8;
    store_word(out, word >> 8 * zeros);
    return out + WORD_DIGITS - zeros;
}

/* In at least `least` digits, which is from 1 to 24. */
static ALWAYS_INLINE char *write_unsigned(char *out, uint64_t number, unsigned least)
{
    if (number < WORD_LIMIT && least <= WORD_DIGITS)
        return write_first_word(out, word_of_digits((uint32_t)number), least);
    const uint64_t upper = number / WORD_LIMIT;
    if (upper < WORD_LIMIT && least <= 2 * WORD_DIGITS) {
        out = write_first_word(out, word_of_digits((uint32_t)upper),
                               MAX(least, WORD_DIGITS + 1U) - WORD_DIGITS);
    } else {
        out = write_first_word(out, word_of_digits((uint32_t)(upper / WORD_LIMIT)),
                               MAX(least, 2 * WORD_DIGITS + 1U) - 2 * WORD_DIGITS);
        store_word(out, word_of_digits((uint32_t)(upper % WORD_LIMIT)));
        out += WORD_DIGITS;
    }
    store_word(out, word_of_digits((uint32_t)(number % WORD_LIMIT)));
    return out + WORD_DIGITS;
}

static char *write_narrow_magnitude(char *out, uint64_t magnitude, unsigned scale)
{
    if (scale == 0)
        return write_unsigned(out, magnitude, 1);
    const uint64_t unit = (uint64_t)power_of_ten(scale);
    out = write_unsigned(out, magnitude / unit, 1);
    *out = '.';
    return write_unsigned(out + 1, magnitude % unit, scale);
}

static char *write_wide_magnitude(char *out, UInt128 magnitude, unsigned scale)
{
    const unsigned digits = decimal_digits((Int128)magnitude);
    char *end = write_digits(out, magnitude, MAX(digits, scale + 1));
    if (scale == 0)
        return end;
    char *point = end - scale;
    memmove(point + 1, point, scale);
    *point = '.';
    return end + 1;
}

static char *write_decimal(char *out, Int128 value, unsigned scale, bool trims_zeros)
{
    *out = '-';
    out += value < 0;
    const UInt128 magnitude = decimal_magnitude(value);
    char *end = magnitude <= UINT64_MAX && scale <= NARROW_MAX_SCALE
                    ? write_narrow_magnitude(out, (uint64_t)magnitude, scale)
                    : write_wide_magnitude(out, magnitude, scale);
    if (!trims_zeros || scale == 0)
        return end;
    while (end[-1] == '0')
        end--;
    return end - (end[-1] == '.');
}

static char *write_real(char *out, double real, int plain_digits)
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
    if (leading_exponent >= LEAST_PLAIN_EXPONENT && leading_exponent < plain_digits) {
        if (exponent < 0)
            return write_decimal(out, digits, (unsigned)-exponent, false);
        return write_decimal(out, digits * power_of_ten((unsigned)exponent), 0, false);
    }
    out = stpcpy(write_decimal(out, digits, fraction_digits, false),
                 leading_exponent < 0 ? "e-" : "e+");
    return write_digits(out, (UInt128)abs(leading_exponent), abs(leading_exponent) < 100 ? 2 : 3);
}

static ALWAYS_INLINE char *write_date(char *out, int32_t days)
{
    return store_date_word(out, word_of_digits(calendar_yyyymmdd(calendar_date(days))));
}

/* The hours may be any number. */
static char *write_time(char *out, int64_t time)
{
    const int64_t hours = time / MICROSECONDS_PER_HOUR;
    out = hours < 100 ? write_pair(out, (uint32_t)hours)
                      : write_digits(out, (UInt128)hours, decimal_digits(hours));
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

/* See far_times.h. */
static char *write_far_date(char *out, int32_t days)
{
    const CivilDate date = calendar_date(days);
    out = write_decimal(out, date.year, 0, false);
    return write_field(write_field(out, '-', date.month), '-', date.day);
}

static char *write_timestamp(char *out, int64_t timestamp)
{
    const int32_t days = calendar_day_of(timestamp);
    out = LIKELY(days <= DATE_MAX) ? write_date(out, days) : write_far_date(out, days);
    *out = ' ';
    return write_time(out + 1, calendar_time_of(timestamp));
}

/* In UTC, if the zone's own clock is then off the calendar. */
static char *write_instant(char *out, int64_t instant, ZoneId zone)
{
    int64_t offset = time_zone_offset(zone, instant);
    if (!calendar_holds(instant + offset))
        offset = 0;
    const int64_t seconds = llabs(offset) / MICROSECONDS_PER_SECOND;
    out = write_timestamp(out, instant + offset);
    out = write_field(out, offset < 0 ? '-' : '+', seconds / 3600);
    if (seconds % 3600 != 0)
        out = write_field(out, ':', seconds / 60 % 60);
    return seconds % 60 != 0 ? write_field(out, ':', seconds % 60) : out;
}

/* As PostgreSQL does: a positive part that follows a negative one shows its sign. */
static char *write_duration(char *out, Duration duration)
{
    static const char *const units[] = {" year", " mon", " day"};
    const int64_t amounts[] = {duration.months / 12, duration.months % 12, duration.days};
    const char *start = out;
    const char *plus = "";
    for (size_t part = 0; part < COUNT_OF(units); part++) {
        if (amounts[part] == 0)
            continue;
        out = write_decimal(stpcpy(out, amounts[part] > 0 ? plus : ""), amounts[part], 0, false);
        out = stpcpy(stpcpy(out, units[part]), amounts[part] == 1 ? " " : "s ");
        plus = amounts[part] < 0 ? "+" : "";
    }
    if (duration.microseconds == 0 && out != start)
        return out - 1;
    out = stpcpy(out, duration.microseconds < 0 ? "-" : plus);
    return write_time(out, llabs(duration.microseconds));
}

Text format_value(Type type, Value value, char space[FORMAT_MAX_BYTES])
{
    const char *end;
    switch (type.id) {
    case TYPE_TEXT:
    case TYPE_ARRAY:
    case TYPE_BINARY:
        return value.text;
    case TYPE_BOOLEAN:
        end = stpcpy(space, value.exact != 0 ? "true" : "false");
        break;
    case TYPE_DOUBLE:
        end = write_real(space, value.real, DBL_DIG);
        break;
    case TYPE_REAL:
        end = write_real(space, real_shorten_single(value.real), FLT_DIG);
        break;
    case TYPE_TIME:
        end = write_time(space, (int64_t)value.exact);
        break;
    case TYPE_TIMESTAMPTZ:
        end = write_instant(space, (int64_t)value.exact, type.zone);
        break;
    case TYPE_INTERVAL:
        end = write_duration(space, duration_unpack(value.exact));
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

Text format_printable(Arena *arena, Type type, Value value, char space[FORMAT_MAX_BYTES])
{
    return type.id == TYPE_BINARY ? binary_to_hex(arena, value.text, "\\x", false)
                                  : format_value(type, value, space);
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
    Arena scratch = {0};
    const Text text = format_printable(&scratch, type, value, space);
    if (type_is_exact_number(type) || (type.id == TYPE_DOUBLE && isfinite(value.real))) {
        buffer_append(out, text.bytes, text.length);
    } else {
        if (type.id != TYPE_TEXT && type.id != TYPE_ARRAY)
            buffer_format(out, "%s ", type_name(type_of(type.id)).text);
        append_quoted(out, text);
    }
    arena_destroy(&scratch);
}
