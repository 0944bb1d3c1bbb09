#include "coordinator/px/aggregate_distribution.h"

#include "coordinator/px/partition_wise.h"

#include <math.h>

/* A partial aggregate must drop the rest of its rows to pay for itself. */
static const double partial_max_kept_share = 0.7;
static const double negligible_idle_share = 0.05;

static ColumnId add_column_like(Plan *plan, ColumnId column)
{
    LIST_APPEND(plan->arena, &plan->columns, plan->columns.items[column]);
    return (ColumnId)(plan->columns.count - 1);
}

/* How many groups the workers give in all if each aggregates its own rows. */
static double partial_group_count(const Plan *plan, const PlanNode *node, double input_rows)
{
    const double groups = MAX(node->estimated_rows, 1);
    if (node->aggregate.is_input_sorted)
        return groups;
    const double slots = groups * (double)plan->workers.count;
    return node->aggregate.keys.count == 0 ? slots : slots * -expm1(-input_rows / slots);
}

/* Gives the aggregate's work to a new node over `input`, and leaves `node` to merge its groups. */
static Fragment split_aggregate(Plan *plan, PlanNode *node, Fragment input)
{
    PlanNode *partial = plan_node_new(plan, PLAN_AGGREGATE, input.node, NULL);
    partial->estimated_rows = partial_group_count(plan, node, input.node->estimated_rows);
    partial->estimated_cost_ns = node->estimated_cost_ns;
    partial->aggregate.is_partial = true;
    partial->aggregate.is_input_sorted = node->aggregate.is_input_sorted;
    AggregateNode merge = {0};
    FOR_EACH (key, &node->aggregate.keys) {
        const ColumnId column = add_column_like(plan, key->column);
        LIST_APPEND(plan->arena, &partial->outputs, column);
        LIST_APPEND(plan->arena, &partial->aggregate.keys, (Assignment){column, key->expr});
        LIST_APPEND(plan->arena, &merge.keys,
                    (Assignment){key->column, plan_column_expr(plan, column)});
    }
    FOR_EACH (aggregate, &node->aggregate.aggregates) {
        assert(!aggregate->is_distinct);
        Aggregate part = *aggregate;
        part.column = add_column_like(plan, aggregate->column);
        LIST_APPEND(plan->arena, &partial->outputs, part.column);
        LIST_APPEND(plan->arena, &partial->aggregate.aggregates, part);
        LIST_APPEND(plan->arena, &merge.aggregates,
                    (Aggregate){.kind = aggregate_merge_kind(aggregate->kind),
                                .column = aggregate->column,
                                .argument = plan_column_expr(plan, part.column)});
    }
    node->aggregate = merge;
    return (Fragment){.node = partial, .site = input.site};
}

static bool has_join(const PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        if (has_join(*input))
            return true;
    return node->kind == PLAN_JOIN;
}

/* Brings the rows of each group to one node. */
static Fragment collect_groups(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    if (node->aggregate.keys.count == 0)
        return fragment_gather(plan, split_aggregate(plan, node, input), goal);
    const double input_rows = input.node->estimated_rows;
    /* Above a join the estimates are weak, and a partial aggregate that does not pay steps aside.
     */
    const bool is_sorted = node->aggregate.is_input_sorted;
    if (is_sorted || has_join(input.node) ||
        partial_group_count(plan, node, input_rows) <= input_rows * partial_max_kept_share)
        input = split_aggregate(plan, node, input);
    ExprList keys = {0};
    FOR_EACH (key, &node->aggregate.keys)
        LIST_APPEND(plan->arena, &keys, key->expr);
    Fragment hashed = fragment_send_hash(plan, input, keys, hashing_block_bits(plan, &keys));
    if (is_sorted) {
        input.node->aggregate.marks_whole_groups = node->aggregate.marks_whole_groups = true;
        hashed.node->inputs.items[0]->send.adaptation.keeps_whole_groups = true;
        hashed.hashing = (Hashing){0};
    }
    return hashed;
}

/* Uneven partitions are borne only where the alternative would send most of the rows. */
static bool groups_by_partition(const Plan *plan, const PlanNode *node, const Fragment *input)
{
    if (node->aggregate.is_partial ||
        !hashing_is_within(&input->by_partition.keys, &node->aggregate.keys))
        return false;
    const double input_rows = MAX(input->node->estimated_rows, 1);
    const double sent_share = MIN(partial_group_count(plan, node, input_rows) / input_rows, 1);
    return partition_wise_idle_share(plan, input) <= MAX(sent_share, negligible_idle_share);
}

Fragment place_aggregate(Plan *plan, PlanNode *node, Fragment input, Goal goal)
{
    AggregateNode *aggregate = &node->aggregate;
    input.is_ordered = false;
    if (input.is_shuffled)
        aggregate->is_input_sorted = false;
    node->is_partition_wise = groups_by_partition(plan, node, &input);
    if (node->is_partition_wise)
        partition_wise_commit(&input);
    else if (!aggregate->is_partial && !fragment_is_together(plan, &input) &&
             !hashing_rely_on_groups(&input.hashing, &aggregate->keys))
        input = collect_groups(plan, node, input, goal);
    fragment_note_assignments(plan, &input, &aggregate->keys);
    return fragment_stack(node, input);
}
