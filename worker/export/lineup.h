/* lineup.h: puts what a worker's servers make back in the order of the input. Each server has a
 * lane, to which it adds entries whose sequences do not fall. One that falls only spoils the order.
 * The owner does the locking. */
#pragma once
#include "common/arena.h"

#define LINEUP_FINISHED UINT64_MAX

/* The first member of whatever is lined up. */
typedef struct LineupEntry {
    struct LineupEntry *next;
    uint64_t sequence;
} LineupEntry;

typedef struct Lane {
    LineupEntry *first, *last;
    uint64_t sequence; /* the server sets it: that of its next entry, or LINEUP_FINISHED */
} Lane;

typedef struct Lineup {
    Lane *lanes;
    size_t lane_count;
} Lineup;

Lineup lineup_create(Arena *arena, size_t lane_count);
/* The entry gets the lane's sequence. */
void lineup_add(Lineup *lineup, size_t lane, LineupEntry *entry);
/* Whether an entry that the lane added now could be taken at once. */
bool lineup_is_due(const Lineup *lineup, size_t lane);
/* Removes the earliest entry. NULL if there is none, or if an earlier one may still come. */
void *lineup_take(Lineup *lineup);
/* No more entries come, so that all can be taken. */
void lineup_finish(Lineup *lineup);
