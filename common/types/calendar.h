/* calendar.h: the Gregorian calendar from year 1 to 9999, in days or microseconds since 1970. */
#pragma once
#include "common/text.h"

#define MICROSECONDS_PER_SECOND INT64_C(1000000)
#define MICROSECONDS_PER_MINUTE INT64_C(60000000)
#define MICROSECONDS_PER_HOUR INT64_C(3600000000)
#define MICROSECONDS_PER_DAY INT64_C(86400000000)

enum { YEAR_MIN = 1, YEAR_MAX = 9999, DATE_MIN = -719162, DATE_MAX = 2932896 };
enum { JULIAN_DAY_OF_1970 = 2440588, DAYS_FROM_1970_TO_2000 = 10957 };
#define TIMESTAMP_MIN ((int64_t)(DATE_MIN * MICROSECONDS_PER_DAY))
#define TIMESTAMP_MAX ((DATE_MAX + 1) * MICROSECONDS_PER_DAY - 1)

typedef struct CivilDate {
    int32_t year, month, day;
} CivilDate;

/* Both conversions count years from March, which puts the leap day last, and days from 1 March of
 * year 0, which keeps everything unsigned and free of branches. */
enum { DAYS_FROM_YEAR_ZERO = 719468, DAYS_PER_400_YEARS = 146097, DAYS_PER_4_YEARS = 1461 };

static inline int32_t calendar_days(CivilDate date)
{
    const uint32_t is_early = date.month <= 2;
    const uint32_t year = (uint32_t)date.year - is_early;
    const uint32_t month = (uint32_t)date.month + 12 * is_early - 3;
    const uint32_t days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5;
    return (int32_t)days + date.day - 1 - DAYS_FROM_YEAR_ZERO;
}

static inline CivilDate calendar_date(int32_t days)
{
    const uint32_t quarter_days = 4 * (uint32_t)(days + DAYS_FROM_YEAR_ZERO) + 3;
    const uint32_t century = quarter_days / DAYS_PER_400_YEARS;
    const uint32_t in_century = (quarter_days % DAYS_PER_400_YEARS) | 3;
    const uint32_t year = 100 * century + in_century / DAYS_PER_4_YEARS;
    const uint32_t in_year = in_century % DAYS_PER_4_YEARS / 4;
    const uint32_t month = (5 * in_year + 2) / 153;
    const uint32_t is_early = month >= 10;
    return (CivilDate){(int32_t)(year + is_early), (int32_t)(month + 3 - 12 * is_early),
                       (int32_t)(in_year - (153 * month + 2) / 5 + 1)};
}

static inline uint32_t calendar_yyyymmdd(CivilDate date)
{
    return (uint32_t)(date.year * 10000 + date.month * 100 + date.day);
}

/* The day on which a timestamp falls. */
static inline int32_t calendar_day_of(int64_t timestamp)
{
    return (int32_t)((uint64_t)(timestamp - TIMESTAMP_MIN) / MICROSECONDS_PER_DAY) + DATE_MIN;
}

/* The microseconds since that day began. */
static inline int64_t calendar_time_of(int64_t timestamp)
{
    return (int64_t)((uint64_t)(timestamp - TIMESTAMP_MIN) % MICROSECONDS_PER_DAY);
}

static inline bool calendar_holds(Int128 timestamp)
{
    return timestamp >= TIMESTAMP_MIN && timestamp <= TIMESTAMP_MAX;
}

static inline int64_t calendar_clamp(Int128 timestamp)
{
    return (int64_t)MAX(MIN(timestamp, TIMESTAMP_MAX), TIMESTAMP_MIN);
}

/* Microseconds from any midnight, as a time of day. */
static inline int64_t calendar_wrap_time(int64_t microseconds)
{
    const int64_t time = microseconds % MICROSECONDS_PER_DAY;
    return time < 0 ? time + MICROSECONDS_PER_DAY : time;
}

/* In English, from January and from Monday. The first three letters are the short name. */
extern const char *const calendar_month_names[12], *const calendar_day_names[7];
/* The position of a whole or short name, in any case; -1 if it is not there. */
int32_t calendar_find_name(const char *const *names, int32_t count, Text name);

/* Without a branch: long and short months alternate, and change places in August. */
static inline int32_t calendar_days_in_month(int32_t year, int32_t month)
{
    const bool is_leap = (year & (year % 25 == 0 ? 15 : 3)) == 0;
    return 30 + ((month ^ month >> 3) & 1) - (month == 2) * (2 - is_leap);
}

static inline bool calendar_is_valid(CivilDate date)
{
    return date.year >= YEAR_MIN && date.year <= YEAR_MAX && date.month >= 1 && date.month <= 12 &&
           date.day >= 1 && date.day <= calendar_days_in_month(date.year, date.month);
}

int32_t calendar_end_of_month(int32_t days);

/* From 0 for Monday to 6 for Sunday. */
static inline int32_t calendar_weekday(int32_t days)
{
    return (int32_t)((uint32_t)(days - DATE_MIN) % 7); /* the calendar begins on a Monday */
}

/* From 1. */
int32_t calendar_day_of_year(int32_t days);
/* As ISO 8601 numbers it: week 1 holds the year's first Thursday. */
int32_t calendar_week(int32_t days);
/* The year that its week belongs to. */
int32_t calendar_week_year(int32_t days);
/* The Monday that begins week 1. */
int32_t calendar_first_week(int32_t year);
/* A year of two digits is one from 1950 to 2049. */
int32_t calendar_full_year(int32_t short_year);

/* A day past the end of the new month becomes its last. False if the result is off the calendar. */
bool calendar_add_months(int32_t days, int64_t months, int32_t *out);
