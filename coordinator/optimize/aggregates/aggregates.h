/* aggregates.h: splitting and simplifying aggregate nodes. */
#pragma once
#include "coordinator/optimize/context.h"

/* Makes the node group by `expr`, unless it does already. Returns that key's column. */
const Expr *aggregate_add_key(Optimizer *optimizer, PlanNode *node, const Expr *expr);

/* Makes `lower` compute the aggregate, and changes it to merge those partial results. */
void aggregate_add_partial(Optimizer *optimizer, PlanNode *lower, Aggregate *aggregate);

/* Drops keys that others determine and aggregates that repeat, or the node itself if every group
 * is one row. Its input must be estimated, and so is the result. */
PlanNode *simplify_aggregate(Optimizer *optimizer, PlanNode *node);

/* shifted_sums.c: returns the assignments that give the columns of the sums that it replaces. */
AssignmentList factor_shifted_sums(Optimizer *optimizer, AggregateNode *node);
