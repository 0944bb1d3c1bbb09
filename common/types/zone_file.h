/* zone_file.h: reads a zone's history from the TZif format of RFC 8536. */
#pragma once
#include "common/list.h"
#include "common/text.h"

/* A zone's rule for the future is written out up to this year. The calendar repeats after 400. */
enum { ZONE_LAST_YEAR = 2600, ZONE_ABBREVIATION_BYTES = 12 };

/* A stretch of time with one offset. It lasts until the next begins. */
typedef struct ZonePeriod {
    int64_t start; /* in seconds since 1970; INT64_MIN for the first */
    int32_t offset_seconds;
    char abbreviation[ZONE_ABBREVIATION_BYTES];
} ZonePeriod;
typedef LIST(ZonePeriod) ZonePeriodList;

/* Appends at least one period, in order. False if the bytes are not such a file. */
bool zone_file_read(Arena *arena, Text bytes, ZonePeriodList *out);
