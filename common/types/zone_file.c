#include "common/types/zone_file.h"

#include "common/types/calendar.h"
#include "common/types/scanner.h"

enum { HEADER_BYTES = 44, COUNTS_OFFSET = 20, KIND_BYTES = 6, SECONDS_PER_DAY = 86400 };

/* The counts of a header, in its order. */
enum { UTC_FLAGS, STANDARD_FLAGS, LEAP_SECONDS, TRANSITIONS, KINDS, NAME_BYTES, COUNT_COUNT };

typedef struct Block {
    size_t counts[COUNT_COUNT];
    const char *times, *kind_indexes, *kinds, *names;
} Block;

static uint64_t load_big_endian(const char *bytes, size_t width)
{
    uint64_t number = 0;
    for (size_t index = 0; index < width; index++)
        number = number << 8 | (uint8_t)bytes[index];
    return number;
}

/* Consumes a header and its data. */
static bool scan_block(Text *bytes, size_t time_bytes, Block *out)
{
    if (bytes->length < HEADER_BYTES || !text_starts_with(*bytes, text_of("TZif")))
        return false;
    size_t *counts = out->counts;
    for (size_t index = 0; index < COUNT_COUNT; index++)
        counts[index] = load_big_endian(bytes->bytes + COUNTS_OFFSET + 4 * index, 4);
    const size_t length = HEADER_BYTES + counts[TRANSITIONS] * (time_bytes + 1) +
                          counts[KINDS] * KIND_BYTES + counts[NAME_BYTES] +
                          counts[LEAP_SECONDS] * (time_bytes + 4) + counts[STANDARD_FLAGS] +
                          counts[UTC_FLAGS];
    if (length > bytes->length)
        return false;
    out->times = bytes->bytes + HEADER_BYTES;
    out->kind_indexes = out->times + counts[TRANSITIONS] * time_bytes;
    out->kinds = out->kind_indexes + counts[TRANSITIONS];
    out->names = out->kinds + counts[KINDS] * KIND_BYTES;
    *bytes = text_after(*bytes, length);
    return true;
}

static void set_abbreviation(ZonePeriod *period, Text name)
{
    memcpy(period->abbreviation, name.bytes, MIN(name.length, ZONE_ABBREVIATION_BYTES - 1));
}

static bool add_period(Arena *arena, const Block *block, size_t kind, int64_t start,
                       ZonePeriodList *out)
{
    if (kind >= block->counts[KINDS])
        return false;
    const char *record = block->kinds + kind * KIND_BYTES;
    const size_t name = (uint8_t)record[KIND_BYTES - 1];
    if (name >= block->counts[NAME_BYTES])
        return false;
    ZonePeriod period = {.start = start, .offset_seconds = (int32_t)load_big_endian(record, 4)};
    set_abbreviation(&period, (Text){block->names + name, block->counts[NAME_BYTES] - name});
    LIST_APPEND(arena, out, period);
    return period.offset_seconds > -SECONDS_PER_DAY && period.offset_seconds < SECONDS_PER_DAY;
}

/* The rule for the future, such as "EST5EDT,M3.2.0,M11.1.0". */

/* A yearly change of clocks: on the week-th weekday of the month, the fifth being the last. */
typedef struct Change {
    int32_t month, week, weekday, seconds;
    ZonePeriod period; /* that it begins */
} Change;

static int32_t scan_number(Text *text)
{
    uint64_t number = 0;
    (void)scan_digits(text, &number);
    return (int32_t)(number % 1000);
}

static int32_t scan_seconds(Text *text)
{
    const bool is_negative = scan_sign(text);
    int32_t seconds = scan_number(text) * 3600;
    for (int32_t unit = 60; unit > 0 && scan_byte(text, ':'); unit /= 60)
        seconds += scan_number(text) * unit;
    return is_negative ? -seconds : seconds;
}

static void scan_abbreviation(Text *text, ZonePeriod *period)
{
    if (!scan_byte(text, '<')) {
        set_abbreviation(period, scan_letters(text));
        return;
    }
    Text name = {text->bytes, 0};
    for (; text->length > 0 && !scan_byte(text, '>'); name.length++)
        *text = text_after(*text, 1);
    set_abbreviation(period, name);
}

static bool scan_change(Text *text, Change *change)
{
    if (!scan_byte(text, ',') || !scan_byte(text, 'M'))
        return false;
    change->month = scan_number(text);
    change->week = scan_byte(text, '.') ? scan_number(text) : 0;
    change->weekday = scan_byte(text, '.') ? scan_number(text) : 0;
    change->seconds = scan_byte(text, '/') ? scan_seconds(text) : 2 * 3600;
    return change->month >= 1 && change->month <= 12 && change->week >= 1 && change->week <= 5;
}

static ZonePeriod period_in_year(const Change *change, const Change *other, int32_t year)
{
    const int32_t first = calendar_days((CivilDate){year, change->month, 1});
    int32_t day = (change->weekday + 6 - calendar_weekday(first)) % 7 + 7 * (change->week - 1);
    if (day >= calendar_days_in_month(year, change->month))
        day -= 7;
    ZonePeriod period = change->period;
    period.start =
        (int64_t)(first + day) * SECONDS_PER_DAY + change->seconds - other->period.offset_seconds;
    return period;
}

/* Without a yearly change, the last period simply goes on. */
static void add_future(Arena *arena, Text rule, ZonePeriodList *out)
{
    enum { FIRST_YEAR = 1970 };
    Change standard = {0}, summer = {0};
    (void)scan_byte(&rule, '\n');
    scan_abbreviation(&rule, &standard.period);
    standard.period.offset_seconds = -scan_seconds(&rule);
    scan_abbreviation(&rule, &summer.period);
    summer.period.offset_seconds = text_starts_with(rule, text_of(","))
                                       ? standard.period.offset_seconds + 3600
                                       : -scan_seconds(&rule);
    if (!scan_change(&rule, &summer) || !scan_change(&rule, &standard))
        return;
    const Change *changes[] = {&summer, &standard};
    const size_t first = standard.month < summer.month;
    for (int32_t year = FIRST_YEAR; year <= ZONE_LAST_YEAR; year++) {
        for (size_t turn = first; turn < first + 2; turn++) {
            const ZonePeriod period = period_in_year(changes[turn % 2], changes[~turn % 2], year);
            if (period.start > out->items[out->count - 1].start)
                LIST_APPEND(arena, out, period);
        }
    }
}

bool zone_file_read(Arena *arena, Text bytes, ZonePeriodList *out)
{
    Block block;
    /* The first block repeats the second in 32 bits. */
    if (!scan_block(&bytes, sizeof(int32_t), &block) ||
        !scan_block(&bytes, sizeof(int64_t), &block) ||
        !add_period(arena, &block, 0, INT64_MIN, out))
        return false;
    for (size_t index = 0; index < block.counts[TRANSITIONS]; index++) {
        const int64_t start = (int64_t)load_big_endian(block.times + 8 * index, 8);
        if (start <= out->items[out->count - 1].start ||
            !add_period(arena, &block, (uint8_t)block.kind_indexes[index], start, out))
            return false;
    }
    add_future(arena, bytes, out);
    return true;
}
