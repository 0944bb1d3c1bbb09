/* one_sided_conditions.c: a join that keeps a side's unmatched rows cannot push a condition on that
 * side down, and would test it for every pair of equal keys. Making the key NULL where the
 * condition fails tests it once per row. */
#include "common/expressions/build.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/passes.h"

static bool move_into_key(Arena *arena, const PlanNode *node, JoinKey *key, const Expr *condition)
{
    for (size_t side = 0; side < 2 && !expr_can_fail(condition); side++) {
        if (expr_uses_only(condition, &node->inputs.items[side]->outputs)) {
            const Expr *value = key->sides[side];
            key->sides[side] = expr_if(arena, condition, value, expr_null(arena, value->type));
            return true;
        }
    }
    return false;
}

PlanNode *fold_one_sided_conditions(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        fold_one_sided_conditions(optimizer, *input);
    if (node->kind != PLAN_JOIN || node->join.kind == JOIN_INNER || node->join.keys.count == 0 ||
        node->join.keys.items[0].nulls_match)
        return node;
    ExprList rest = {0};
    FOR_EACH (condition, &node->conditions)
        if (!move_into_key(optimizer->arena, node, &node->join.keys.items[0], *condition))
            LIST_APPEND(optimizer->arena, &rest, *condition);
    node->conditions = rest;
    return node;
}
