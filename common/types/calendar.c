#include "common/types/calendar.h"

int32_t calendar_days_in_month(int32_t year, int32_t month)
{
    static const int32_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    const bool is_leap_february =
        month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return lengths[month - 1] + is_leap_february;
}

bool calendar_is_valid(CivilDate date)
{
    return date.year >= YEAR_MIN && date.year <= YEAR_MAX && date.month >= 1 && date.month <= 12 &&
           date.day >= 1 && date.day <= calendar_days_in_month(date.year, date.month);
}

int32_t calendar_weekday(int32_t days)
{
    return (days - DATE_MIN) % 7; /* the calendar begins on a Monday */
}

int32_t calendar_day_of_year(int32_t days)
{
    return days - calendar_days((CivilDate){calendar_date(days).year, 1, 1}) + 1;
}

int32_t calendar_week(int32_t days)
{
    const int32_t thursday = days - calendar_weekday(days) + 3;
    return (calendar_day_of_year(thursday) - 1) / 7 + 1;
}

bool calendar_add_months(int32_t days, int64_t months, int32_t *out)
{
    CivilDate date = calendar_date(days);
    const Int128 total = (Int128)date.year * 12 + date.month - 1 + months;
    if (total / 12 < YEAR_MIN || total / 12 > YEAR_MAX)
        return false;
    date.year = (int32_t)total / 12;
    date.month = (int32_t)total % 12 + 1;
    const int32_t last_day = calendar_days_in_month(date.year, date.month);
    date.day = MIN(date.day, last_day);
    *out = calendar_days(date);
    return true;
}
