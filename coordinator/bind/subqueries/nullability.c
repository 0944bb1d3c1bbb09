#include "coordinator/bind/subqueries/nullability.h"

#include "coordinator/bind/plan_build.h"
#include "proto/steps/step.h"

/* The search gives up after this many nodes, or this many definitions within each other. */
enum { MAX_STEPS = 10000, MAX_HOPS = 8 };

typedef enum { COLUMN_ABSENT, COLUMN_NEVER_NULL, COLUMN_MAY_BE_NULL } Finding;

typedef struct Search {
    const Plan *plan;
    const PlanNode *node; /* whose rows the expression at hand is computed on */
    size_t steps, hops;
} Search;

static Finding find_column(Search *search, const PlanNode *node, ColumnId column);

static Finding finding_of(bool is_nullable)
{
    return is_nullable ? COLUMN_MAY_BE_NULL : COLUMN_NEVER_NULL;
}

static bool column_may_be_null(void *context, ColumnId column)
{
    Search *search = context;
    return find_column(search, search->node, column) != COLUMN_NEVER_NULL;
}

static Finding follow_expr(Search *search, const PlanNode *node, const Expr *expr)
{
    if (search->hops == MAX_HOPS)
        return COLUMN_MAY_BE_NULL;
    const PlanNode *previous = search->node;
    search->node = node;
    search->hops++;
    const bool is_nullable = expr_may_be_null(expr, column_may_be_null, search);
    search->hops--;
    search->node = previous;
    return finding_of(is_nullable);
}

static Finding find_assigned(Search *search, const PlanNode *node, const AssignmentList *list,
                             ColumnId column)
{
    FOR_EACH (assignment, list)
        if (assignment->column == column)
            return follow_expr(search, node->inputs.items[0], assignment->expr);
    return COLUMN_ABSENT;
}

static Finding find_in_scan(const ScanNode *scan, ColumnId column)
{
    const size_t position = column_position(&scan->columns, column);
    if (position == SIZE_MAX)
        return COLUMN_ABSENT;
    const TableColumn *stored = table_column(scan->table, scan->ordinals.items[position]);
    return finding_of(!stored->is_required && stored->statistics.null_count > 0);
}

static Finding find_in_values(const ValuesNode *values, ColumnId column)
{
    const size_t position = column_position(&values->columns, column);
    if (position == SIZE_MAX)
        return COLUMN_ABSENT;
    for (size_t row = 0; row < values->row_count; row++)
        if (values->values[row * values->columns.count + position].is_null)
            return COLUMN_MAY_BE_NULL;
    return COLUMN_NEVER_NULL;
}

static Finding find_in_aggregate(Search *search, const PlanNode *node, ColumnId column)
{
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        if (aggregate->column != column)
            continue;
        if (aggregate_is_count(aggregate))
            return COLUMN_NEVER_NULL;
        if (is_keyless_aggregate(node) || node->aggregate.sets != NULL)
            return COLUMN_MAY_BE_NULL;
        return follow_expr(search, node->inputs.items[0], aggregate->argument);
    }
    const Finding key = find_assigned(search, node, &node->aggregate.keys, column);
    return key != COLUMN_ABSENT && node->aggregate.sets != NULL ? COLUMN_MAY_BE_NULL : key;
}

static Finding find_in_sources(Search *search, const PlanNode *node, ColumnId column)
{
    const size_t position = column_position(&node->outputs, column);
    if (position == SIZE_MAX)
        return COLUMN_ABSENT;
    if (node->kind == PLAN_SHARED_SCAN)
        return find_column(search, search->plan->shared.items[node->shared_scan.index],
                           node->shared_scan.sources.items[position]);
    for (size_t index = 0; index < node->inputs.count; index++) {
        const ColumnId source = node->union_all.sources.items[index].items[position];
        if (find_column(search, node->inputs.items[index], source) != COLUMN_NEVER_NULL)
            return COLUMN_MAY_BE_NULL;
    }
    return COLUMN_NEVER_NULL;
}

static Finding find_defined(Search *search, const PlanNode *node, ColumnId column)
{
    switch (node->kind) {
    case PLAN_SCAN:
        return find_in_scan(&node->scan, column);
    case PLAN_VALUES:
        return find_in_values(&node->values, column);
    case PLAN_SERIES:
        return node->series.column == column ? COLUMN_NEVER_NULL : COLUMN_ABSENT;
    case PLAN_PROJECT:
        return find_assigned(search, node, &node->project, column);
    case PLAN_AGGREGATE:
        return find_in_aggregate(search, node, column);
    case PLAN_SHARED_SCAN:
    case PLAN_UNION_ALL:
        return find_in_sources(search, node, column);
    default:
        return COLUMN_ABSENT;
    }
}

static bool pads_with_nulls(const PlanNode *node, size_t input)
{
    return node->kind == PLAN_JOIN &&
           (node->join.kind == JOIN_FULL || (input == 1 && node->join.kind != JOIN_INNER));
}

static bool rejects_nulls(const PlanNode *node, ColumnId column)
{
    if (node->kind == PLAN_JOIN && node->join.kind != JOIN_INNER && node->join.kind != JOIN_SEMI)
        return false;
    const ColumnList columns = {.items = &column, .count = 1};
    FOR_EACH (condition, &node->conditions)
        if (expr_rejects_nulls(*condition, &columns))
            return true;
    return false;
}

static Finding find_column(Search *search, const PlanNode *node, ColumnId column)
{
    if (++search->steps > MAX_STEPS)
        return COLUMN_MAY_BE_NULL;
    for (size_t input = 0; input < passed_input_count(node); input++) {
        const Finding finding = find_column(search, node->inputs.items[input], column);
        if (finding == COLUMN_ABSENT)
            continue;
        const bool is_nullable = finding == COLUMN_MAY_BE_NULL || pads_with_nulls(node, input);
        return finding_of(is_nullable && !rejects_nulls(node, column));
    }
    return find_defined(search, node, column);
}

bool may_be_null(Binder *binder, const PlanNode *node, const Expr *expr)
{
    Search search = {.plan = binder->plan};
    return follow_expr(&search, node, expr) != COLUMN_NEVER_NULL || search.steps > MAX_STEPS;
}
