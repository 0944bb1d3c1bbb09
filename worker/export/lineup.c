#include "worker/export/lineup.h"

Lineup lineup_create(Arena *arena, size_t lane_count)
{
    return (Lineup){ARENA_ZEROED(arena, Lane, lane_count), lane_count};
}

void lineup_add(Lineup *lineup, size_t lane, LineupEntry *entry)
{
    Lane *own = &lineup->lanes[lane];
    *entry = (LineupEntry){.sequence = own->sequence};
    *(own->first == NULL ? &own->first : &own->last->next) = entry;
    own->last = entry;
}

static uint64_t next_sequence(const Lane *lane)
{
    return lane->first != NULL ? lane->first->sequence : lane->sequence;
}

static uint64_t least_sequence(const Lineup *lineup)
{
    uint64_t least = LINEUP_FINISHED;
    for (size_t lane = 0; lane < lineup->lane_count; lane++)
        least = MIN(least, next_sequence(&lineup->lanes[lane]));
    return least;
}

bool lineup_is_due(const Lineup *lineup, size_t lane)
{
    return lineup->lanes[lane].sequence == least_sequence(lineup);
}

void *lineup_take(Lineup *lineup)
{
    const uint64_t least = least_sequence(lineup);
    for (size_t lane = 0; lane < lineup->lane_count; lane++) {
        LineupEntry *entry = lineup->lanes[lane].first;
        if (entry != NULL && entry->sequence == least) {
            lineup->lanes[lane].first = entry->next;
            return entry;
        }
    }
    return NULL;
}

void lineup_finish(Lineup *lineup)
{
    for (size_t lane = 0; lane < lineup->lane_count; lane++)
        lineup->lanes[lane].sequence = LINEUP_FINISHED;
}
