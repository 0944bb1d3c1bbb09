#include "common/types/time_zone.h"

#include "common/file.h"
#include "common/types/calendar.h"
#include "common/types/scanner.h"
#include "common/types/zone_file.h"

#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#define ZONE_DIRECTORY "/usr/share/zoneinfo"

/* Times from 1834 to 2582 are cut into buckets of 194 days, each of which knows its first period.
 */
#define FIRST_BUCKET_SECOND (-(INT64_C(1) << 32))
enum { BUCKET_BITS = 24, BUCKET_COUNT = 1408, MAX_ZONES = 8192, MAX_NAME_BYTES = 64 };

typedef struct Zone {
    const char *name;
    ZonePeriodList periods;
    const uint16_t *buckets; /* absent if there is one period */
} Zone;

/* Zones are only ever added, under the lock, and are complete before `zone_count` takes them in. */
static Zone zones[MAX_ZONES] = {{"UTC", {(ZonePeriod[]){{INT64_MIN, 0, "UTC"}}, 1, 1}, NULL}};
static atomic_size_t zone_count = 1;
static pthread_mutex_t zone_lock = PTHREAD_MUTEX_INITIALIZER;
static Arena zone_arena;

const char *time_zone_name(ZoneId zone)
{
    return zones[zone].name;
}

bool time_zone_is_fixed(ZoneId zone)
{
    return zones[zone].buckets == NULL;
}

static size_t advance(const ZonePeriodList *periods, size_t index, int64_t second)
{
    while (index + 1 < periods->count && periods->items[index + 1].start <= second)
        index++;
    return index;
}

static const ZonePeriod *period_at(const Zone *zone, int64_t instant)
{
    const int64_t cycle = DAYS_PER_400_YEARS * (MICROSECONDS_PER_DAY / MICROSECONDS_PER_SECOND);
    const int64_t end = FIRST_BUCKET_SECOND + ((int64_t)BUCKET_COUNT << BUCKET_BITS);
    if (zone->buckets == NULL)
        return zone->periods.items;
    int64_t second = instant / MICROSECONDS_PER_SECOND - (instant % MICROSECONDS_PER_SECOND < 0);
    if (UNLIKELY(second >= end))
        second -= ((second - end) / cycle + 1) * cycle;
    const size_t first = second < FIRST_BUCKET_SECOND
                             ? 0
                             : zone->buckets[(second - FIRST_BUCKET_SECOND) >> BUCKET_BITS];
    return &zone->periods.items[advance(&zone->periods, first, second)];
}

int64_t time_zone_offset(ZoneId zone, int64_t instant)
{
    return period_at(&zones[zone], instant)->offset_seconds * MICROSECONDS_PER_SECOND;
}

const char *time_zone_abbreviation(ZoneId zone, int64_t instant)
{
    return period_at(&zones[zone], instant)->abbreviation;
}

int64_t time_zone_to_instant(ZoneId zone, int64_t local)
{
    const int64_t before = time_zone_offset(zone, local - MICROSECONDS_PER_DAY);
    const int64_t after = time_zone_offset(zone, local + MICROSECONDS_PER_DAY);
    if (before == after || time_zone_offset(zone, local - after) == after)
        return local - after;
    return local - before;
}

bool time_zone_parse_offset(Text text, int64_t *microseconds)
{
    const bool is_behind = scan_sign(&text);
    uint64_t hour = 0, minute = 0, second = 0;
    const size_t length = scan_digits(&text, &hour).length;
    if (length == 4) {
        minute = hour % 100;
        hour /= 100;
    } else if (length == 0 || length > 2 ||
               (scan_byte(&text, ':') && scan_digits(&text, &minute).length != 2) ||
               (scan_byte(&text, ':') && scan_digits(&text, &second).length != 2)) {
        return false;
    }
    const int64_t distance = (int64_t)((hour * 60 + minute) * 60 + second);
    *microseconds = (is_behind ? -distance : distance) * MICROSECONDS_PER_SECOND;
    return text.length == 0 && hour < 24 && minute < 60 && second < 60;
}

/* Finding and loading. */

static bool find_fixed_offset(Text name, int64_t *microseconds)
{
    static const struct {
        const char *name;
        int64_t hours;
    } abbreviations[] = {{"z", 0},    {"gmt", 0},  {"edt", -4}, {"cst", -6},  {"cdt", -5},
                         {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"bst", 1},   {"cest", 2},
                         {"eest", 3}, {"jst", 9},  {"kst", 9},  {"aest", 10}, {"aedt", 11}};
    for (size_t index = 0; index < COUNT_OF(abbreviations); index++) {
        *microseconds = abbreviations[index].hours * MICROSECONDS_PER_HOUR;
        if (scan_is_word(name, abbreviations[index].name))
            return true;
    }
    const Text prefix = scan_letters(&name);
    const bool is_posix = scan_is_word(prefix, "utc") || scan_is_word(prefix, "gmt");
    if ((prefix.length > 0 && !is_posix) || !time_zone_parse_offset(name, microseconds))
        return false;
    *microseconds *= is_posix ? -1 : 1;
    return *microseconds % MICROSECONDS_PER_MINUTE == 0;
}

