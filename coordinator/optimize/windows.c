/* windows.c: gives ROWNUM the order of its subquery, and drops early the rows that rank too low. */
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"

/* Keeping more than this many values for each partition costs more than sorting. */
enum { MOST_PRUNED_RANK = 10000, MOST_PRUNED_DENSE_RANK = 100 };

static bool only_ranks(const WindowNode *window)
{
    FOR_EACH (call, &window->calls)
        if (!window_kind_is_rank(call->kind))
            return false;
    return true;
}

PlanNode *number_rows_in_order(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        *input = number_rows_in_order(optimizer, *input);
    if (node->kind != PLAN_WINDOW || node->window.keys.count > 0 || node->window.calls.count != 1 ||
        node->window.calls.items[0].kind != WINDOW_ROW_NUMBER)
        return node;
    const PlanNode *source = node->inputs.items[0];
    while (source->kind == PLAN_PROJECT || source->kind == PLAN_FILTER ||
           source->kind == PLAN_LIMIT)
        source = source->inputs.items[0];
    if (source->kind != PLAN_SORT)
        return node;
    FOR_EACH (key, &source->sort.keys)
        if (!node_gives(node->inputs.items[0], key->column))
            return node;
    LIST_EXTEND(optimizer->arena, &node->window.keys, &source->sort.keys);
    PlanNode *sort = plan_node_new(optimizer->plan, PLAN_SORT, node, NULL);
    sort->sort.window.limit = NO_LIMIT;
    LIST_APPEND(optimizer->arena, &sort->sort.keys,
                (SortKey){.column = node->window.calls.items[0].column});
    return node_refresh_outputs(optimizer, sort);
}

/* The highest value of the column that the condition lets through, or 0 if it sets none. */
static Int128 upper_bound(const Expr *condition, ColumnId column)
{
    if (condition->kind != EXPR_COMPARE || !is_constant_comparison(condition) ||
        condition->arguments.items[0]->column != column)
        return 0;
    const Value bound = condition->arguments.items[1]->value;
    if (bound.is_null)
        return 0;
    if (condition->comparison == COMPARE_LESS)
        return bound.exact - 1;
    const bool is_inclusive =
        condition->comparison == COMPARE_LESS_EQUAL || condition->comparison == COMPARE_EQUAL;
    return is_inclusive ? bound.exact : 0;
}

static bool add_rank_filter(Optimizer *optimizer, PlanNode *node, const WindowCall *call,
                            const Expr *condition)
{
    const Int128 bound = upper_bound(condition, call->column);
    if (bound < 1 ||
        bound > (call->kind == WINDOW_DENSE_RANK ? MOST_PRUNED_DENSE_RANK : MOST_PRUNED_RANK))
        return false;
    PlanNode *partial = plan_node_new(optimizer->plan, PLAN_WINDOW, node->inputs.items[0], NULL);
    partial->window = (WindowNode){.partition_count = node->window.partition_count,
                                   .is_partial = true,
                                   .limited_rank = call->kind,
                                   .rank_limit = (uint32_t)bound};
    LIST_EXTEND(optimizer->arena, &partial->window.keys, &node->window.keys);
    node->inputs.items[0] = node_refresh_outputs(optimizer, partial);
    return true;
}

PlanNode *add_rank_filters(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        add_rank_filters(optimizer, *input);
    if (node->kind != PLAN_FILTER)
        return node;
    PlanNode *window = node->inputs.items[0];
    if (window->kind != PLAN_WINDOW || !only_ranks(&window->window))
        return node;
    FOR_EACH (condition, &node->conditions)
        FOR_EACH (call, &window->window.calls)
            if (add_rank_filter(optimizer, window, call, *condition))
                return node;
    return node;
}
