/* join_filters.c: sends each join's build keys down its probe side, to the scans.
 *
 * A build side is finished first, with the filters from further up, so that its own filter is
 * judged by the rows that really reach it. Estimates are lowered along the way. */
#include "coordinator/optimize/joins/join_filters.h"

#include "common/types/type_rules.h"
#include "coordinator/optimize/joins/join_hints.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/statistics/costs.h"
#include "coordinator/optimize/statistics/estimates.h"

enum { MAX_FILTERS_PER_NODE = 6 };

typedef struct OpenFilter {
    JoinKey *key; /* gets its id at the first use */
    ColumnId column;
    double pass;
} OpenFilter;
typedef LIST(OpenFilter) OpenFilterList; /* the most selective first */

bool filterable_column(const Expr *expr, ColumnId *column)
{
    while (expr->kind == EXPR_CAST && type_is_integer(expr->type) &&
           type_is_integer(expr->arguments.items[0]->type))
        expr = expr->arguments.items[0];
    if (expr->kind != EXPR_COLUMN || type_class(expr->type) != CLASS_EXACT)
        return false;
    *column = expr->column;
    return true;
}

static void add_filterable(Optimizer *optimizer, const Expr *expr, ColumnList *columns)
{
    ColumnId column = 0;
    if (expr != NULL && filterable_column(expr, &column))
        columns_add(optimizer->arena, columns, column);
}

static void add_through_join(Optimizer *optimizer, const PlanNode *node, ColumnId column,
                             size_t input, ColumnList *columns)
{
    const JoinKind kind = node->join.kind;
    if (node_gives(node->inputs.items[input], column)) {
        if (input == 0 ? kind != JOIN_FULL : kind == JOIN_INNER)
            columns_add(optimizer->arena, columns, column);
        return;
    }
    if (kind != JOIN_INNER && kind != JOIN_SEMI)
        return;
    FOR_EACH (key, &node->join.keys) {
        ColumnId other = 0;
        if (filterable_column(key->sides[1 - input], &other) && other == column)
            add_filterable(optimizer, key->sides[input], columns);
    }
}

ColumnList filter_columns_in_input(Optimizer *optimizer, const PlanNode *node, ColumnId column,
                                   size_t input)
{
    ColumnList columns = {0};
    const bool passes_rows = node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT ||
                             (node->kind == PLAN_SORT && !sort_has_window(&node->sort));
    if (passes_rows && node_gives(node->inputs.items[input], column))
        columns_add(optimizer->arena, &columns, column);
    else if (node->kind == PLAN_PROJECT)
        add_filterable(optimizer, assignment_find(&node->project, column), &columns);
    else if (node->kind == PLAN_AGGREGATE)
        add_filterable(optimizer, assignment_find(&node->aggregate.keys, column), &columns);
    else if (node->kind == PLAN_JOIN)
        add_through_join(optimizer, node, column, input, &columns);
    else if (node->kind == PLAN_UNION_ALL)
        columns_add(
            optimizer->arena, &columns,
            node->union_all.sources.items[input].items[column_position(&node->outputs, column)]);
    return columns;
}

bool filter_reaches_source(Optimizer *optimizer, const PlanNode *node, ColumnId column)
{
    for (size_t input = 0; input < node->inputs.count; input++) {
        const ColumnList columns = filter_columns_in_input(optimizer, node, column, input);
        FOR_EACH (lower, &columns)
            if (filter_reaches_source(optimizer, node->inputs.items[input], *lower))
                return true;
    }
    return node->inputs.count == 0 && node->kind != PLAN_VALUES &&
           !join_hints_ask(optimizer, "NO_PX_JOIN_FILTER", node);
}

static void open_filter(Optimizer *optimizer, OpenFilterList *filters, const PlanNode *node,
                        OpenFilter filter)
{
    FOR_EACH (open, filters)
        if (open->key == filter.key && open->column == filter.column)
            return;
    if (!filter_reaches_source(optimizer, node, filter.column))
        return;
    LIST_APPEND(optimizer->arena, filters, filter);
    size_t position = filters->count - 1;
    for (; position > 0 && filters->items[position - 1].pass > filter.pass; position--)
        filters->items[position] = filters->items[position - 1];
    filters->items[position] = filter;
}

