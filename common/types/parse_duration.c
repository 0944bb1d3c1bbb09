/* Text to INTERVAL. Amounts are read exactly, in billionths. */
#include "common/types/duration.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"

enum { AMOUNT_DIGITS = 28, AMOUNT_SCALE = 9, ONE = 1000000000 };

typedef struct Reading {
    Text rest;
    TimeField first, last; /* the units written after the literal */
    Int128 months, days, microseconds;
} Reading;

static Int128 round_amount(Int128 amount)
{
    return (amount + (amount < 0 ? -ONE : ONE) / 2) / ONE;
}

/* A fraction passes down to the next part, except that one of a year is rounded to months. */
static bool add_amount(Reading *reading, Int128 amount, TimeField unit)
{
    const Duration size = duration_of_unit(unit);
    const Int128 months = amount * size.months;
    const Int128 spare_months = unit == FIELD_MONTH || unit == FIELD_QUARTER ? months % ONE : 0;
    const Int128 days = amount * size.days + spare_months * DAYS_PER_MONTH;
    reading->months += round_amount(months - spare_months);
    reading->days += days / ONE;
    reading->microseconds +=
        round_amount(amount * size.microseconds + days % ONE * MICROSECONDS_PER_DAY);
    return duration_holds(reading->months, reading->days, reading->microseconds);
}

static bool scan_amount(Text *text, Int128 *out)
{
    size_t length = 0;
    while (length < text->length &&
           (scan_is_digit(text->bytes[length]) || text->bytes[length] == '.'))
        length++;
    const Text digits = {text->bytes, length};
    *text = text_after(*text, length);
    return parse_decimal(digits, AMOUNT_DIGITS, AMOUNT_SCALE, out);
}

/* What follows the first colon of H:M, H:M:S or M:S. */
static bool read_clock(Reading *reading, int sign, Int128 first)
{
    Int128 second, third = 0;
    if (first % ONE != 0 || !scan_amount(&reading->rest, &second))
        return false;
    const bool has_third = scan_byte(&reading->rest, ':');
    if ((has_third && !scan_amount(&reading->rest, &third)) || MAX(second, third) / ONE >= 60)
        return false;
    const bool lacks_hours = !has_third && (reading->first == FIELD_MINUTE || second % ONE != 0);
    const TimeField unit = lacks_hours ? FIELD_MINUTE : FIELD_HOUR;
    return add_amount(reading, sign * first, unit) &&
           add_amount(reading, sign * second, unit + 1) &&
           add_amount(reading, sign * third, FIELD_SECOND);
}

static bool read_years_and_months(Reading *reading, int sign, Int128 years)
{
    Int128 months;
    return scan_amount(&reading->rest, &months) && months / ONE < 12 &&
           add_amount(reading, sign * years, FIELD_YEAR) &&
           add_amount(reading, sign * months, FIELD_MONTH);
}

/* The unit of a number that has none written after it. */
static TimeField implied_unit(const Reading *reading)
{
    if (reading->rest.length == 0)
        return reading->last != FIELD_NONE ? reading->last : FIELD_SECOND;
    const bool precedes_time = memchr(reading->rest.bytes, ':', MIN(reading->rest.length, 12)) ||
                               (reading->first == FIELD_DAY && reading->last == FIELD_HOUR);
    return precedes_time ? FIELD_DAY : FIELD_NONE;
}

static bool read_term(Reading *reading)
{
    const int sign = scan_sign(&reading->rest) ? -1 : 1;
    Int128 amount;
    if (!scan_amount(&reading->rest, &amount))
        return false;
    if (scan_byte(&reading->rest, ':'))
        return read_clock(reading, sign, amount);
    if (scan_byte(&reading->rest, '-'))
        return read_years_and_months(reading, sign, amount);
    scan_spaces(&reading->rest);
    const Text word = scan_letters(&reading->rest);
    if (word.length > 0 && reading->first != FIELD_NONE)
        return false;
    const TimeField unit = word.length > 0 ? time_field_find(word) : implied_unit(reading);
    return time_field_is_unit(unit) && add_amount(reading, sign * amount, unit);
}

static bool read_terms(Reading *reading, bool *is_negated)
{
    (void)scan_byte(&reading->rest, '@');
    scan_spaces(&reading->rest);
    do {
        if (!read_term(reading))
            return false;
        (void)scan_byte(&reading->rest, ',');
        scan_spaces(&reading->rest);
    } while (reading->rest.length > 0 && !scan_is_word(reading->rest, "ago"));
    *is_negated ^= reading->rest.length > 0;
    return true;
}

/* What follows the P. */
static bool read_iso(Reading *reading)
{
    bool is_time = false;
    do {
        is_time |= scan_byte(&reading->rest, 'T');
        const int sign = scan_sign(&reading->rest) ? -1 : 1;
        Int128 amount;
        if (!scan_amount(&reading->rest, &amount) || reading->rest.length == 0)
            return false;
        TimeField unit = time_field_find((Text){reading->rest.bytes, 1});
        reading->rest = text_after(reading->rest, 1);
        if (unit == FIELD_MINUTE && !is_time)
            unit = FIELD_MONTH;
        if (!time_field_is_unit(unit) || is_time != (unit >= FIELD_HOUR) ||
            !add_amount(reading, sign * amount, unit))
            return false;
    } while (reading->rest.length > 0);
    return true;
}

bool duration_parse(Text text, TimeField first, TimeField last, Int128 *out)
{
    Reading reading = {.rest = scan_trim(text), .first = first, .last = last};
    /* In the standard's form and in ISO's, a leading sign is that of the whole. */
    bool is_negated = (first != FIELD_NONE || text_starts_with(reading.rest, text_of("-P"))) &&
                      scan_byte(&reading.rest, '-');
    if (!(scan_byte(&reading.rest, 'P') ? read_iso(&reading) : read_terms(&reading, &is_negated)))
        return false;
    const Int128 sign = is_negated ? -1 : 1;
    return duration_make(sign * reading.months, sign * reading.days, sign * reading.microseconds,
                         out);
}
