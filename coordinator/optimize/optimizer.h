/* optimizer.h: turns a bound plan into one that a single worker can execute. README.md describes
 * the passes and the cost model. */
#pragma once
#include "coordinator/sql/hints.h"
#include "proto/plan.h"

typedef struct OptimizerOptions {
    /* For tests: does only what execution needs, with predicate pushdown and join ordering. */
    bool skips_optional_rewrites;
    HintList hints; /* those that it judges are marked */
} OptimizerOptions;

/* Rewrites plan->root and plan->shared, and sets plan->filter_count. The root's outputs keep their
 * order and types, though not always their ids. Every node gets its estimates, but no `id`. */
void optimize(Plan *plan, OptimizerOptions options);
