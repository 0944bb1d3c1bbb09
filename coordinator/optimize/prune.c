/* prune.c: leaves each node only the columns that something above it reads. Since a column's id is
 * unique in the plan, one flag per column, set on the way down, says what is needed. */
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/passes.h"
#include "coordinator/optimize/properties.h"
#include "proto/steps/step.h"

static ColumnList needed_of(Arena *arena, const ColumnList *columns, const bool *is_needed)
{
    ColumnList needed = {0};
    FOR_EACH (column, columns)
        if (is_needed[*column])
            LIST_APPEND(arena, &needed, *column);
    return needed;
}

static void mark_needed(const ColumnList *columns, bool *is_needed)
{
    FOR_EACH (column, columns)
        is_needed[*column] = true;
}

/* The sources that stand beside the needed outputs. */
static ColumnList needed_sources(Arena *arena, const PlanNode *node, const ColumnList *sources,
                                 const bool *is_needed)
{
    ColumnList needed = {0};
    for (size_t index = 0; index < sources->count; index++)
        if (is_needed[node->outputs.items[index]])
            LIST_APPEND(arena, &needed, sources->items[index]);
    return needed;
}

static void prune_scan(Arena *arena, ScanNode *scan, const bool *is_needed)
{
    const ScanNode whole = *scan;
    memset(&scan->ordinals, 0, sizeof scan->ordinals);
    for (size_t index = 0; index < whole.columns.count; index++)
        if (is_needed[whole.columns.items[index]])
            LIST_APPEND(arena, &scan->ordinals, whole.ordinals.items[index]);
    scan->columns = needed_of(arena, &whole.columns, is_needed);
}

static void prune_assignments(AssignmentList *assignments, const bool *is_needed)
{
    size_t kept = 0;
    FOR_EACH (assignment, assignments)
        if (is_needed[assignment->column])
            assignments->items[kept++] = *assignment;
    assignments->count = kept;
}

static void prune_aggregates(AggregateNode *node, const bool *is_needed)
{
    size_t kept = 0;
    FOR_EACH (aggregate, &node->aggregates)
        if (is_needed[aggregate->column])
            node->aggregates.items[kept++] = *aggregate;
    node->aggregates.count = kept;
}

static void prune_window_calls(WindowCallList *calls, const bool *is_needed)
{
    size_t kept = 0;
    FOR_EACH (call, calls)
        if (is_needed[call->column])
            calls->items[kept++] = *call;
    calls->count = kept;
}

static void prune_definitions(Arena *arena, PlanNode *node, bool *is_needed)
{
    switch (node->kind) {
    case PLAN_PROJECT:
        prune_assignments(&node->project, is_needed);
        break;
    case PLAN_AGGREGATE:
        prune_aggregates(&node->aggregate, is_needed);
        break;
    case PLAN_WINDOW:
        prune_window_calls(&node->window.calls, is_needed);
        break;
    case PLAN_UNION_ALL:
        FOR_EACH (sources, &node->union_all.sources)
            *sources = needed_sources(arena, node, sources, is_needed);
        break;
    case PLAN_RECURSION:
        mark_needed(&node->outputs, is_needed);
        break;
    case PLAN_WORKING_SCAN:
        node->shared_scan.sources =
            needed_sources(arena, node, &node->shared_scan.sources, is_needed);
        break;
    case PLAN_SHARED_SCAN:
        node->shared_scan.sources =
            needed_sources(arena, node, &node->shared_scan.sources, is_needed);
        mark_needed(&node->shared_scan.sources, is_needed);
        break;
    default:
        break;
    }
}

/* Whether all that is needed of the node is the rows of its first input. */
static bool is_idle(Optimizer *optimizer, const PlanNode *node, const bool *is_needed)
{
    if (node->kind == PLAN_PROJECT)
        return node->project.count == 0;
    if (node->kind == PLAN_WINDOW)
        return node->window.calls.count == 0 && !node->window.is_partial;
    if (node->kind != PLAN_JOIN || !optimizer->rewrites)
        return false;
    if (node->join.kind == JOIN_MARK)
        return !is_needed[node->join.mark];
    return node->join.kind == JOIN_LEFT &&
           needed_of(optimizer->arena, &node->inputs.items[1]->outputs, is_needed).count == 0 &&
           join_matches_once(optimizer, node);
}

static PlanNode *prune(Optimizer *optimizer, PlanNode *node, bool *is_needed)
{
    Arena *arena = optimizer->arena;
    prune_definitions(arena, node, is_needed);
    if (is_idle(optimizer, node, is_needed))
        return prune(optimizer, node->inputs.items[0], is_needed);
    if (node->kind == PLAN_AGGREGATE &&
        node->aggregate.keys.count + node->aggregate.aggregates.count == 0)
        return node_single_row(optimizer);

    node->outputs = needed_of(arena, &node->outputs, is_needed);
    ColumnList used = {0};
    plan_node_used_columns(arena, node, &used);
    mark_needed(&used, is_needed);
    if (node->kind == PLAN_SCAN)
        prune_scan(arena, &node->scan, is_needed);
    FOR_EACH (input, &node->inputs)
        *input = prune(optimizer, *input, is_needed);
    return node;
}

void prune_columns(Optimizer *optimizer)
{
    Plan *plan = optimizer->plan;
    bool *is_needed = ARENA_ZEROED(optimizer->arena, bool, plan->columns.count);
    mark_needed(&plan->root->outputs, is_needed);
    prune(optimizer, plan->root, is_needed);
    for (size_t index = plan->shared.count; index-- > 0;)
        prune(optimizer, plan->shared.items[index], is_needed);
    order_shared_plans(optimizer);
}
