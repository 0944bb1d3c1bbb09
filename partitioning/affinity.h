/* affinity.h: rendezvous hashing of extents onto workers, with a bound on each worker's rows.
 * An extent keeps its place when other extents or workers come and go, except to keep the bound. */
#pragma once
#include "proto/plan.h"

typedef struct AffinityBin {
    uint32_t rank;
    int64_t room; /* the rows that it may still take */
} AffinityBin;

#define NO_BIN UINT32_MAX

/* The bin of each extent: the one it likes best among those with room, whose room it uses up.
 * The few that fit nowhere get NO_BIN. */
RETURNS_NONNULL uint32_t *affinity_place(Arena *arena, const ExtentList *extents, AffinityBin *bins,
                                         size_t bin_count);

/* The home of each extent, as an index into `ranks`. Shares differ by about one extent at most. */
RETURNS_NONNULL uint32_t *affinity_homes(Arena *arena, const ExtentList *extents,
                                         const uint32_t *ranks, size_t rank_count);

uint64_t extents_row_count(const ExtentList *extents);