/* The path of the directory's entry that has that name in any case, or NULL. Since only listed
 * entries are followed, no name leads out of the directory. */
static const char *find_entry(Arena *arena, const char *directory, Text name)
{
    DIR *listing = opendir(directory);
    if (listing == NULL)
        return NULL;
    const char *path = NULL;
    for (const struct dirent *entry; path == NULL && (entry = readdir(listing)) != NULL;)
        if (entry->d_name[0] != '.' && scan_is_word(name, entry->d_name))
            path = arena_format(arena, "%s/%s", directory, entry->d_name);
    (void)closedir(listing);
    return path;
}

static const char *find_path(Arena *arena, Text name)
{
    const char *path = ZONE_DIRECTORY;
    do {
        const char *slash = memchr(name.bytes, '/', name.length);
        const size_t length = slash != NULL ? (size_t)(slash - name.bytes) : name.length;
        path = find_entry(arena, path, (Text){name.bytes, length});
        name = text_after(name, length);
    } while (path != NULL && scan_byte(&name, '/'));
    return path;
}

static const uint16_t *index_periods(const ZonePeriodList *periods)
{
    uint16_t *buckets = ARENA_ARRAY(&zone_arena, uint16_t, BUCKET_COUNT);
    size_t index = 0;
    for (int64_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        index = advance(periods, index, FIRST_BUCKET_SECOND + (bucket << BUCKET_BITS));
        buckets[bucket] = (uint16_t)MIN(index, UINT16_MAX);
    }
    return buckets;
}

static bool load_file(Arena *scratch, Text name, Zone *out)
{
    const char *path = find_path(scratch, name);
    Buffer file = {0};
    ZonePeriodList periods = {0};
    Error unreadable;
    const bool is_read = path != NULL && file_read_all(path, &file, &unreadable) == STATUS_OK &&
                         zone_file_read(scratch, (Text){file.bytes, file.length}, &periods);
    buffer_destroy(&file);
    if (!is_read)
        return false;
    periods.items = arena_copy(&zone_arena, periods.items, periods.count * sizeof(ZonePeriod));
    *out = (Zone){arena_format(&zone_arena, "%s", path + sizeof ZONE_DIRECTORY), periods,
                  periods.count > 1 ? index_periods(&periods) : NULL};
    return true;
}

static Zone make_fixed(Text name, int64_t microseconds)
{
    ZonePeriod *period = ARENA_NEW(&zone_arena, ZonePeriod);
    period->start = INT64_MIN;
    period->offset_seconds = (int32_t)(microseconds / MICROSECONDS_PER_SECOND);
    memcpy(period->abbreviation, name.bytes, MIN(name.length, ZONE_ABBREVIATION_BYTES - 1));
    return (Zone){arena_string(&zone_arena, name.bytes, name.length), {period, 1, 1}, NULL};
}

static bool find_loaded(Text name, ZoneId *out)
{
    const size_t count = atomic_load(&zone_count);
    for (*out = 0; *out < count; ++*out)
        if (scan_is_word(name, zones[*out].name))
            return true;
    return false;
}

/* Under the lock. */
static Status load_zone(Arena *scratch, Text name, ZoneId *out, Error *err)
{
    if (find_loaded(name, out))
        return STATUS_OK;
    if (*out == MAX_ZONES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "more than %d time zones have been used", MAX_ZONES);
    int64_t offset;
    if (find_fixed_offset(name, &offset)) {
        zones[*out] = make_fixed(name, offset);
    } else if (!load_file(scratch, name, &zones[*out])) {
        (void)error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "time zone \"%.*s\" is not known",
                        (int)MIN(name.length, MAX_NAME_BYTES), name.bytes);
        return error_hint(err, "Give a name from " ZONE_DIRECTORY ", such as Europe/Paris, or an "
                               "offset such as +05:30.");
    }
    atomic_fetch_add(&zone_count, 1);
    return STATUS_OK;
}

Status time_zone_find(Text name, ZoneId *out, Error *err)
{
    if (find_loaded(name, out))
        return STATUS_OK;
    Arena scratch = {0};
    pthread_mutex_lock(&zone_lock);
    const Status status = load_zone(&scratch, name, out, err);
    pthread_mutex_unlock(&zone_lock);
    arena_destroy(&scratch);
    return status;
}
