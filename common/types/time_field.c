#include "common/types/time_field.h"

#include "common/types/calendar.h"
#include "common/types/scanner.h"

const TimeFieldFacts time_fields[FIELD_NONE] = {
    [FIELD_MILLENNIUM] = {"millennium", "millennia millenniums mil mils ", .months = 12000},
    [FIELD_CENTURY] = {"century", "centuries cent c ", .months = 1200},
    [FIELD_DECADE] = {"decade", "decades dec decs ", .months = 120},
    [FIELD_YEAR] = {"year", "years y yr yrs ", .months = 12},
    [FIELD_QUARTER] = {"quarter", "quarters qtr ", .months = 3},
    [FIELD_MONTH] = {"month", "months mon mons ", .months = 1},
    [FIELD_WEEK] = {"week", "weeks w weekofyear ", .microseconds = 7 * MICROSECONDS_PER_DAY},
    [FIELD_DAY] = {"day", "days d dayofmonth ", .microseconds = MICROSECONDS_PER_DAY},
    [FIELD_HOUR] = {"hour", "hours h hr hrs ", .microseconds = MICROSECONDS_PER_HOUR},
    [FIELD_MINUTE] = {"minute", "minutes m min mins ", .microseconds = MICROSECONDS_PER_MINUTE},
    [FIELD_SECOND] = {"second", "seconds s sec secs ", .microseconds = MICROSECONDS_PER_SECOND},
    [FIELD_MILLISECOND] = {"millisecond", "milliseconds ms msec msecs ", .microseconds = 1000},
    [FIELD_MICROSECOND] = {"microsecond", "microseconds us usec usecs ", .microseconds = 1},
    [FIELD_DOW] = {"dow", "dayofweek weekday ", .months = 0},
    [FIELD_ISODOW] = {"isodow", "", .months = 0},
    [FIELD_DOY] = {"doy", "dayofyear ", .months = 0},
    [FIELD_ISOYEAR] = {"isoyear", "", .months = 0},
    [FIELD_YEARWEEK] = {"yearweek", "", .months = 0},
    [FIELD_ERA] = {"era", "", .months = 0},
    [FIELD_EPOCH] = {"epoch", "", .months = 0},
    [FIELD_JULIAN] = {"julian", "", .months = 0},
    [FIELD_TIMEZONE] = {"timezone", "", .months = 0},
    [FIELD_TIMEZONE_HOUR] = {"timezone_hour", "", .months = 0},
    [FIELD_TIMEZONE_MINUTE] = {"timezone_minute", "", .months = 0},
};

static bool is_listed(Text name, const char *list)
{
    for (const char *end; (end = strchr(list, ' ')) != NULL; list = end + 1)
        if ((size_t)(end - list) == name.length && strncasecmp(list, name.bytes, name.length) == 0)
            return true;
    return false;
}

TimeField time_field_find(Text name)
{
    TimeField field = 0;
    while (field < FIELD_NONE && !scan_is_word(name, time_fields[field].name) &&
           !is_listed(name, time_fields[field].other_names))
        field++;
    return field;
}
