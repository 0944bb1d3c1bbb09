/* crew.h: the servers that work on some rows together: a whole team, or one server alone.
 * All members make the same calls in the same order, each with a Crew of its own. */
#pragma once
#include "worker/operator.h"
#include "worker/sort/sort_keys.h"
#include "worker/sort/team_sort.h"

/* What a member tells the others. */
typedef union CrewNote {
    UInt128 number;
    void *pointer;
} CrewNote;

typedef struct Crew {
    Operator *op;
    Server *server;
    size_t index, size;
    Arena *arena; /* the member's own, which lasts until the whole crew is done with the rows */
    RunSorter *sorter;
    TeamSort **team_sort; /* where the team keeps a sort while it runs */
    /* Two per member, used in turn so that none is overwritten while a slower member reads it. */
    CrewNote *notes;
    size_t round;
} Crew;

/* Places of a sorted order. */
typedef struct Places {
    size_t first, count;
} Places;

/* How many places are handled at a time where no batch says so. */
enum { CHUNK_PLACES = 2048 };

static inline size_t places_end(Places places)
{
    return places.first + places.count;
}

/* Takes up to `most` places from the front. */
static inline Places places_take(Places *places, size_t most)
{
    const Places taken = {places->first, MIN(places->count, most)};
    *places = (Places){places_end(taken), places->count - taken.count};
    return taken;
}

/* This member's share of `count` places. */
static inline Places crew_share_of(const Crew *crew, size_t count)
{
    const size_t first = count * crew->index / crew->size;
    return (Places){first, count * (crew->index + 1) / crew->size - first};
}

/* The member's scratch arena, emptied. */
RETURNS_NONNULL Arena *crew_scratch(const Crew *crew);

MUST_CHECK Status crew_wait(Crew *crew, Error *err);
/* Gives every member the first member's *pointer. */
MUST_CHECK Status crew_broadcast(Crew *crew, void **pointer, Error *err);
/* One uninitialised block for them all. */
MUST_CHECK Status crew_allocate(Crew *crew, size_t bytes, void **out, Error *err);
#define CREW_ARRAY(crew, array, count, err) \
    crew_allocate(crew, sizeof *(array) * (count), (void **)&(array), err)

typedef struct CrewSums {
    UInt128 before, total; /* of the members before this one, and of all; they wrap around */
} CrewSums;
MUST_CHECK Status crew_add_up(Crew *crew, UInt128 own, CrewSums *out, Error *err);

/* The row numbers of a row buffer's view, in order. */
MUST_CHECK Status crew_sort(Crew *crew, SortKeys keys, const Batch *view, const uint32_t **order,
                            Error *err);
