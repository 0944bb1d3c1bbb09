/* Reads times by a compiled pattern. SQL's patterns are lenient, as in Oracle and PostgreSQL: any
 * punctuation matches any, and the text may stop before the time of day. */
#include "common/patterns/time_pattern.h"
#include "common/types/scanner.h"
#include "common/types/type.h"

typedef struct Reading {
    Text rest;
    bool is_lenient, is_behind;
    uint32_t seen; /* a bit for each kind of item */
    int32_t numbers[ITEM_OFFSET_MINUTE + 1];
    int64_t offset;
    ZoneId zone;
} Reading;

static bool has(const Reading *reading, PatternItemKind kind)
{
    return (reading->seen >> kind & 1) != 0;
}

static bool store(Reading *reading, PatternItemKind kind, int32_t number)
{
    const bool agrees = !has(reading, kind) || reading->numbers[kind] == number;
    reading->seen |= UINT32_C(1) << kind;
    reading->numbers[kind] = number;
    return agrees;
}

static bool is_punctuation(char byte)
{
    return !scan_is_digit(byte) && !scan_is_letter(byte);
}

/* A run of blanks reads as one, and a sign is left for an offset that follows. */
static bool read_literal(Reading *reading, char literal, const PatternItem *next)
{
    Text *rest = &reading->rest;
    const bool keeps_sign = next != NULL && next->kind >= ITEM_OFFSET;
    if (scan_is_space(literal) && next != NULL && next->kind == ITEM_LITERAL &&
        scan_is_space(next->literal))
        return true;
    if (scan_is_space(literal) && (rest->length == 0 || scan_is_space(rest->bytes[0]))) {
        scan_spaces(rest);
        return true;
    }
    if (scan_byte(rest, literal))
        return true;
    if (!reading->is_lenient || !is_punctuation(literal))
        return false;
    if (!keeps_sign && rest->length > 0 && is_punctuation(rest->bytes[0]))
        *rest = text_after(*rest, 1);
    return true;
}

/* The whole name if it is there, or else its first three letters. */
static int32_t scan_name(Text *text, const char *const *names, int32_t count)
{
    const int32_t index =
        text->length < 3 ? -1 : calendar_find_name(names, count, (Text){text->bytes, 3});
    if (index >= 0 && !scan_prefix(text, names[index]))
        *text = text_after(*text, 3);
    return index;
}

static bool read_month_name(Reading *reading)
{
    const int32_t month = scan_name(&reading->rest, calendar_month_names, 12) + 1;
    return month > 0 && store(reading, ITEM_MONTH, month);
}

static size_t most_digits(const Reading *reading, const PatternItem *item, bool abuts_number)
{
    enum { YEAR_DIGITS = 4, SECOND_OF_DAY_DIGITS = 5, FRACTION_DIGITS = 9 };
    if (item->kind == ITEM_SECOND_OF_DAY)
        return SECOND_OF_DAY_DIGITS;
    if (abuts_number || !reading->is_lenient)
        return item->width;
    if (item->kind == ITEM_FRACTION)
        return FRACTION_DIGITS;
    return item->year_pivot != 0 ? YEAR_DIGITS : item->width;
}

static bool read_number(Reading *reading, const PatternItem *item, bool abuts_number)
{
    Text digits = {reading->rest.bytes,
                   MIN(reading->rest.length, most_digits(reading, item, abuts_number))};
    uint64_t number = 0;
    const size_t count = scan_digits(&digits, &number).length;
    if (count == 0)
        return item->kind == ITEM_MONTH && reading->is_lenient && read_month_name(reading);
    reading->rest = text_after(reading->rest, count);
    if (item->kind == ITEM_FRACTION)
        number = (number * (uint64_t)power_of_ten(9 - (unsigned)count) + 500) / 1000;
    else if (item->year_pivot != 0 && count <= 2)
        number += number < item->year_pivot ? 2000 : 1900;
    else if (item->year_pivot != 0 && count == 3)
        number += number < 520 ? 2000 : 1000;
    if (item->is_ordinal)
        (void)scan_letters(&reading->rest);
    return store(reading, item->kind, (int32_t)number);
}

