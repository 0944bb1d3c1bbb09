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

/* Whole partitions are placed by their numbers alone, so tables that are partitioned alike keep
 * matching rows together. */
typedef struct PartitionHomes {
    const uint32_t *cycle; /* indexes into the ranks */
    uint32_t count;
} PartitionHomes;

/* Hash partitions go by rendezvous hashing. Others are dealt out in turn, so that a run of ranges
 * is shared evenly. */
PartitionHomes affinity_partition_homes(Arena *arena, const PartitionScheme *scheme,
                                        const uint32_t *ranks, size_t rank_count);
/* The same among a statement's workers. */
PartitionHomes affinity_partition_workers(Arena *arena, const PartitionScheme *scheme,
                                          const PlanWorker *workers, size_t worker_count);

/* NO_PARTITION has a home too. */
static inline uint32_t partition_home(PartitionHomes homes, uint32_t number)
{
    return homes.cycle[number < homes.count ? number : number % homes.count];
}
