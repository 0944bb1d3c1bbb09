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

static bool scan_date(Text *text, int32_t *days)
{
    CivilDate date;
    if (!scan_field(text, 4, 4, &date.year))
        return false;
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

static bool scan_time(Text *text, int64_t *microseconds)
{
    int32_t hour, minute, second = 0;
    int64_t fraction = 0;
    if (!scan_field(text, 1, 2, &hour) || !scan_byte(text, ':') || !scan_field(text, 2, 2, &minute))
        return false;
    if (scan_byte(text, ':') && (!scan_field(text, 2, 2, &second) ||
                                 (scan_byte(text, '.') && !scan_fraction(text, &fraction))))
        return false;
    *microseconds = hour * MICROSECONDS_PER_HOUR + minute * MICROSECONDS_PER_MINUTE +
                    second * MICROSECONDS_PER_SECOND + fraction;
    return hour < 24 && minute < 60 && second < 60;
}

/* How far the zone is ahead of UTC. */
static bool parse_zone(Text text, int64_t *microseconds)
{
    *microseconds = 0;
    if (text.length == 0 || scan_is_word(text, "z") || scan_is_word(text, "utc"))
        return true;
    const bool is_behind = scan_byte(&text, '-');
    if (!is_behind && !scan_byte(&text, '+'))
        return false;
    int32_t hour, minute = 0;
    const bool is_compact = text.length == 4 && scan_is_digit(text.bytes[2]);
    if (!scan_field(&text, is_compact ? 4 : 2, is_compact ? 4 : 2, &hour))
        return false;
    if (is_compact) {
        minute = hour % 100;
        hour /= 100;
    } else if (scan_byte(&text, ':') && !scan_field(&text, 2, 2, &minute)) {
        return false;
    }
    const int64_t distance = hour * MICROSECONDS_PER_HOUR + minute * MICROSECONDS_PER_MINUTE;
    *microseconds = is_behind ? -distance : distance;
    return text.length == 0 && hour < 24 && minute < 60;
}

bool parse_timestamp(Text text, int64_t *microseconds)
{
    text = scan_trim(text);
    int32_t days;
    int64_t time = 0, zone = 0;
    if (!scan_date(&text, &days))
        return false;
    if (text.length > 0 && !((scan_byte(&text, ' ') || scan_byte(&text, 'T')) &&
                             scan_time(&text, &time) && parse_zone(scan_trim(text), &zone)))
        return false;
    *microseconds = days * MICROSECONDS_PER_DAY + time - zone;
    return *microseconds >= TIMESTAMP_MIN && *microseconds <= TIMESTAMP_MAX;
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