static bool read_offset(Reading *reading, PatternItemKind kind)
{
    Text *rest = &reading->rest;
    if (kind != ITEM_OFFSET) {
        if (kind == ITEM_OFFSET_HOUR)
            reading->is_behind = scan_sign(rest);
        return read_number(reading, &(PatternItem){kind, .width = 2}, true);
    }
    if (scan_prefix(rest, "Z"))
        return true;
    size_t length = MIN(rest->length, 1);
    while (length < rest->length &&
           (scan_is_digit(rest->bytes[length]) || rest->bytes[length] == ':'))
        length++;
    const Text offset = {rest->bytes, length};
    *rest = text_after(*rest, length);
    return time_zone_parse_offset(offset, &reading->offset);
}

static bool read_zone_name(Reading *reading)
{
    Text name = {reading->rest.bytes, 0};
    while (name.length < reading->rest.length && !scan_is_space(name.bytes[name.length]))
        name.length++;
    reading->rest = text_after(reading->rest, name.length);
    Error unknown;
    return time_zone_find(name, &reading->zone, &unknown) == STATUS_OK;
}

static bool read_word(Reading *reading, const PatternItem *item)
{
    Text *rest = &reading->rest;
    switch (item->kind) {
    case ITEM_MERIDIEM:
        if (scan_prefix(rest, "PM") || scan_prefix(rest, "P.M."))
            return store(reading, ITEM_MERIDIEM, 12);
        return (scan_prefix(rest, "AM") || scan_prefix(rest, "A.M.")) &&
               store(reading, ITEM_MERIDIEM, 0);
    case ITEM_MONTH_NAME:
        return read_month_name(reading);
    case ITEM_DAY_NAME:
        return scan_name(rest, calendar_day_names, 7) >= 0;
    case ITEM_ERA:
        return scan_prefix(rest, "AD");
    case ITEM_ZONE_ABBREVIATION:
    case ITEM_ZONE_NAME:
        return read_zone_name(reading);
    default:
        return read_offset(reading, item->kind);
    }
}

static bool read_items(Reading *reading, const TimePattern *pattern)
{
    const PatternItem *end = pattern->items.items + pattern->items.count;
    FOR_EACH (item, &pattern->items) {
        const PatternItem *next = item + 1 < end ? item + 1 : NULL;
        if (item->kind == ITEM_LITERAL) {
            if (!read_literal(reading, item->literal, next))
                return false;
            continue;
        }
        if (reading->is_lenient) {
            scan_spaces(&reading->rest);
            if (reading->rest.length == 0 && reading->seen != 0 && item->kind >= ITEM_HOUR &&
                item->kind != ITEM_MONTH_NAME)
                continue;
        }
        if (!(pattern_item_is_number(item)
                  ? read_number(reading, item, next != NULL && pattern_item_is_number(next))
                  : read_word(reading, item)))
            return false;
    }
    return reading->rest.length == 0;
}

static int32_t number_or(const Reading *reading, PatternItemKind kind, int32_t absent)
{
    return has(reading, kind) ? reading->numbers[kind] : absent;
}

static bool find_day(const Reading *reading, int32_t *out)
{
    enum { FIRST_YEAR_OF_C = 1900 };
    const int32_t year =
        number_or(reading, ITEM_YEAR, reading->is_lenient ? YEAR_MIN : FIRST_YEAR_OF_C);
    const CivilDate date = {number_or(reading, ITEM_ISO_YEAR, year),
                            number_or(reading, ITEM_MONTH, 1), number_or(reading, ITEM_DAY, 1)};
    if (!calendar_is_valid(date))
        return false;
    *out = calendar_days(date);
    if (has(reading, ITEM_JULIAN_DAY))
        *out = reading->numbers[ITEM_JULIAN_DAY] - JULIAN_DAY_OF_1970;
    if (has(reading, ITEM_DAY_OF_YEAR)) {
        *out = calendar_days((CivilDate){date.year, 1, 1}) + reading->numbers[ITEM_DAY_OF_YEAR] - 1;
        return calendar_date(*out).year == date.year;
    }
    if (!has(reading, ITEM_ISO_YEAR) && !has(reading, ITEM_ISO_WEEK))
        return true;
    const int32_t week = number_or(reading, ITEM_ISO_WEEK, 1);
    const int32_t weekday = number_or(reading, ITEM_ISO_WEEKDAY, 1);
    *out = calendar_first_week(date.year) + (week - 1) * 7 + weekday - 1;
    return week >= 1 && week <= 53 && weekday >= 1 && weekday <= 7 && !has(reading, ITEM_MONTH) &&
           !has(reading, ITEM_DAY);
}

