#include "common/types/calendar.h"

#include <strings.h>

const char *const calendar_month_names[12] = {"January",   "February", "March",    "April",
                                              "May",       "June",     "July",     "August",
                                              "September", "October",  "November", "December"};
const char *const calendar_day_names[7] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                           "Friday", "Saturday", "Sunday"};

int32_t calendar_find_name(const char *const *names, int32_t count, Text name)
{
    for (int32_t index = 0; index < count; index++)
        if ((name.length == 3 || name.length == strlen(names[index])) &&
            (name.bytes[0] & ~0x20) == names[index][0] &&
            strncasecmp(name.bytes, names[index], name.length) == 0)
            return index;
    return -1;
}

int32_t calendar_end_of_month(int32_t days)
{
    const CivilDate date = calendar_date(days);
    return days + calendar_days_in_month(date.year, date.month) - date.day;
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

int32_t calendar_week_year(int32_t days)
{
    return calendar_date(days - calendar_weekday(days) + 3).year;
}

int32_t calendar_first_week(int32_t year)
{
    const int32_t fourth = calendar_days((CivilDate){year, 1, 4});
    return fourth - calendar_weekday(fourth);
}

int32_t calendar_full_year(int32_t short_year)
{
    return short_year + (short_year < 50 ? 2000 : 1900);
}

bool calendar_add_months(int32_t days, int64_t months, int32_t *out)
{
    CivilDate date = calendar_date(days);
    const int64_t first = date.year * 12 + date.month - 1;
    if (months < YEAR_MIN * INT64_C(12) - first || months >= (YEAR_MAX + 1) * INT64_C(12) - first)
        return false;
    date.year = (int32_t)(first + months) / 12;
    date.month = (int32_t)(first + months) % 12 + 1;
    const int32_t last_day = calendar_days_in_month(date.year, date.month);
    date.day = MIN(date.day, last_day);
    *out = calendar_days(date);
    return true;
}
