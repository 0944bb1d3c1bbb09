#include "common/types/duration.h"

#include <math.h>

Duration duration_of_unit(TimeField unit)
{
    const TimeFieldFacts *facts = &time_fields[unit];
    return (Duration){facts->months, facts->microseconds / MICROSECONDS_PER_DAY,
                      facts->microseconds % MICROSECONDS_PER_DAY};
}

/* So that 0.1 * 30 days is 3 whole days, whichever way the double errs. */
static double round_to_millionths(double number)
{
    return rint(number * 1e6) / 1e6;
}

bool duration_scale(Duration duration, double factor, double divisor, Int128 *out)
{
    const double months = (double)duration.months * factor / divisor;
    const double days = (double)duration.days * factor / divisor;
    const double month_days = round_to_millionths((months - trunc(months)) * DAYS_PER_MONTH);
    const double spare_days = days - trunc(days) + month_days - trunc(month_days);
    const double spare_time = rint(spare_days * (double)MICROSECONDS_PER_DAY);
    const double carried_days = trunc(spare_time / (double)MICROSECONDS_PER_DAY);
    const double time = rint((double)duration.microseconds * factor / divisor + spare_time -
                             carried_days * (double)MICROSECONDS_PER_DAY);
    if (!(fabs(months) + fabs(days) + fabs(time) < (double)INT64_MAX))
        return false;
    return duration_make((int64_t)months,
                         (Int128)(int64_t)days + (int64_t)(trunc(month_days) + carried_days),
                         (int64_t)time, out);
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
