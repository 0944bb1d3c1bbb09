#include "proto/join_bounds.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"

static bool is_of_input(const Expr *expr, const PlanNode *input)
{
    return expr_has_columns(expr) && expr_uses_only(expr, &input->outputs);
}

static bool find_bound(const PlanNode *join, const Expr *condition, JoinBound *out)
{
    if (condition->kind != EXPR_COMPARE || condition->comparison < COMPARE_LESS ||
        condition->comparison > COMPARE_GREATER_EQUAL || expr_is_volatile(condition))
        return false;
    const PlanNode *build = plan_input_in_turn(join, 0);
    const size_t side = is_of_input(condition->arguments.items[0], build) ? 0 : 1;
    const Comparison comparison =
        side == 0 ? condition->comparison : comparison_mirror(condition->comparison);
    *out = (JoinBound){.condition = condition,
                       .build = condition->arguments.items[side],
                       .probe = condition->arguments.items[1 - side],
                       .is_lower = comparison >= COMPARE_GREATER,
                       .is_strict = comparison == COMPARE_LESS || comparison == COMPARE_GREATER};
    return is_of_input(out->build, build) && is_of_input(out->probe, plan_input_in_turn(join, 1));
}

JoinBoundList join_bounds(Arena *arena, const PlanNode *join)
{
    JoinBoundList bounds = {0};
    if (join->join.is_loop || join->join.is_merge)
        return bounds;
    FOR_EACH (condition, &join->conditions) {
        JoinBound bound;
        if (find_bound(join, *condition, &bound))
            LIST_APPEND(arena, &bounds, bound);
    }
    return bounds;
}
