#include "coordinator/explain/partition_steps.h"

#include "coordinator/px/plan_nodes.h"
#include "partitioning/partitions/pruning.h"

/* NULL for the bound of a top-N. */
static const PlanNode *join_that_makes(const Plan *plan, uint32_t filter_id)
{
    const PlanNodeList nodes = plan_nodes(plan);
    FOR_EACH (node, &nodes)
        for (size_t key = 0; (*node)->kind == PLAN_JOIN && key < (*node)->join.keys.count; key++)
            if ((*node)->join.keys.items[key].filter_id == filter_id)
                return *node;
    return NULL;
}

const FilterUse *partition_pruning_use(const Plan *plan, const PlanNode *scan)
{
    FOR_EACH (use, &scan->filter_uses)
        if (scan->kind == PLAN_SCAN && scan_key_pruned_by(&scan->scan, use->column) != SIZE_MAX &&
            join_that_makes(plan, use->filter_id) != NULL)
            return use;
    return NULL;
}

/* As a scalar subquery does. */
static bool builds_one_value(const PlanNode *join)
{
    const PlanNode *node = plan_input_in_turn(join, 0);
    while (node->inputs.count == 1 && node->kind != PLAN_AGGREGATE)
        node = node->inputs.items[0];
    return node->kind == PLAN_AGGREGATE && node->aggregate.keys.count == 0;
}

PartitionStep partition_step(const Plan *plan, const PlanNode *scan, const char *filter_name)
{
    const ScanPartitions *read = &scan->scan.partitions;
    const FilterUse *use = partition_pruning_use(plan, scan);
    PartitionStep step = {.start = arena_format(plan->arena, "%u", read->first),
                          .stop = arena_format(plan->arena, "%u", read->last)};
    const char *extent = read->is_all ? "ALL" : "ITERATOR";
    if (read->first == 0) {
        extent = "EMPTY";
        step.start = step.stop = "INVALID";
    } else if (read->first == read->last) {
        extent = scan->is_partition_wise ? extent : "SINGLE";
    } else if (use != NULL) {
        const bool is_key = builds_one_value(join_that_makes(plan, use->filter_id));
        extent = is_key ? "ITERATOR" : "JOIN-FILTER";
        step.start = step.stop = is_key ? "KEY" : filter_name;
    }
    step.iterator = arena_format(plan->arena, "PARTITION %s %s",
                                 partition_method_name(read->scheme->method), extent);
    return step;
}

const PlanNode *partition_wise_first_scan(const PlanNode *node)
{
    if (!node->is_partition_wise && node->kind != PLAN_PROJECT && node->kind != PLAN_FILTER &&
        !(node->kind == PLAN_SORT && node->sort.is_for_join))
        return NULL;
    const PlanNode *first = node;
    for (size_t turn = node->inputs.count; turn > 0 && first != NULL; turn--)
        first = partition_wise_first_scan(plan_input_in_turn(node, turn - 1));
    return first;
}
