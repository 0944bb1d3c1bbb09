/* semi_join_reduction.c: a join filter only reaches what runs after its build side. Where a large
 * build side would be cut down by a selective scan on the probe side, this gives it a semi join
 * with a copy of that scan, whose filter does run first. */
#include "coordinator/optimize/hazards.h"
#include "coordinator/optimize/joins/join_filters.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/plan_copy.h"
#include "coordinator/optimize/statistics/costs.h"
#include "coordinator/optimize/statistics/estimates.h"

/* Other filters may take part of the saving, so it must exceed the cost this many times. */
#define REQUIRED_RETURN 4.0
#define LEAST_SAVING_NS 1e5

typedef struct Reduction {
    const PlanNode *build;
    ColumnId build_column;
    ColumnEstimate build_estimate;
    double reducible_ns;
    /* The best so far. */
    const PlanNode *scan;
    ColumnId scan_column;
    double gain_ns;
} Reduction;

static void weigh_scan(Optimizer *optimizer, Reduction *reduction, const PlanNode *scan,
                       ColumnId column)
{
    const ColumnEstimate estimate = estimate_column(optimizer, scan, column);
    const double pass = match_fraction(&estimate, &reduction->build_estimate);
    const JoinWork work = {.build_rows = scan->estimated_rows,
                           .probe_rows = reduction->build->estimated_rows * pass,
                           .key_count = 1};
    const double cost_ns =
        scan->estimated_cost_ns + join_build_ns(&work) + join_probe_ns(&work) +
        reduction->build->estimated_rows * filter_test_ns(&reduction->build_estimate);
    const double gain_ns = (1 - pass) * reduction->reducible_ns - REQUIRED_RETURN * cost_ns;
    if (gain_ns > reduction->gain_ns) {
        reduction->scan = scan;
        reduction->scan_column = column;
        reduction->gain_ns = gain_ns;
    }
}

/* Visits the scans that give every value that the node has for `column`. */
static void find_scans(Optimizer *optimizer, Reduction *reduction, const PlanNode *node,
                       ColumnId column)
{
    if (node->kind == PLAN_SCAN && node->conditions.count > 0)
        weigh_scan(optimizer, reduction, node, column);
    if (node->kind == PLAN_UNION_ALL)
        return;
    for (size_t input = 0; input < node->inputs.count; input++) {
        const ColumnList columns = filter_columns_in_input(optimizer, node, column, input);
        if (columns.count > 0)
            find_scans(optimizer, reduction, node->inputs.items[input], columns.items[0]);
    }
}

static PlanNode *join_with_copy(Optimizer *optimizer, PlanNode *build, const Reduction *reduction)
{
    Plan *plan = optimizer->plan;
    ColumnMap map;
    PlanNode *copy = note_scan_statistics(optimizer, plan_copy(plan, reduction->scan, &map));
    PlanNode *join = node_join(optimizer, JOIN_SEMI, build, estimate_node(optimizer, copy));
    const ColumnId copied = column_map_find(&map, reduction->scan_column);
    LIST_APPEND(plan->arena, &join->join.keys,
                (JoinKey){.sides = {plan_column_expr(plan, reduction->build_column),
                                    plan_column_expr(plan, copied)}});
    return estimate_node(optimizer, join);
}

static void reduce_by_key(Optimizer *optimizer, PlanNode *node, const JoinKey *key)
{
    const size_t side = node->join.build_input;
    PlanNode *build = node->inputs.items[side];
    Reduction reduction = {.build = build, .gain_ns = LEAST_SAVING_NS};
    ColumnId probe_column = 0;
    if (key->nulls_match || !filterable_column(key->sides[side], &reduction.build_column) ||
        !filterable_column(key->sides[1 - side], &probe_column) ||
        !filter_reaches_source(optimizer, build, reduction.build_column))
        return;
    reduction.build_estimate = estimate_column(optimizer, build, reduction.build_column);
    reduction.reducible_ns =
        reducible_ns(build) + join_build_ns(&(JoinWork){.build_rows = build->estimated_rows});
    find_scans(optimizer, &reduction, node->inputs.items[1 - side], probe_column);
    if (reduction.scan != NULL)
        node->inputs.items[side] = join_with_copy(optimizer, build, &reduction);
}

PlanNode *reduce_build_sides(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        reduce_build_sides(optimizer, *input);
    if (node->kind == PLAN_JOIN && join_drops_unmatched(node->join.kind, node->join.build_input))
        FOR_EACH (key, &node->join.keys)
            reduce_by_key(optimizer, node, key);
    return node;
}
