/* key_source.h: follows keys down a plan to the one source that their values come from, so that
 * they can be sampled before the steps between have run. */
#pragma once
#include "proto/plan.h"

typedef struct KeySource {
    const PlanNode *node; /* a scan or a series; NULL if there is none that may be read twice */
    ExprList keys;        /* over its outputs */
    uint64_t row_count;   /* before its conditions */
} KeySource;

/* `keys` are over the outputs of `node`. */
KeySource key_source_find(Arena *arena, const PlanNode *node, const ExprList *keys);
