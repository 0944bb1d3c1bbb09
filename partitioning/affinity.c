#include "partitioning/affinity.h"

#include "common/hash.h"

uint64_t extents_row_count(const ExtentList *extents)
{
    uint64_t rows = 0;
    FOR_EACH (extent, extents)
        rows += extent->row_count;
    return rows;
}

static uint32_t favourite_bin(const ExtentRef *extent, const AffinityBin *bins,
                              const uint64_t *multipliers, size_t bin_count)
{
    const uint64_t key = hash_integer((extent->file_id << 32 ^ extent->index) + 1);
    uint32_t favourite = NO_BIN;
    uint64_t best_score = 0;
    for (uint32_t bin = 0; bin < bin_count; bin++) {
        const uint64_t score = bins[bin].room >= extent->row_count ? key * multipliers[bin] | 1 : 0;
        /* Masked, because a branch on a random score is mispredicted half the time. */
        const uint32_t is_better = -(uint32_t)(score > best_score);
        favourite ^= (favourite ^ bin) & is_better;
        best_score = MAX(score, best_score);
    }
    return favourite;
}

uint32_t *affinity_place(Arena *arena, const ExtentList *extents, AffinityBin *bins,
                         size_t bin_count)
{
    uint64_t *multipliers = ARENA_ARRAY(arena, uint64_t, bin_count);
    for (size_t bin = 0; bin < bin_count; bin++)
        multipliers[bin] = hash_integer((uint64_t)bins[bin].rank + 1) | 1;
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, extents->count);
    for (size_t index = 0; index < extents->count; index++) {
        places[index] = favourite_bin(&extents->items[index], bins, multipliers, bin_count);
        if (places[index] != NO_BIN)
            bins[places[index]].room -= extents->items[index].row_count;
    }
    return places;
}

static uint32_t roomiest_bin(const AffinityBin *bins, size_t bin_count)
{
    uint32_t roomiest = 0;
    for (uint32_t bin = 1; bin < bin_count; bin++)
        if (bins[bin].room > bins[roomiest].room)
            roomiest = bin;
    return roomiest;
}

uint32_t *affinity_homes(Arena *arena, const ExtentList *extents, const uint32_t *ranks,
                         size_t rank_count)
{
    if (rank_count <= 1)
        return ARENA_ZEROED(arena, uint32_t, extents->count);
    const uint64_t share = (extents_row_count(extents) + rank_count - 1) / rank_count;
    AffinityBin *bins = ARENA_ARRAY(arena, AffinityBin, rank_count);
    for (size_t bin = 0; bin < rank_count; bin++)
        bins[bin] = (AffinityBin){ranks[bin], (int64_t)share};
    uint32_t *homes = affinity_place(arena, extents, bins, rank_count);
    for (size_t index = 0; index < extents->count; index++) {
        if (homes[index] != NO_BIN)
            continue;
        homes[index] = roomiest_bin(bins, rank_count);
        bins[homes[index]].room -= extents->items[index].row_count;
    }
    return homes;
}

PartitionHomes affinity_partition_homes(Arena *arena, const PartitionScheme *scheme,
                                        const uint32_t *ranks, size_t rank_count)
{
    if (scheme->method != PARTITION_BY_HASH) {
        uint32_t *cycle = ARENA_ARRAY(arena, uint32_t, rank_count);
        for (uint32_t index = 0; index < rank_count; index++)
            cycle[index] = index;
        return (PartitionHomes){cycle, (uint32_t)rank_count};
    }
    ExtentList stand_ins = {0};
    for (uint32_t number = 0; number < scheme->partitions.count; number++)
        LIST_APPEND(arena, &stand_ins, (ExtentRef){.index = number, .row_count = 1});
    return (PartitionHomes){affinity_homes(arena, &stand_ins, ranks, rank_count),
                            (uint32_t)stand_ins.count};
}

PartitionHomes affinity_partition_workers(Arena *arena, const PartitionScheme *scheme,
                                          const PlanWorker *workers, size_t worker_count)
{
    uint32_t *ranks = ARENA_ARRAY(arena, uint32_t, worker_count);
    for (size_t worker = 0; worker < worker_count; worker++)
        ranks[worker] = workers[worker].rank;
    return affinity_partition_homes(arena, scheme, ranks, worker_count);
}
