/* time_pattern.h: formats of dates and times, compiled to a list of items. C's "%Y-%m-%d" and
 * SQL's "YYYY-MM-DD" compile to the same items, so one writer and one reader serve both. */
#pragma once
#include "common/list.h"
#include "common/types/duration.h"
#include "common/types/time_zone.h"

typedef enum { SYNTAX_PERCENT, SYNTAX_SQL } PatternSyntax;

typedef enum {
    ITEM_LITERAL,
    /* Numbers that an interval has too. */
    ITEM_YEAR,
    ITEM_MONTH,
    ITEM_DAY,
    ITEM_HOUR,
    ITEM_HOUR_OF_12,
    ITEM_MINUTE,
    ITEM_SECOND,
    ITEM_SECOND_OF_DAY,
    ITEM_FRACTION,
    /* Numbers of the calendar. */
    ITEM_DAY_OF_YEAR,
    ITEM_JULIAN_DAY,
    ITEM_ISO_YEAR,
    ITEM_ISO_WEEK,
    ITEM_ISO_WEEKDAY,
    ITEM_CENTURY,
    ITEM_QUARTER,
    ITEM_WEEK_OF_YEAR,
    ITEM_WEEK_OF_MONTH,
    ITEM_SUNDAY_WEEK,
    ITEM_MONDAY_WEEK,
    ITEM_WEEKDAY_FROM_0,
    ITEM_WEEKDAY_FROM_1,
    /* Words. */
    ITEM_MERIDIEM,
    ITEM_MONTH_NAME,
    ITEM_DAY_NAME,
    ITEM_ROMAN_MONTH,
    ITEM_ERA,
    /* The zone. */
    ITEM_OFFSET,
    ITEM_OFFSET_HOUR,
    ITEM_OFFSET_MINUTE,
    ITEM_ZONE_ABBREVIATION,
    ITEM_ZONE_NAME
} PatternItemKind;

typedef enum { LETTERS_CAPITALISED, LETTERS_UPPER, LETTERS_LOWER } LetterCase;

enum { ITEM_MAX_BYTES = 48 };

typedef struct PatternItem {
    PatternItemKind kind;
    uint8_t width;      /* digits or letters */
    uint8_t year_pivot; /* a year of two digits below this is after 1999 */
    bool is_unpadded, is_ordinal;
    LetterCase letters;
    char literal;
} PatternItem;

typedef struct TimePattern {
    PatternSyntax syntax;
    LIST(PatternItem) items;
    size_t max_bytes; /* that it writes */
    bool has_time, has_zone, needs_calendar, is_readable;
    /* It has only literals, and years to seconds in all their digits, which take this many bytes.
     */
    bool is_plain;
    size_t plain_bytes;
} TimePattern;

MUST_CHECK Status time_pattern_compile(Arena *arena, PatternSyntax syntax, Text format,
                                       TimePattern *out, Error *err);

/* Each appends to a text that has room for `max_bytes`. */
void time_pattern_write(const TimePattern *pattern, int64_t instant, ZoneId zone, Text *out);
/* The pattern must not need the calendar. */
void time_pattern_write_duration(const TimePattern *pattern, Duration duration, Text *out);

/* The pattern must be readable. A time with a zone is converted to UTC. */
bool time_pattern_read(const TimePattern *pattern, Text text, int64_t *out);

static inline bool pattern_item_is_number(const PatternItem *item)
{
    return item->kind != ITEM_LITERAL && item->kind < ITEM_MERIDIEM;
}