static bool find_time(const Reading *reading, int64_t *out)
{
    const int32_t *numbers = reading->numbers;
    int32_t hour = number_or(reading, ITEM_HOUR_OF_12, numbers[ITEM_HOUR]);
    if (has(reading, ITEM_HOUR_OF_12) && (hour < 1 || hour > 12))
        return false;
    if (hour <= 12 && (has(reading, ITEM_HOUR_OF_12) || has(reading, ITEM_MERIDIEM)))
        hour = hour % 12 + numbers[ITEM_MERIDIEM];
    const int32_t seconds =
        number_or(reading, ITEM_SECOND_OF_DAY,
                  (hour * 60 + numbers[ITEM_MINUTE]) * 60 + numbers[ITEM_SECOND]);
    *out = seconds * MICROSECONDS_PER_SECOND + numbers[ITEM_FRACTION];
    return seconds < MICROSECONDS_PER_DAY / MICROSECONDS_PER_SECOND && numbers[ITEM_MINUTE] < 60 &&
           numbers[ITEM_SECOND] < 60;
}

static inline int32_t take_pair(const char **next, bool *fits)
{
    const char *digits = *next;
    *next += 2;
    *fits &= scan_is_digit(digits[0]) && scan_is_digit(digits[1]);
    return (digits[0] - '0') * 10 + digits[1] - '0';
}

/* For a text that is just what a plain pattern writes, with a whole date and no field twice. */
static bool read_plain(const TimePattern *pattern, const char *next, int64_t *out)
{
    enum { DATE_KINDS = 1 << ITEM_YEAR | 1 << ITEM_MONTH | 1 << ITEM_DAY };
    int32_t numbers[ITEM_SECOND + 1] = {0};
    uint32_t seen = 0;
    bool fits = true;
    FOR_EACH (item, &pattern->items) {
        if (item->kind == ITEM_LITERAL) {
            fits &= *next++ == item->literal;
            continue;
        }
        int32_t number = item->kind == ITEM_YEAR ? 100 * take_pair(&next, &fits) : 0;
        numbers[item->kind] = number + take_pair(&next, &fits);
        fits &= (seen >> item->kind & 1) == 0;
        seen |= UINT32_C(1) << item->kind;
    }
    const CivilDate date = {numbers[ITEM_YEAR], numbers[ITEM_MONTH], numbers[ITEM_DAY]};
    if (!fits || (seen & DATE_KINDS) != DATE_KINDS || !calendar_is_valid(date) ||
        numbers[ITEM_HOUR] >= 24 || numbers[ITEM_MINUTE] >= 60 || numbers[ITEM_SECOND] >= 60)
        return false;
    const int32_t seconds =
        (numbers[ITEM_HOUR] * 60 + numbers[ITEM_MINUTE]) * 60 + numbers[ITEM_SECOND];
    *out = calendar_days(date) * MICROSECONDS_PER_DAY + seconds * MICROSECONDS_PER_SECOND;
    return true;
}

bool time_pattern_read(const TimePattern *pattern, Text text, int64_t *out)
{
    text = scan_trim(text);
    if (pattern->is_plain && text.length == pattern->plain_bytes &&
        read_plain(pattern, text.bytes, out))
        return true;
    Reading reading = {.rest = text, .is_lenient = pattern->syntax == SYNTAX_SQL};
    int32_t day;
    if (!read_items(&reading, pattern) || !find_day(&reading, &day) || !find_time(&reading, out))
        return false;
    *out += day * MICROSECONDS_PER_DAY;
    if (pattern->has_zone) {
        const int64_t minutes =
            reading.numbers[ITEM_OFFSET_HOUR] * 60 + reading.numbers[ITEM_OFFSET_MINUTE];
        *out = time_zone_to_instant(reading.zone, *out) - reading.offset -
               (reading.is_behind ? -minutes : minutes) * MICROSECONDS_PER_MINUTE;
    }
    return calendar_holds(*out);
}
