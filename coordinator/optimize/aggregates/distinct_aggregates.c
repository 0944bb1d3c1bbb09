/* distinct_aggregates.c: rewrites DISTINCT aggregates as plain ones.
 *
 * With one distinct argument, a lower aggregate groups by it too, and carries the plain aggregates
 * as partial results. With several, each gets such a pair over the shared input, and the pairs,
 * which have the same groups, are joined. Modes may take the same road: see modes.h. */
#include "common/expressions/build.h"
#include "common/expressions/walk.h"
#include "coordinator/optimize/aggregates/aggregates.h"
#include "coordinator/optimize/aggregates/modes.h"
#include "coordinator/optimize/conditions.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/plan_copy.h"

static ExprList distinct_arguments(Optimizer *optimizer, AggregateNode *node)
{
    ExprList arguments = {0};
    FOR_EACH (aggregate, &node->aggregates) {
        aggregate->is_distinct &= !aggregate_ignores_repeats(aggregate->kind);
        if (aggregate->is_distinct && !conditions_contain(&arguments, aggregate->argument))
            LIST_APPEND(optimizer->arena, &arguments, aggregate->argument);
    }
    return arguments;
}

/* For a node whose DISTINCT aggregates all have one argument. */
static PlanNode *split_in_two_levels(Optimizer *optimizer, PlanNode *node)
{
    PlanNode *lower = plan_node_new(optimizer->plan, PLAN_AGGREGATE, node->inputs.items[0], NULL);
    FOR_EACH (key, &node->aggregate.keys)
        key->expr = aggregate_add_key(optimizer, lower, key->expr);
    AssignmentList modes = {0};
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        if (aggregate->is_distinct && aggregate_is_mode(aggregate))
            LIST_APPEND(optimizer->arena, &modes, rank_by_count(optimizer, lower, aggregate));
        else if (aggregate->is_distinct)
            aggregate->argument = aggregate_add_key(optimizer, lower, aggregate->argument);
        else
            aggregate_add_partial(optimizer, lower, aggregate);
        aggregate->is_distinct = false;
    }
    node->inputs.items[0] = node_refresh_outputs(optimizer, lower);
    return modes.count == 0 ? node
                            : node_project(optimizer, node_refresh_outputs(optimizer, node), modes);
}

/* Returns the index of the new shared subplan. */
static uint32_t share(Optimizer *optimizer, PlanNode *input)
{
    Plan *plan = optimizer->plan;
    PlanNode *shared = plan_node_new(plan, PLAN_MATERIALIZE, input, NULL);
    LIST_APPEND(plan->arena, &plan->shared, node_refresh_outputs(optimizer, shared));
    return (uint32_t)(plan->shared.count - 1);
}

/* Makes the aggregate read the shared subplan, whose columns its expressions use. */
static void read_shared(Optimizer *optimizer, PlanNode *node, uint32_t index)
{
    Plan *plan = optimizer->plan;
    PlanNode *reader = plan_node_new(plan, PLAN_SHARED_SCAN, NULL, NULL);
    reader->shared_scan.index = index;
    const ColumnMap map = column_map_identity(plan);
    FOR_EACH (source, &plan->shared.items[index]->outputs) {
        map.columns[*source] = column_like(optimizer, *source);
        LIST_APPEND(plan->arena, &reader->outputs, map.columns[*source]);
        LIST_APPEND(plan->arena, &reader->shared_scan.sources, *source);
    }
    column_map_node(plan, &map, node);
    LIST_APPEND(plan->arena, &node->inputs, reader);
}

/* The first part also takes the plain aggregates, and defines the key columns. */
static PlanNode *part_for(Optimizer *optimizer, const AggregateNode *whole, const Expr *argument,
                          bool is_first)
{
    PlanNode *part = plan_node_new(optimizer->plan, PLAN_AGGREGATE, NULL, NULL);
    FOR_EACH (key, &whole->keys) {
        const ColumnId column = is_first ? key->column : column_like(optimizer, key->column);
        LIST_APPEND(optimizer->arena, &part->aggregate.keys, (Assignment){column, key->expr});
    }
    FOR_EACH (aggregate, &whole->aggregates)
        if (aggregate->is_distinct ? expr_equal(aggregate->argument, argument) : is_first)
            LIST_APPEND(optimizer->arena, &part->aggregate.aggregates, *aggregate);
    return node_refresh_outputs(optimizer, part);
}

static PlanNode *join_part(Optimizer *optimizer, const AggregateNode *whole, PlanNode *joined,
                           PlanNode *part)
{
    const AssignmentList keys = part->aggregate.keys;
    Plan *plan = optimizer->plan;
    PlanNode *join = node_join(optimizer, JOIN_INNER, joined, split_in_two_levels(optimizer, part));
    for (size_t key = 0; key < whole->keys.count; key++)
        LIST_APPEND(plan->arena, &join->conditions,
                    expr_compare(plan->arena, COMPARE_NOT_DISTINCT,
                                 plan_column_expr(plan, whole->keys.items[key].column),
                                 plan_column_expr(plan, keys.items[key].column)));
    return join;
}

PlanNode *rewrite_distinct_aggregates(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        *input = rewrite_distinct_aggregates(optimizer, *input);
    if (node->kind != PLAN_AGGREGATE)
        return node;
    ExprList arguments = distinct_arguments(optimizer, &node->aggregate);
    choose_counted_modes(optimizer, node, &arguments);
    if (arguments.count <= 1)
        return arguments.count == 0 ? node : split_in_two_levels(optimizer, node);

    const uint32_t index = share(optimizer, node->inputs.items[0]);
    PlanNode *joined = NULL;
    FOR_EACH (argument, &arguments) {
        PlanNode *part = part_for(optimizer, &node->aggregate, *argument, joined == NULL);
        read_shared(optimizer, part, index);
        joined = joined == NULL ? split_in_two_levels(optimizer, part)
                                : join_part(optimizer, &node->aggregate, joined, part);
    }
    return joined;
}
