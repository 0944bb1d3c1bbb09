#include "coordinator/optimize/joins/join_kinds.h"

#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/conditions.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/properties.h"

static bool rejects_null_rows(const LaterConditions *later, const PlanNode *input)
{
    for (; later != NULL; later = later->next)
        FOR_EACH (condition, later->conditions)
            if (expr_uses_any(*condition, &input->outputs) &&
                expr_rejects_nulls(*condition, &input->outputs))
                return true;
    return false;
}

static void drop_unwanted_padding(PlanNode *node, const LaterConditions *later)
{
    PlanNode **inputs = node->inputs.items;
    if (node->join.kind == JOIN_FULL && rejects_null_rows(later, inputs[1])) {
        PlanNode *preserved = inputs[1];
        inputs[1] = inputs[0];
        inputs[0] = preserved;
        node->join.kind = JOIN_LEFT;
    } else if (node->join.kind == JOIN_FULL && rejects_null_rows(later, inputs[0])) {
        node->join.kind = JOIN_LEFT;
    }
    if (node->join.kind == JOIN_LEFT && rejects_null_rows(later, inputs[1]))
        node->join.kind = JOIN_INNER;
}

/* An uncorrelated scalar subquery that a condition tests becomes a relation of one row, which may
 * then be joined early. */
static void detach_scalar(Optimizer *optimizer, PlanNode *node, const LaterConditions *later)
{
    PlanNode **inputs = node->inputs.items;
    if (node->conditions.count > 0 || inputs[0]->kind == PLAN_VALUES ||
        !rejects_null_rows(later, inputs[1]))
        return;
    inputs[1] = node_join(optimizer, JOIN_SINGLE, node_single_row(optimizer), inputs[1]);
    node->join.kind = JOIN_INNER;
}

static bool is_column(const Expr *expr, ColumnId column)
{
    return expr->kind == EXPR_COLUMN && expr->column == column;
}

/* A mark that must be true, or false, makes a semi or an anti join. */
static AssignmentList settle_mark(Optimizer *optimizer, JoinNode *join, const ExprList *pending)
{
    AssignmentList constants = {0};
    FOR_EACH (condition, pending) {
        const bool is_negated = (*condition)->kind == EXPR_NOT;
        if (!is_column(is_negated ? (*condition)->arguments.items[0] : *condition, join->mark))
            continue;
        join->kind = is_negated ? JOIN_ANTI : JOIN_SEMI;
        LIST_APPEND(optimizer->arena, &constants,
                    (Assignment){join->mark, expr_boolean(optimizer->arena, !is_negated)});
        break;
    }
    return constants;
}

static bool accepts_only_unmatched(Optimizer *optimizer, const PlanNode *node,
                                   const Expr *condition)
{
    if (condition->kind != EXPR_IS_NULL)
        return false;
    const Expr *tested = condition->arguments.items[0];
    if (tested->kind != EXPR_COLUMN || !node_gives(node->inputs.items[1], tested->column))
        return false;
    ColumnId column = tested->column;
    const ColumnList columns = {&column, 1, 1};
    FOR_EACH (matching, &node->conditions)
        if (expr_rejects_nulls(*matching, &columns))
            return true;
    return !may_be_null_at(optimizer, node->inputs.items[1], tested);
}

/* A left join of which only the padded rows are wanted is an anti join. */
static AssignmentList settle_padding(Optimizer *optimizer, PlanNode *node, const ExprList *pending)
{
    AssignmentList constants = {0};
    FOR_EACH (condition, pending)
        if (accepts_only_unmatched(optimizer, node, *condition))
            node->join.kind = JOIN_ANTI;
    if (node->join.kind != JOIN_ANTI)
        return constants;
    FOR_EACH (column, &node->inputs.items[1]->outputs) {
        const Type type = plan_column_type(optimizer->plan, *column);
        LIST_APPEND(optimizer->arena, &constants,
                    (Assignment){*column, expr_null(optimizer->arena, type)});
    }
    return constants;
}

AssignmentList simplify_join_kind(Optimizer *optimizer, PlanNode *join, ExprList *pending,
                                  const LaterConditions *later)
{
    if (join->join.kind == JOIN_SINGLE && join_matches_once(optimizer, join))
        join->join.kind = JOIN_LEFT;
    const LaterConditions following = {pending, later};
    if (join->join.kind == JOIN_SINGLE && optimizer->rewrites)
        detach_scalar(optimizer, join, &following);
    drop_unwanted_padding(join, &following);

    AssignmentList constants = {0};
    if (join->join.kind == JOIN_MARK)
        constants = settle_mark(optimizer, &join->join, pending);
    else if (join->join.kind == JOIN_LEFT && optimizer->rewrites)
        constants = settle_padding(optimizer, join, pending);
    if (constants.count == 0)
        return constants;

    ExprList rest = {0};
    FOR_EACH (condition, pending)
        conditions_add(optimizer, &rest, assignments_inline(optimizer, &constants, *condition));
    *pending = rest;
    return constants;
}
