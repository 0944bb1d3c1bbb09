#include "common/types/duration.h"

#include <math.h>

Duration duration_of_unit(TimeField unit)
{
    const TimeFieldFacts *facts = &time_fields[unit];
    return (Duration){facts->months, facts->microseconds / MICROSECONDS_PER_DAY,
                      facts->microseconds % MICROSECONDS_PER_DAY};
}

/* Takes the whole part out of a number that fits 64 bits. */
static int64_t take_whole(double *number)
{
    const int64_t whole = (int64_t)*number;
    *number -= (double)whole;
    return whole;
}

bool duration_scale(Duration duration, double factor, double divisor, Int128 *out)
{
    double months = duration.months == 0 ? 0 : (double)duration.months * factor / divisor;
    double days = (double)duration.days * factor / divisor;
    const double time = (double)duration.microseconds * factor / divisor;
    if (!(fabs(months) + fabs(days) + fabs(time) < (double)(INT64_MAX - 2 * MICROSECONDS_PER_DAY)))
        return false;
    Duration whole = {take_whole(&months), take_whole(&days), 0};
    if (months != 0) {
        /* Rounded, so that 0.1 of a month is 3 whole days whichever way the double errs. */
        double month_days = rint(months * DAYS_PER_MONTH * 1e6) / 1e6;
        whole.days += take_whole(&month_days);
        days += month_days;
    }
    const int64_t spare = (int64_t)rint(days * (double)MICROSECONDS_PER_DAY);
    whole.days += spare / MICROSECONDS_PER_DAY;
    whole.microseconds = (int64_t)rint(time + (double)(spare % MICROSECONDS_PER_DAY));
    return duration_make(whole.months, whole.days, whole.microseconds, out);
}

bool duration_add_to(int64_t timestamp, Duration duration, int64_t *out)
{
    int64_t days = duration.days;
    if (duration.months != 0) {
        const int32_t day = calendar_day_of(timestamp);
        int32_t later;
        if (!calendar_add_months(day, duration.months, &later))
            return false;
        days += later - day;
    }
    const Int128 sum = (Int128)days * MICROSECONDS_PER_DAY + timestamp + duration.microseconds;
    *out = (int64_t)sum;
    return sum >= TIMESTAMP_MIN && sum <= TIMESTAMP_MAX;
}
