/* Writes times by a compiled pattern. Each writer returns the end of what it wrote. */
#include "common/patterns/time_pattern.h"
#include "common/types/decimal.h"

#include <stdlib.h>

/* For an interval, `date` holds its years, months and days. */
typedef struct Moment {
    CivilDate date;
    int32_t day;
    int64_t time, instant, offset;
    ZoneId zone;
} Moment;

static char *write_pair(char *out, uint32_t number)
{
    out[0] = (char)('0' + number / 10);
    out[1] = (char)('0' + number % 10);
    return out + 2;
}

static char *write_number(char *out, int64_t number, unsigned width)
{
    if (number < 0)
        *out++ = '-';
    uint64_t rest = (uint64_t)llabs(number);
    if (LIKELY(width == 2 && rest < 100))
        return write_pair(out, (uint32_t)rest);
    const unsigned count = width == 4 && rest < 10000 ? 4 : MAX(width, decimal_digits(rest));
    for (char *cursor = out + count; cursor > out; rest /= 10)
        *--cursor = (char)('0' + rest % 10);
    return out + count;
}

static char *write_word(char *out, const char *word, size_t limit, LetterCase letters)
{
    for (; *word != '\0' && limit > 0; word++, limit--) {
        const bool is_changed = letters != LETTERS_CAPITALISED && *word >= 'A';
        *out++ = (char)(!is_changed                ? *word
                        : letters == LETTERS_UPPER ? *word & ~0x20
                                                   : *word | 0x20);
    }
    return out;
}

/* Cut or filled to the item's width. */
static char *write_name(char *out, const PatternItem *item, const char *name)
{
    char *end = write_word(out, name, item->width > 0 ? item->width : SIZE_MAX, item->letters);
    while (!item->is_unpadded && end < out + item->width)
        *end++ = ' ';
    return end;
}

static const char *ordinal_suffix(int64_t number)
{
    static const char *const suffixes[] = {"th", "st", "nd", "rd"};
    number = llabs(number);
    return suffixes[number % 10 > 3 || number / 10 % 10 == 1 ? 0 : number % 10];
}

static int64_t last_digits(int64_t year, unsigned width)
{
    return width >= 4 ? year : year % (int64_t)power_of_ten(width);
}

static int64_t calendar_number(const PatternItem *item, const Moment *moment)
{
    const int32_t weekday = calendar_weekday(moment->day);
    switch (item->kind) {
    case ITEM_DAY_OF_YEAR:
        return calendar_day_of_year(moment->day);
    case ITEM_JULIAN_DAY:
        return moment->day + JULIAN_DAY_OF_1970;
    case ITEM_ISO_YEAR:
        return last_digits(calendar_week_year(moment->day), item->width);
    case ITEM_ISO_WEEK:
        return calendar_week(moment->day);
    case ITEM_ISO_WEEKDAY:
        return weekday + 1;
    case ITEM_CENTURY:
        return (moment->date.year + 99) / 100;
    case ITEM_QUARTER:
        return (moment->date.month + 2) / 3;
    case ITEM_WEEK_OF_YEAR:
        return (calendar_day_of_year(moment->day) + 6) / 7;
    case ITEM_WEEK_OF_MONTH:
        return (moment->date.day + 6) / 7;
    case ITEM_SUNDAY_WEEK:
        return (calendar_day_of_year(moment->day) + 6 - (weekday + 1) % 7) / 7;
    case ITEM_MONDAY_WEEK:
        return (calendar_day_of_year(moment->day) + 6 - weekday) / 7;
    default:
        return (weekday + 1) % 7 + (item->kind == ITEM_WEEKDAY_FROM_1);
    }
}

static int64_t number_of(const PatternItem *item, const Moment *moment)
{
    switch (item->kind) {
    case ITEM_YEAR:
        return last_digits(moment->date.year, item->width);
    case ITEM_MONTH:
        return moment->date.month;
    case ITEM_DAY:
        return moment->date.day;
    case ITEM_HOUR:
        return moment->time / MICROSECONDS_PER_HOUR;
    case ITEM_HOUR_OF_12: {
        const int64_t hour = moment->time / MICROSECONDS_PER_HOUR % 12;
        return hour == 0 ? 12 : hour;
    }
    case ITEM_MINUTE:
        return moment->time / MICROSECONDS_PER_MINUTE % 60;
    case ITEM_SECOND:
        return moment->time / MICROSECONDS_PER_SECOND % 60;
    case ITEM_SECOND_OF_DAY:
        return moment->time / MICROSECONDS_PER_SECOND;
    case ITEM_FRACTION:
        return moment->time % MICROSECONDS_PER_SECOND * 1000 /
               (int64_t)power_of_ten(9U - item->width);
    default:
        return calendar_number(item, moment);
    }
}

