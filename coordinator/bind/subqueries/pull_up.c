/* pull_up.c: decorrelates by moving conditions up, through copies of the nodes on their way.
 * Each function gives the new subtree, or NULL if it cannot be done. */
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/subqueries/decorrelate.h"

static PlanNode *pull(const Correlation *correlation, PlanNode *node, ExprList *pulled);

/* A copy of the node, with the conditions of its first `input_count` inputs pulled above it. */
static PlanNode *pull_from_inputs(const Correlation *correlation, const PlanNode *node,
                                  size_t input_count, ExprList *pulled)
{
    Arena *arena = correlation->binder->arena;
    PlanNode *copy = arena_copy(arena, node, sizeof *node);
    copy->inputs = (PlanNodeList){0};
    FOR_EACH (input, &node->inputs) {
        if (copy->inputs.count >= input_count && subtree_is_correlated(correlation, *input))
            return NULL;
        PlanNode *freed = pull(correlation, *input, pulled);
        if (freed == NULL)
            return NULL;
        LIST_APPEND(arena, &copy->inputs, freed);
    }
    assert(copy->inputs.count > 0);
    return copy;
}

/* For a filter or an inner join. */
static PlanNode *pull_conditions(const Correlation *correlation, const PlanNode *node,
                                 ExprList *pulled)
{
    PlanNode *copy = pull_from_inputs(correlation, node, node->inputs.count, pulled);
    if (copy == NULL)
        return NULL;
    copy->conditions = (ExprList){0};
    FOR_EACH (condition, &node->conditions) {
        ExprList *home =
            expr_uses_any(*condition, &correlation->columns) ? pulled : &copy->conditions;
        LIST_APPEND(correlation->binder->arena, home, *condition);
    }
    const bool is_idle = copy->kind == PLAN_FILTER && copy->conditions.count == 0;
    return is_idle ? copy->inputs.items[0] : copy;
}

/* The condition as a test of whole groups, for which it may add a key to `aggregate`; or NULL. */
static const Expr *condition_on_groups(const Correlation *correlation, PlanNode *aggregate,
                                       const ColumnList *inner_columns, const Expr *condition)
{
    if (!expr_uses_any(condition, inner_columns))
        return condition;
    if (condition->kind != EXPR_COMPARE ||
        (condition->comparison != COMPARE_EQUAL && condition->comparison != COMPARE_NOT_DISTINCT))
        return NULL;
    Binder *binder = correlation->binder;
    for (size_t side = 0; side < 2; side++) {
        const Expr *inner = condition->arguments.items[side];
        const Expr *outer = condition->arguments.items[1 - side];
        if (expr_uses_any(inner, &correlation->columns) || expr_uses_any(outer, inner_columns))
            continue;
        const Expr *key = plan_column_expr(binder->plan, add_group_key(binder, aggregate, inner));
        return expr_compare(binder->arena, condition->comparison, outer, key);
    }
    return NULL;
}

static PlanNode *pull_through_aggregate(const Correlation *correlation, const PlanNode *node,
                                        ExprList *pulled)
{
    if (is_keyless_aggregate(node) && node != correlation->sparse_aggregate)
        return NULL;
    ExprList below = {0};
    PlanNode *copy = pull_from_inputs(correlation, node, 1, &below);
    if (copy == NULL)
        return NULL;
    Binder *binder = correlation->binder;
    copy->aggregate.keys = (AssignmentList){0};
    LIST_EXTEND(binder->arena, &copy->aggregate.keys, &node->aggregate.keys);
    const ColumnList inner_columns = given_columns(binder, copy->inputs.items[0]);
    FOR_EACH (condition, &below) {
        const Expr *above = condition_on_groups(correlation, copy, &inner_columns, *condition);
        if (above == NULL)
            return NULL;
        LIST_APPEND(binder->arena, pulled, above);
    }
    return copy;
}

/* The values that conditions equate with outer ones join the window's partition. */
static PlanNode *pull_through_window(const Correlation *correlation, const PlanNode *node,
                                     ExprList *pulled)
{
    ExprList below = {0};
    PlanNode *copy = pull_from_inputs(correlation, node, 1, &below);
    if (copy == NULL)
        return NULL;
    Binder *binder = correlation->binder;
    PlanNode *project = plan_node_new(binder->plan, PLAN_PROJECT, copy->inputs.items[0], NULL);
    const ColumnList inner_columns = given_columns(binder, project);
    PlanNode groups = {.kind = PLAN_AGGREGATE};
    FOR_EACH (condition, &below) {
        const Expr *above = condition_on_groups(correlation, &groups, &inner_columns, *condition);
        if (above == NULL)
            return NULL;
        LIST_APPEND(binder->arena, pulled, above);
    }
    project->project = groups.aggregate.keys;
    copy->inputs.items[0] = project;
    copy->window.keys = (SortKeyList){0};
    FOR_EACH (key, &project->project)
        LIST_APPEND(binder->arena, &copy->window.keys, (SortKey){.column = key->column});
    LIST_EXTEND(binder->arena, &copy->window.keys, &node->window.keys);
    copy->window.partition_count += (uint32_t)project->project.count;
    return copy;
}

static PlanNode *pull(const Correlation *correlation, PlanNode *node, ExprList *pulled)
{
    if (!subtree_is_correlated(correlation, node))
        return node;
    if (node->kind == PLAN_FILTER || (node->kind == PLAN_JOIN && node->join.kind == JOIN_INNER))
        return pull_conditions(correlation, node, pulled);
    if (node_is_correlated(correlation, node))
        return NULL;
    switch (node->kind) {
    case PLAN_REPEAT:
    case PLAN_PROJECT:
        return pull_from_inputs(correlation, node, 1, pulled);
    case PLAN_JOIN:
        return node->join.kind == JOIN_FULL ? NULL : pull_from_inputs(correlation, node, 1, pulled);
    case PLAN_AGGREGATE:
        return pull_through_aggregate(correlation, node, pulled);
    case PLAN_WINDOW:
        return pull_through_window(correlation, node, pulled);
    case PLAN_SORT:
        return pull(correlation, node->inputs.items[0], pulled);
    default:
        return NULL;
    }
}

bool pull_up_conditions(const Correlation *correlation, PlanNode *subquery, Decorrelated *out)
{
    *out = (Decorrelated){0};
    out->node = pull(correlation, subquery, &out->conditions);
    return out->node != NULL;
}
