/* duration.h: the values of INTERVAL.
 *
 * One is held as a single integer, so that it is stored, sorted and sent as any exact value is:
 *     span * 2^58 + months * 2^32 + days
 * where the span is its length in microseconds, a month counting as 30 days. The integers
 * therefore order by length. Two of one length, such as 1 day and 24 hours, are equal in SQL but
 * are different integers, so whatever tests for equality takes their spans first. */
#pragma once
#include "common/types/calendar.h"
#include "common/types/time_field.h"

#include <math.h>

typedef struct Duration {
    int64_t months, days, microseconds;
} Duration;

enum {
    DAYS_PER_MONTH = 30,
    DURATION_DAY_BITS = 32,
    DURATION_SPAN_SHIFT = 58,
    DURATION_MAX_MONTHS = 24000000,
    DURATION_MAX_DAYS = 2000000000
};
/* No held integer is further from 0. */
#define DURATION_LIMIT ((Int128)1 << 126)

static inline bool duration_holds(Int128 months, Int128 days, Int128 microseconds)
{
    return (UInt128)(months + DURATION_MAX_MONTHS) <= (UInt128)2 * DURATION_MAX_MONTHS &&
           (UInt128)(days + DURATION_MAX_DAYS) <= (UInt128)2 * DURATION_MAX_DAYS &&
           (UInt128)(microseconds + INT64_MAX) <= (UInt128)2 * INT64_MAX;
}

/* duration_holds must allow it. */
static inline Int128 duration_pack(Duration duration)
{
    const int64_t days = duration.months * DAYS_PER_MONTH + duration.days;
    const Int128 span = (Int128)days * MICROSECONDS_PER_DAY + duration.microseconds;
    return span * ((Int128)1 << DURATION_SPAN_SHIFT) +
           (duration.months * (INT64_C(1) << DURATION_DAY_BITS) + duration.days);
}

/* False if a part is out of range. */
static inline bool duration_make(Int128 months, Int128 days, Int128 microseconds, Int128 *out)
{
    if (!duration_holds(months, days, microseconds))
        return false;
    *out = duration_pack((Duration){(int64_t)months, (int64_t)days, (int64_t)microseconds});
    return true;
}

static inline Int128 duration_span(Int128 held)
{
    return (held + (INT64_C(1) << (DURATION_SPAN_SHIFT - 1))) >> DURATION_SPAN_SHIFT;
}

static inline Duration duration_unpack(Int128 held)
{
    const uint64_t span = (uint64_t)duration_span(held);
    const int64_t low = (int64_t)((uint64_t)held - (span << DURATION_SPAN_SHIFT));
    const int64_t days = (int32_t)low;
    const int64_t months = (low - days) >> DURATION_DAY_BITS;
    const uint64_t whole_days = (uint64_t)(months * DAYS_PER_MONTH + days);
    return (Duration){months, days, (int64_t)(span - whole_days * MICROSECONDS_PER_DAY)};
}

/* One of that unit. */
Duration duration_of_unit(TimeField unit);

/* Takes the whole part out of a number that fits 64 bits. */
static inline int64_t duration_take_whole(double *number)
{
    const int64_t whole = (int64_t)*number;
    *number -= (double)whole;
    return whole;
}

/* The duration times `factor`, divided by `divisor`. A fraction of a month becomes days, and one of
 * a day microseconds. False if the result is out of range. */
static ALWAYS_INLINE bool duration_scale(Duration duration, double factor, double divisor,
                                         Int128 *out)
{
    double months = duration.months == 0 ? 0 : (double)duration.months * factor / divisor;
    double days = (double)duration.days * factor / divisor;
    const double time = (double)duration.microseconds * factor / divisor;
    if (!(fabs(months) + fabs(days) + fabs(time) < (double)(INT64_MAX - 2 * MICROSECONDS_PER_DAY)))
        return false;
    Duration whole = {duration_take_whole(&months), duration_take_whole(&days), 0};
    if (months != 0) {
        /* Rounded, so that 0.1 of a month is 3 whole days whichever way the double errs. */
        double month_days = rint(months * DAYS_PER_MONTH * 1e6) / 1e6;
        whole.days += duration_take_whole(&month_days);
        days += month_days;
    }
    const int64_t spare = (int64_t)rint(days * (double)MICROSECONDS_PER_DAY);
    whole.days += spare / MICROSECONDS_PER_DAY;
    whole.microseconds = (int64_t)rint(time + (double)(spare % MICROSECONDS_PER_DAY));
    return duration_make(whole.months, whole.days, whole.microseconds, out);
}

/* Adds the months, then the days, then the rest. False if that leaves the calendar. */
bool duration_add_to(int64_t timestamp, Duration duration, int64_t *out);

/* PostgreSQL's "1 year 2 mons -3 days 04:05:06 ago", the standard's "1-2" and "3 04:05:06", and
 * ISO 8601's "P1Y2M3DT4H". `first` and `last` are the units written after the literal, as in DAY TO
 * SECOND, or FIELD_NONE. */
bool duration_parse(Text text, TimeField first, TimeField last, Int128 *out);
