/* range_bounds.h: divides rows among the consumers of a range table queue, so that no row of
 * destination d sorts after a row of destination d + 1. Rows with equal keys go together, unless
 * ties are split: then a common key's rows are dealt out among the ranges that it fills. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/plan.h"

/* It never changes, so any number of threads may route by it. */
typedef struct RangeBounds RangeBounds;

/* Column k of each sample holds key k. Samples may be empty, and all their rows weigh the same.
 * The same rows give the same bounds, in whatever order and form they come. The result lives in
 * the arena, and refers to `keys` but not to the samples. */
RETURNS_NONNULL RangeBounds *range_bounds_create(Arena *arena, const SortKeyList *keys,
                                                 const Batch *samples, size_t sample_count,
                                                 size_t destination_count, bool splits_ties);

/* Writes each row's destination. `keys` has a vector per key. *turn is the caller's, and carries
 * the dealing of ties on from batch to batch. */
void range_bounds_route(const RangeBounds *bounds, Arena *scratch, const Vector *keys,
                        size_t row_count, uint32_t *turn, uint32_t *destinations);
