/* join_bounds.h: the inequalities between a join's two sides, which sorting can narrow down. */
#pragma once
#include "proto/plan.h"

/* build > probe if it is a lower bound, else build < probe; with equality unless it is strict. */
typedef struct JoinBound {
    const Expr *condition;
    const Expr *build, *probe;
    bool is_lower, is_strict;
} JoinBound;
typedef LIST(JoinBound) JoinBoundList;

/* None where a hint has chosen another method. */
JoinBoundList join_bounds(Arena *arena, const PlanNode *join);
