#include "partitioning/partitions/intervals.h"

#include "common/types/calendar.h"

enum { MONTHS_PER_YEAR = 12 };

static int64_t units_per_day(const PartitionScheme *scheme)
{
    return scheme->keys.items[0].type.id == TYPE_TIMESTAMP ? MICROSECONDS_PER_DAY : 1;
}

static int32_t day_of(const PartitionScheme *scheme, Int128 key)
{
    return units_per_day(scheme) == 1 ? (int32_t)key : calendar_day_of((int64_t)key);
}

/* The origin's day is one that every month has, so whole months are counted by comparing days. */
static int64_t months_since_origin(const PartitionScheme *scheme, Int128 key)
{
    const int64_t origin = (int64_t)scheme->interval.origin;
    const int32_t origin_day = day_of(scheme, origin);
    const int64_t origin_time = origin - origin_day * units_per_day(scheme);
    const CivilDate from = calendar_date(origin_day);
    const CivilDate to = calendar_date(day_of(scheme, key - origin_time));
    return (to.year - from.year) * MONTHS_PER_YEAR + to.month - from.month - (to.day < from.day);
}

UInt128 interval_of_key(const PartitionScheme *scheme, Int128 key)
{
    const PartitionInterval *interval = &scheme->interval;
    const UInt128 distance = interval->is_in_months ? (UInt128)months_since_origin(scheme, key)
                                                    : (UInt128)key - (UInt128)interval->origin;
    return distance / (UInt128)interval->width;
}

Value interval_start(const PartitionScheme *scheme, uint32_t interval)
{
    const Value none = {.is_null = true};
    const Int128 origin = scheme->interval.origin;
    Int128 distance, start;
    if (__builtin_mul_overflow(scheme->interval.width, interval, &distance))
        return none;
    const TypeId type = scheme->keys.items[0].type.id;
    if (scheme->interval.is_in_months) {
        int32_t day;
        if (distance > INT32_MAX ||
            !calendar_add_months(day_of(scheme, origin), (int64_t)distance, &day))
            return none;
        distance = (Int128)(day - day_of(scheme, origin)) * units_per_day(scheme);
    }
    const Int128 largest = type == TYPE_DATE        ? DATE_MAX
                           : type == TYPE_TIMESTAMP ? TIMESTAMP_MAX
                                                    : power_of_ten(DECIMAL_MAX_DIGITS) - 1;
    if (__builtin_add_overflow(origin, distance, &start) || start > largest)
        return none;
    return (Value){.exact = start};
}
