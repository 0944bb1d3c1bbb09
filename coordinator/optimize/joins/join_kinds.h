/* join_kinds.h: turns a join into a simpler kind, given the conditions that follow it. */
#pragma once
#include "coordinator/optimize/context.h"

/* Conditions that nodes further up apply to every row. */
typedef struct LaterConditions {
    const ExprList *conditions;
    const struct LaterConditions *next;
} LaterConditions;

/* Changes the join in place, and *pending, the conditions on its result, to suit. Returns the
 * constants that stand for the columns that it no longer gives. */
AssignmentList simplify_join_kind(Optimizer *optimizer, PlanNode *join, ExprList *pending,
                                  const LaterConditions *later);
