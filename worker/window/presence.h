/* presence.h: counts and finds the places at which a column is not NULL. */
#pragma once
#include "worker/window/frames.h"

/* A zeroed one takes every place as present. */
typedef struct Presence {
    uint32_t *counts; /* by place, and one past the last: how many present places come before */
    uint32_t *places; /* the present ones */
} Presence;

MUST_CHECK Status presence_build(Presence *presence, Crew *crew, const Sheet *sheet,
                                 const Vector *column, Error *err);

static inline uint32_t presence_before(const Presence *presence, uint32_t place)
{
    return presence->counts != NULL ? presence->counts[place] : place;
}

/* The present place that has `before` others before it. */
static inline uint32_t presence_place(const Presence *presence, uint32_t before)
{
    return presence->counts != NULL ? presence->places[before] : before;
}

/* How many present places each of `count` frames has. */
RETURNS_NONNULL int64_t *presence_count(const Presence *presence, const Frames *frames,
                                        size_t count, Arena *arena);
