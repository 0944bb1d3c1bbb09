/* time_field.h: the units of time, and the other fields that a time has. */
#pragma once
#include "common/text.h"

typedef enum {
    FIELD_MILLENNIUM,
    FIELD_CENTURY,
    FIELD_DECADE,
    FIELD_YEAR,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_WEEK,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND,
    FIELD_MILLISECOND,
    FIELD_MICROSECOND, /* the last unit */
    FIELD_DOW,
    FIELD_ISODOW,
    FIELD_DOY,
    FIELD_ISOYEAR,
    FIELD_YEARWEEK,
    FIELD_ERA,
    FIELD_EPOCH,
    FIELD_JULIAN,
    FIELD_TIMEZONE,
    FIELD_TIMEZONE_HOUR,
    FIELD_TIMEZONE_MINUTE,
    FIELD_NONE
} TimeField;

typedef struct TimeFieldFacts {
    const char *name;
    const char *other_names; /* each followed by a space */
    int32_t months;          /* of a unit that is whole months, else 0 */
    int64_t microseconds;    /* of a shorter unit, else 0 */
} TimeFieldFacts;

extern const TimeFieldFacts time_fields[FIELD_NONE];

/* By any of its names, in any case. FIELD_NONE if there is none. */
TimeField time_field_find(Text name);

static inline bool time_field_is_unit(TimeField field)
{
    return field <= FIELD_MICROSECOND;
}