static OpenFilterList filters_for_input(Optimizer *optimizer, const PlanNode *node,
                                        const OpenFilterList *filters, size_t input)
{
    OpenFilterList lower = {0};
    FOR_EACH (filter, filters) {
        const ColumnList columns = filter_columns_in_input(optimizer, node, filter->column, input);
        FOR_EACH (column, &columns)
            open_filter(optimizer, &lower, node->inputs.items[input],
                        (OpenFilter){filter->key, *column, filter->pass});
    }
    return lower;
}

static void open_own_filters(Optimizer *optimizer, PlanNode *node, OpenFilterList *filters)
{
    const size_t probe = 1 - node->join.build_input;
    if (!join_drops_unmatched(node->join.kind, probe))
        return;
    const Scope scope = {optimizer, .nodes = node->inputs};
    FOR_EACH (key, &node->join.keys) {
        ColumnId column = 0;
        if (key->nulls_match || !filterable_column(key->sides[probe], &column))
            continue;
        const ColumnEstimate built = estimate_expr(&scope, key->sides[1 - probe]);
        const ColumnEstimate probing = estimate_expr(&scope, key->sides[probe]);
        const double pass = match_fraction(&built, &probing);
        if (join_hints_ask(optimizer, "PX_JOIN_FILTER", node->inputs.items[probe]) ||
            pass <= FILTER_MAX_PASS)
            open_filter(optimizer, filters, node->inputs.items[probe],
                        (OpenFilter){key, column, pass});
    }
}

/* Of the filters on one column, the lower ones were built from rows that passed the higher. */
static double combined_pass(const OpenFilterList *filters)
{
    double pass = 1;
    FOR_EACH (filter, filters) {
        bool is_counted = false;
        for (const OpenFilter *earlier = filters->items; earlier < filter; earlier++)
            is_counted |= earlier->column == filter->column || earlier->key == filter->key;
        pass *= is_counted ? 1 : filter->pass;
    }
    return pass;
}

static PlanNode *use_filters(Optimizer *optimizer, PlanNode *source, const OpenFilterList *filters)
{
    PlanNode *user = source;
    if (source->kind != PLAN_SCAN) {
        user = node_refresh_outputs(optimizer,
                                    plan_node_new(optimizer->plan, PLAN_FILTER, source, NULL));
        user->estimated_rows = source->estimated_rows;
    }
    for (size_t index = 0; index < MIN(filters->count, MAX_FILTERS_PER_NODE); index++) {
        const OpenFilter *filter = &filters->items[index];
        if (filter->key->filter_id == 0)
            filter->key->filter_id = ++optimizer->plan->filter_count;
        LIST_APPEND(optimizer->arena, &user->filter_uses,
                    (FilterUse){filter->key->filter_id, filter->column});
    }
    return user;
}

static PlanNode *descend(Optimizer *optimizer, PlanNode *node, const OpenFilterList *filters)
{
    /* A filter is made once, and a recursion's step may run many times. */
    const size_t input_count = node->kind == PLAN_RECURSION ? 1 : node->inputs.count;
    for (size_t turn = 0; turn < input_count; turn++) {
        const size_t input = node->kind == PLAN_JOIN ? turn ^ node->join.build_input : turn;
        OpenFilterList lower = filters_for_input(optimizer, node, filters, input);
        if (node->kind == PLAN_JOIN && turn == 1)
            open_own_filters(optimizer, node, &lower);
        node->inputs.items[input] = descend(optimizer, node->inputs.items[input], &lower);
    }
    if (node->inputs.count == 0 && filters->count > 0)
        node = use_filters(optimizer, node, filters);
    node->estimated_rows = clamp_rows(node->estimated_rows * combined_pass(filters));
    estimate_cost(optimizer, node);
    return node;
}

PlanNode *add_join_filters(Optimizer *optimizer, PlanNode *node)
{
    return descend(optimizer, node, &(OpenFilterList){0});
}
