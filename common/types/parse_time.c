#include "common/types/calendar.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"

static ALWAYS_INLINE bool scan_field(Text *text, size_t min_digits, size_t max_digits, int32_t *out)
{
    uint64_t number = 0;
    const size_t length = scan_digits(text, &number).length;
    *out = (int32_t)number;
    return length >= min_digits && length <= max_digits;
}

static void scan_separators(Text *text)
{
    while (scan_byte(text, '-') || scan_byte(text, '/') || scan_byte(text, ',') ||
           scan_byte(text, ' '))
        continue;
}

static bool scan_month_name(Text *text, int32_t *month)
{
    scan_separators(text);
    *month = calendar_find_name(calendar_month_names, 12, scan_letters(text)) + 1;
    scan_separators(text);
    return *month > 0;
}

/* 01-APR-2011, 1-Apr-11, 1 April 2011 or April 1, 2011. */
static NEVER_INLINE bool scan_named_date(Text *text, int32_t *days)
{
    CivilDate date;
    const bool is_day_first = text->length > 0 && scan_is_digit(text->bytes[0]);
    if (is_day_first ? !scan_field(text, 1, 2, &date.day) || !scan_month_name(text, &date.month)
                     : !scan_month_name(text, &date.month) || !scan_field(text, 1, 2, &date.day))
        return false;
    scan_separators(text);
    const size_t length = text->length;
    if (!scan_field(text, 2, 4, &date.year))
        return false;
    if (length - text->length == 2)
        date.year = calendar_full_year(date.year);
    *days = calendar_days(date);
    return calendar_is_valid(date);
}

/* ISO 8601's basic form, 20110401. */
static bool scan_compact_date(Text *text, int32_t *days)
{
    Text rest = *text;
    int32_t number;
    if (!scan_field(&rest, 8, 8, &number))
        return false;
    const CivilDate date = {
        .year = number / 10000, .month = number / 100 % 100, .day = number % 100};
    if (!calendar_is_valid(date))
        return false;
    *text = rest;
    *days = calendar_days(date);
    return true;
}

static bool scan_date(Text *text, int32_t *days)
{
    CivilDate date;
    const Text whole = *text;
    if (!scan_field(text, 4, 4, &date.year)) {
        *text = whole;
        return scan_compact_date(text, days) || scan_named_date(text, days);
    }
    const char separator = text->length > 0 && text->bytes[0] == '/' ? '/' : '-';
    if (!scan_byte(text, separator) || !scan_field(text, 1, 2, &date.month) ||
        !scan_byte(text, separator) || !scan_field(text, 1, 2, &date.day) ||
        !calendar_is_valid(date))
        return false;
    *days = calendar_days(date);
    return true;
}

/* The digits after a point, as microseconds, rounded. */
static bool scan_fraction(Text *text, int64_t *microseconds)
{
    uint64_t unused = 0;
    const Text digits = scan_digits(text, &unused);
    int64_t tenths = 0;
    for (size_t index = 0; index < 7; index++)
        tenths = tenths * 10 + (index < digits.length ? digits.bytes[index] - '0' : 0);
    *microseconds = (tenths + 5) / 10;
    return digits.length > 0;
}

/* Consumes any AM or PM, and brings the hour to the clock of 24. */
static bool scan_meridiem(Text *text, int32_t *hour)
{
    Text rest = *text;
    scan_spaces(&rest);
    const Text word = scan_letters(&rest);
    const bool is_afternoon = scan_is_word(word, "pm");
    if (!is_afternoon && !scan_is_word(word, "am"))
        return true;
    *text = rest;
    const bool is_valid = *hour <= 12;
    *hour = *hour % 12 + 12 * is_afternoon;
    return is_valid;
}

