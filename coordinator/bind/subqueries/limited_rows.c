/* limited_rows.c: a limit on rows that depend on an outer row applies to each outer row's apart.
 * That is a bound on a row number, whose window decorrelation can then partition. */
#include "coordinator/bind/plan_build.h"
#include "coordinator/bind/subqueries/decorrelate.h"
#include "coordinator/bind/windows/steps.h"

static SortKeyList order_of(Binder *binder, const PlanNode *node)
{
    while (node->kind == PLAN_PROJECT || node->kind == PLAN_FILTER || node->kind == PLAN_LIMIT)
        node = node->inputs.items[0];
    SortKeyList keys = {0};
    if (node->kind == PLAN_SORT)
        LIST_EXTEND(binder->arena, &keys, &node->sort.keys);
    return keys;
}

static const Expr *bound_of(Arena *arena, uint64_t rows)
{
    return expr_integer(arena, (int64_t)MIN(rows, (uint64_t)INT64_MAX));
}

static void number_rows(Binder *binder, PlanNode *node)
{
    Arena *arena = binder->arena;
    const LimitNode limit = node->limit;
    PlanNode *window = make_window(binder, node->inputs.items[0], order_of(binder, node), 0);
    const Expr *number = add_rank(binder, window, WINDOW_ROW_NUMBER);
    const uint64_t last = limit.offset + MIN(limit.limit, NO_LIMIT - limit.offset);
    const Expr *is_kept = expr_compare(arena, COMPARE_LESS_EQUAL, number, bound_of(arena, last));
    if (limit.offset > 0)
        is_kept =
            expr_and(arena, is_kept,
                     expr_compare(arena, COMPARE_GREATER, number, bound_of(arena, limit.offset)));
    *node = *make_filter(binder, window, is_kept);
}

void number_limited_rows(const Correlation *correlation, PlanNode *node)
{
    /* A limit takes its order from below, so the upper one goes first. */
    if (node->kind == PLAN_LIMIT && subtree_is_correlated(correlation, node))
        number_rows(correlation->binder, node);
    FOR_EACH (input, &node->inputs)
        number_limited_rows(correlation, *input);
}
