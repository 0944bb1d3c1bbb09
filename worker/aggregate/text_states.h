/* text_states.h: the states of the aggregates whose values are text, for accumulator.c. */
#pragma once
#include "worker/aggregate/accumulator.h"

/* Of one group's state, which starts zeroed. */
size_t text_state_bytes(AggregateKind kind);
/* No value is NULL. */
MUST_CHECK Status text_states_add(Accumulator *accumulator, const Vector *values, Grouping grouping,
                                  Arena *scratch, Error *err);
Vector text_states_results(const Accumulator *accumulator, size_t first, size_t count,
                           Arena *arena);