static bool scan_time(Text *text, int64_t *microseconds)
{
    int32_t hour, minute, second = 0;
    int64_t fraction = 0;
    scan_spaces(text);
    if (!scan_field(text, 1, 2, &hour))
        return false;
    /* Oracle writes 10.30.00. */
    const char separator =
        text->length > 3 && text->bytes[0] == '.' && text->bytes[3] == '.' ? '.' : ':';
    if (!scan_byte(text, separator) || !scan_field(text, 2, 2, &minute))
        return false;
    if (scan_byte(text, separator) && (!scan_field(text, 2, 2, &second) ||
                                       (scan_byte(text, '.') && !scan_fraction(text, &fraction))))
        return false;
    if (text->length > 0 && !scan_meridiem(text, &hour))
        return false;
    *microseconds = hour * MICROSECONDS_PER_HOUR + minute * MICROSECONDS_PER_MINUTE +
                    second * MICROSECONDS_PER_SECOND + fraction;
    return hour < 24 && minute < 60 && second < 60;
}

/* Brings a time to UTC from the zone that the text gives, or else from `zone`. */
static bool apply_zone(Text text, ZoneId zone, int64_t *time)
{
    scan_spaces(&text);
    int64_t offset = 0;
    Error unknown;
    if (text.length > 0 && !scan_is_letter(text.bytes[0])) {
        if (scan_is_digit(text.bytes[0]) || !time_zone_parse_offset(text, &offset))
            return false;
        *time -= offset;
    } else if (!scan_is_word(text, "z")) {
        if (text.length > 0 && time_zone_find(text, &zone, &unknown) != STATUS_OK)
            return false;
        if (zone != ZONE_UTC)
            *time = time_zone_to_instant(zone, *time);
    }
    return true;
}

/* Consumes a date and any time after it. */
static bool scan_timestamp(Text *text, int64_t *microseconds)
{
    int32_t days;
    int64_t time = 0;
    if (!scan_date(text, &days) ||
        (text->length > 0 &&
         !((scan_byte(text, ' ') || scan_byte(text, 'T')) && scan_time(text, &time))))
        return false;
    *microseconds = days * MICROSECONDS_PER_DAY + time;
    return true;
}

bool parse_instant(Text text, ZoneId zone, int64_t *microseconds)
{
    text = scan_trim(text);
    return scan_timestamp(&text, microseconds) && apply_zone(text, zone, microseconds) &&
           calendar_holds(*microseconds);
}

bool parse_timestamp(Text text, int64_t *microseconds)
{
    return parse_instant(text, ZONE_UTC, microseconds);
}

bool parse_time(Text text, int64_t *microseconds)
{
    text = scan_trim(text);
    *microseconds = MICROSECONDS_PER_DAY;
    if (scan_is_word(text, "24:00:00") || scan_is_word(text, "24:00"))
        return true;
    Text rest = text;
    if (!scan_time(&rest, microseconds)) {
        rest = text;
        if (!scan_timestamp(&rest, microseconds))
            return false;
        *microseconds = calendar_time_of(*microseconds);
    }
    /* A zone, which JDBC sends, is checked but does not move a time of day. */
    return apply_zone(rest, ZONE_UTC, &(int64_t){0});
}

/* Exactly YYYY-MM-DD, without a branch per digit. */
static bool parse_plain_date(Text text, int32_t *days)
{
    if (text.length != 10 || text.bytes[4] != '-' || text.bytes[7] != '-')
        return false;
    uint32_t year;
    uint16_t month, day;
    memcpy(&year, text.bytes, sizeof year);
    memcpy(&month, text.bytes + 5, sizeof month);
    memcpy(&day, text.bytes + 8, sizeof day);
    const uint64_t digits =
        (year | (uint64_t)month << 32 | (uint64_t)day << 48) ^ 0x3030303030303030U;
    if (((digits | (digits + 0x0606060606060606U)) & 0xf0f0f0f0f0f0f0f0U) != 0)
        return false;
    const uint64_t pairs = digits * 10 + (digits >> 8); /* in every other byte, little-endian */
    const CivilDate date = {(uint8_t)pairs * 100 + (uint8_t)(pairs >> 16), (uint8_t)(pairs >> 32),
                            (uint8_t)(pairs >> 48)};
    if (!calendar_is_valid(date))
        return false;
    *days = calendar_days(date);
    return true;
}

bool parse_date(Text text, int32_t *days)
{
    if (LIKELY(parse_plain_date(text, days)))
        return true;
    int64_t timestamp;
    if (!parse_timestamp(text, &timestamp) || calendar_time_of(timestamp) != 0)
        return false;
    *days = calendar_day_of(timestamp);
    return true;
}
