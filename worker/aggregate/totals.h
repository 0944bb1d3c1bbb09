/* totals.h: counts and exact sums without keys, of rows that are only marked and never fetched. */
#pragma once
#include "common/vectors/vector.h"
#include "proto/plan.h"

/* Whether it has no other aggregates, and arguments that are safe to compute for any row. */
bool totals_suit(const AggregateNode *node);

/* Gives the aggregates' results as one row. `marks` chooses `count` of the rows of `arguments`, and
 * is NULL for all. False if a sum might not fit 64 bits. */
bool totals_of(const AggregateNode *node, const Batch *arguments, const uint8_t *marks,
               size_t count, Arena *arena, Batch *out);
