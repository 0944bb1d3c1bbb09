/* recursions.c: shapes the step of each recursion so that a round costs only its own rows. */
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/plan_columns.h"
#include "coordinator/optimize/statistics/estimates.h"

/* Leaves a reader of the subtree's rows, which are computed once and kept where the step runs.
 * It gives them under the same ids, so that their estimates hold. */
static PlanNode *compute_beforehand(Optimizer *optimizer, PlanNode *subtree)
{
    Plan *plan = optimizer->plan;
    PlanNode *reader = plan_node_new(plan, PLAN_SHARED_SCAN, NULL, NULL);
    PlanNode *shared = plan_node_new(plan, PLAN_MATERIALIZE, NULL, NULL);
    reader->shared_scan.index = (uint32_t)plan->shared.count;
    LIST_EXTEND(plan->arena, &reader->outputs, &subtree->outputs);
    LIST_EXTEND(plan->arena, &reader->shared_scan.sources, &subtree->outputs);
    LIST_APPEND(plan->arena, &shared->inputs, subtree);
    shared->materialize.is_single_worker = true;
    LIST_APPEND(plan->arena, &plan->shared,
                estimate_node(optimizer, node_refresh_outputs(optimizer, shared)));
    reader->estimated_rows = subtree->estimated_rows;
    return reader;
}

/* Turns a join so that the last round's rows probe it, and says whether that can be done. */
static bool probe_with_working_rows(PlanNode *join)
{
    if (!reads_working_rows(join->inputs.items[1]))
        join->join.build_input = 1;
    else if (join->join.kind == JOIN_INNER && !reads_working_rows(join->inputs.items[0]))
        join->join.build_input = 0;
    else
        return false;
    return true;
}

/* `streams` says that no step above holds rows back. Only then does a join table outlast a round,
 * and pay for being the larger side. */
static PlanNode *shape_step(Optimizer *optimizer, PlanNode *node, bool streams)
{
    if (!reads_working_rows(node))
        return compute_beforehand(optimizer, shape_recursions(optimizer, node));
    if (node->kind == PLAN_JOIN)
        streams = streams && probe_with_working_rows(node);
    else
        streams &= plan_treats_rows_alone(node);
    FOR_EACH (input, &node->inputs)
        *input = shape_step(optimizer, *input, streams);
    return node;
}

PlanNode *shape_recursions(Optimizer *optimizer, PlanNode *node)
{
    for (size_t index = 0; index < node->inputs.count; index++) {
        PlanNode **input = &node->inputs.items[index];
        const bool is_step = node->kind == PLAN_RECURSION && index == 1;
        *input =
            is_step ? shape_step(optimizer, *input, true) : shape_recursions(optimizer, *input);
    }
    return node;
}
