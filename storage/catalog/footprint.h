/* footprint.h: what each commit did to each table, by which later commits find their conflicts.
 *
 * Footprints form a chain, oldest first. A catalog holds the last one that it includes, and each
 * holds the next, so the chain reaches back just as far as the oldest snapshot. Links are made and
 * followed between group_commit_enter and its end. */
#pragma once
#include "common/row_set.h"

#include <stdatomic.h>

typedef enum {
    EFFECT_MOVES_LOOSE_ROWS = 1 << 0,
    EFFECT_REWRITES_EXTENTS = 1 << 1, /* moves or patches them */
    EFFECT_CHANGES_ROWS = 1 << 2,
    EFFECT_EXCLUSIVE = 1 << 3
} Effect;

#define EFFECT_MOVES ((unsigned)(EFFECT_MOVES_LOOSE_ROWS | EFFECT_REWRITES_EXTENTS))

typedef struct Footprint Footprint;
struct Footprint {
    atomic_size_t references;
    Footprint *next;
    uint32_t table_id;
    unsigned effects;
    Text touched; /* the packed set of the rows that it deleted or patched */
};

/* The start of a chain, which the caller releases. */
RETURNS_NONNULL Footprint *footprint_create(void);
RETURNS_NONNULL Footprint *footprint_retain(Footprint *footprint);
void footprint_release(Footprint *footprint);
/* Adds one after *last, and moves the caller's hold to it. */
void footprint_append(Footprint **last, uint32_t table_id, unsigned effects, Text touched);
/* Takes back those of commits that could not be logged. */
void footprint_drop_later(Footprint *last);

/* Of the commits after `seen`, on one table. */
unsigned footprints_effects(const Footprint *seen, uint32_t table_id);
bool footprints_touch(const Footprint *seen, uint32_t table_id, const RowSet *rows);
