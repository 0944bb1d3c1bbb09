/* first_groups.c: where only the first few groups of a GROUP BY are wanted, by one of its keys or
 * in any order, a rank filter drops the rows of the others before they are grouped.
 *
 * The filter learns its bound as it goes, so later groups still come, with only some of their rows.
 * The top-N drops them, and until then nothing that can fail may compute with their values. */
#include "common/expressions/evaluator.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/statistics/estimates.h"

enum {
    MOST_WANTED_GROUPS = 1000,
    /* Fewer groups fit the cache, where grouping a row costs little more than filtering it. */
    FEWEST_GROUPS = 20000,
    LEAST_VALUES_PER_WANTED = 20,
    MOST_SAFE_DIGITS = 28 /* ten billion such values have a sum that fits */
};

static PlanNode *below_projections(PlanNode *node)
{
    return node->kind == PLAN_PROJECT ? below_projections(node->inputs.items[0]) : node;
}

static bool assignments_can_fail(const AssignmentList *assignments)
{
    FOR_EACH (assignment, assignments)
        if (expr_can_fail(assignment->expr))
            return true;
    return false;
}

static bool grouping_can_fail(const AggregateNode *node)
{
    FOR_EACH (aggregate, &node->aggregates)
        if (aggregate->argument != NULL && expr_can_fail(aggregate->argument))
            return true;
    return assignments_can_fail(&node->keys);
}

/* Some of a group's rows can overflow where all of them do not. */
static bool may_overflow(const AggregateNode *node)
{
    FOR_EACH (aggregate, &node->aggregates)
        if (aggregate->kind == AGGREGATE_PRODUCT ||
            (aggregate->kind == AGGREGATE_SUM &&
             type_class(aggregate->argument->type) == CLASS_EXACT &&
             aggregate->argument->type.precision > MOST_SAFE_DIGITS))
            return true;
    return false;
}

static bool projections_can_fail(const PlanNode *node)
{
    return node->kind == PLAN_PROJECT &&
           (assignments_can_fail(&node->project) || projections_can_fail(node->inputs.items[0]));
}

static Assignment *find_key(PlanNode *aggregate, ColumnId column)
{
    FOR_EACH (key, &aggregate->aggregate.keys)
        if (key->column == column)
            return key;
    return NULL;
}

static double distinct_values(Optimizer *optimizer, const PlanNode *aggregate, ColumnId key)
{
    return estimate_column(optimizer, aggregate, key).distinct;
}

static SortKey most_varied_key(Optimizer *optimizer, const PlanNode *aggregate)
{
    ColumnId best = aggregate->aggregate.keys.items[0].column;
    FOR_EACH (key, &aggregate->aggregate.keys)
        if (distinct_values(optimizer, aggregate, key->column) >
            distinct_values(optimizer, aggregate, best))
            best = key->column;
    return (SortKey){.column = best};
}

/* Each row that passes is compared with all the wanted values, so more of them must pass fewer. */
static bool filter_pays(Optimizer *optimizer, PlanNode *aggregate, SortKey order, double wanted)
{
    return find_key(aggregate, order.column) != NULL &&
           aggregate->estimated_rows >= FEWEST_GROUPS &&
           distinct_values(optimizer, aggregate, order.column) >=
               wanted * MAX(wanted / 4, LEAST_VALUES_PER_WANTED);
}

/* The estimates above the filter stay as they are, since some orders of the rows defeat it. */
static void add_filter(Optimizer *optimizer, PlanNode *aggregate, SortKey order, uint32_t wanted)
{
    Assignment *key = find_key(aggregate, order.column);
    PlanNode *input = aggregate->inputs.items[0];
    if (key->expr->kind != EXPR_COLUMN) {
        AssignmentList computed = {0};
        const ColumnId column = column_like(optimizer, key->column);
        LIST_APPEND(optimizer->arena, &computed, (Assignment){column, key->expr});
        input = estimate_node(optimizer, node_project(optimizer, input, computed));
        key->expr = plan_column_expr(optimizer->plan, column);
    }
    order.column = key->expr->column;
    if (input->kind == PLAN_AGGREGATE && find_key(input, order.column) != NULL &&
        !grouping_can_fail(&aggregate->aggregate) && !may_overflow(&input->aggregate)) {
        add_filter(optimizer, input, order, wanted);
        return;
    }
    PlanNode *filter = plan_node_new(optimizer->plan, PLAN_WINDOW, input, NULL);
    filter->window =
        (WindowNode){.is_partial = true, .limited_rank = WINDOW_DENSE_RANK, .rank_limit = wanted};
    LIST_APPEND(optimizer->arena, &filter->window.keys, order);
    estimate_node(optimizer, node_refresh_outputs(optimizer, filter));
    filter->estimated_rows = input->estimated_rows;
    aggregate->inputs.items[0] = filter;
}

static bool gives_keys(const PlanNode *node, const SortKeyList *keys)
{
    FOR_EACH (key, keys)
        if (!node_gives(node, key->column))
            return false;
    return true;
}

/* Moves the sort below the projections that it reads, and returns the highest of them all. */
static PlanNode *sink_sort(Optimizer *optimizer, PlanNode *sort)
{
    PlanNode *project = sort->inputs.items[0];
    if (project->kind != PLAN_PROJECT)
        return estimate_node(optimizer, node_refresh_outputs(optimizer, sort));
    sort->inputs.items[0] = project->inputs.items[0];
    project->inputs.items[0] = sink_sort(optimizer, sort);
    return estimate_node(optimizer, node_refresh_outputs(optimizer, project));
}

static PlanNode *sort_in_place_of(Optimizer *optimizer, const PlanNode *limit, SortKey order)
{
    PlanNode *sort = plan_node_new(optimizer->plan, PLAN_SORT, limit->inputs.items[0], NULL);
    sort->sort.window = limit->limit;
    LIST_APPEND(optimizer->arena, &sort->sort.keys, order);
    return sort;
}

PlanNode *keep_first_groups(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        *input = keep_first_groups(optimizer, *input);
    const bool is_sort = node->kind == PLAN_SORT && node->sort.keys.count > 0;
    if (!is_sort && node->kind != PLAN_LIMIT)
        return node;
    const LimitNode window = is_sort ? node->sort.window : node->limit;
    PlanNode *aggregate = below_projections(node->inputs.items[0]);
    const double wanted = (double)window.offset + (double)window.limit;
    if (aggregate->kind != PLAN_AGGREGATE || aggregate->aggregate.keys.count == 0 ||
        window.limit == 0 || wanted > MOST_WANTED_GROUPS)
        return node;

    const SortKey order =
        is_sort ? node->sort.keys.items[0] : most_varied_key(optimizer, aggregate);
    const bool can_sink = !is_sort || gives_keys(aggregate, &node->sort.keys);
    if (!filter_pays(optimizer, aggregate, order, wanted) || may_overflow(&aggregate->aggregate) ||
        (!can_sink && projections_can_fail(node->inputs.items[0])))
        return node;
    add_filter(optimizer, aggregate, order, (uint32_t)wanted);
    if (!can_sink)
        return node;
    return sink_sort(optimizer, is_sort ? node : sort_in_place_of(optimizer, node, order));
}
