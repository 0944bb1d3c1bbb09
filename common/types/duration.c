#include "common/types/duration.h"

Duration duration_of_unit(TimeField unit)
{
    const TimeFieldFacts *facts = &time_fields[unit];
    return (Duration){facts->months, facts->microseconds / MICROSECONDS_PER_DAY,
                      facts->microseconds % MICROSECONDS_PER_DAY};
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