static char *write_offset(char *out, PatternItemKind kind, int64_t offset)
{
    const int64_t minutes = llabs(offset) / MICROSECONDS_PER_MINUTE;
    if (kind == ITEM_OFFSET_MINUTE)
        return write_number(out, minutes % 60, 2);
    *out = offset < 0 ? '-' : '+';
    out = write_number(out + 1, minutes / 60, 2);
    if (kind == ITEM_OFFSET_HOUR || minutes % 60 == 0)
        return out;
    *out = ':';
    return write_number(out + 1, minutes % 60, 2);
}

static char *write_other(char *out, const PatternItem *item, const Moment *moment)
{
    static const char *const numerals[] = {"I",   "II",   "III", "IV", "V",  "VI",
                                           "VII", "VIII", "IX",  "X",  "XI", "XII"};
    static const char *const meridiems[2][2] = {{"AM", "PM"}, {"A.M.", "P.M."}};
    switch (item->kind) {
    case ITEM_MERIDIEM:
        return write_name(
            out, item, meridiems[item->width > 2][moment->time / MICROSECONDS_PER_HOUR % 24 >= 12]);
    case ITEM_MONTH_NAME:
        return write_name(out, item, calendar_month_names[moment->date.month - 1]);
    case ITEM_DAY_NAME:
        return write_name(out, item, calendar_day_names[calendar_weekday(moment->day)]);
    case ITEM_ROMAN_MONTH:
        return write_name(out, item, numerals[moment->date.month - 1]);
    case ITEM_ERA:
        return write_name(out, item, "AD");
    case ITEM_ZONE_NAME:
        return write_word(out, time_zone_name(moment->zone), ITEM_MAX_BYTES, LETTERS_CAPITALISED);
    case ITEM_ZONE_ABBREVIATION:
        return write_name(out, item, time_zone_abbreviation(moment->zone, moment->instant));
    default:
        return write_offset(out, item->kind, moment->offset);
    }
}

static void write_moment(const TimePattern *pattern, const Moment *moment, Text *text)
{
    char *out = (char *)text->bytes + text->length;
    FOR_EACH (item, &pattern->items) {
        if (item->kind == ITEM_LITERAL) {
            *out++ = item->literal;
        } else if (pattern_item_is_number(item)) {
            const int64_t number = number_of(item, moment);
            out = write_number(out, number,
                               item->is_unpadded && item->kind != ITEM_FRACTION ? 1 : item->width);
            if (item->is_ordinal)
                out = write_word(out, ordinal_suffix(number), 2, item->letters);
        } else {
            out = write_other(out, item, moment);
        }
    }
    text->length = (size_t)(out - text->bytes);
}

static void write_plain(const TimePattern *pattern, CivilDate date, int64_t time, Text *text)
{
    const uint32_t seconds = (uint32_t)((uint64_t)time / MICROSECONDS_PER_SECOND);
    const uint32_t pairs[] = {
        [ITEM_YEAR] = (uint32_t)date.year % 100, [ITEM_MONTH] = (uint32_t)date.month,
        [ITEM_DAY] = (uint32_t)date.day,         [ITEM_HOUR] = seconds / 3600,
        [ITEM_MINUTE] = seconds / 60 % 60,       [ITEM_SECOND] = seconds % 60};
    char *out = (char *)text->bytes + text->length;
    FOR_EACH (item, &pattern->items) {
        const PatternItemKind kind = item->kind;
        if (kind == ITEM_YEAR)
            out = write_pair(out, (uint32_t)date.year / 100);
        if (kind == ITEM_LITERAL)
            *out++ = item->literal;
        else
            out = write_pair(out, pairs[kind]);
    }
    text->length += pattern->plain_bytes;
}

void time_pattern_write(const TimePattern *pattern, int64_t instant, ZoneId zone, Text *out)
{
    const int64_t offset = zone == ZONE_UTC ? 0 : time_zone_offset(zone, instant);
    const int64_t local = calendar_clamp(instant + offset);
    const int32_t day = calendar_day_of(local);
    if (pattern->is_plain) {
        write_plain(pattern, calendar_date(day), calendar_time_of(local), out);
        return;
    }
    write_moment(pattern,
                 &(Moment){calendar_date(day), day, calendar_time_of(local), instant, offset, zone},
                 out);
}

void time_pattern_write_duration(const TimePattern *pattern, Duration duration, Text *out)
{
    const CivilDate parts = {(int32_t)duration.months / 12, (int32_t)duration.months % 12,
                             (int32_t)duration.days};
    write_moment(pattern, &(Moment){parts, .time = duration.microseconds}, out);
}
