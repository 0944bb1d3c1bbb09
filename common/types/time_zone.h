/* time_zone.h: time zones, from the system's tzdata. A zone is loaded once and never changes, so
 * any thread may use it. Times are in microseconds since 1970. */
#pragma once
#include "common/error.h"
#include "common/text.h"

/* Good only in this process: plans carry the name. */
typedef uint16_t ZoneId;
enum { ZONE_UTC = 0 };

/* A name of tzdata in any case, a common abbreviation, an offset east of UTC such as "+05:30", or
 * one west of it in POSIX's manner, such as "UTC+8". */
MUST_CHECK Status time_zone_find(Text name, ZoneId *out, Error *err);
/* One that time_zone_find takes. */
RETURNS_NONNULL const char *time_zone_name(ZoneId zone);

/* Whether its offset is always the same. */
bool time_zone_is_fixed(ZoneId zone);

/* How far its clocks are ahead of UTC at an instant, and what they are then called. */
int64_t time_zone_offset(ZoneId zone, int64_t instant);
RETURNS_NONNULL const char *time_zone_abbreviation(ZoneId zone, int64_t instant);

/* The instant at which its clocks show `local`. One that they skip is read by the offset before
 * the change, and one that they repeat by the offset after it. */
int64_t time_zone_to_instant(ZoneId zone, int64_t local);

/* [+|-]H[H][[:]MM[:SS]] and nothing else. */
bool time_zone_parse_offset(Text text, int64_t *microseconds);
