#include "coordinator/monitor/outline.h"

static bool gives_whole_result(const PlanNode *node)
{
    switch (node->kind) {
    case PLAN_AGGREGATE:
        return !node->aggregate.is_partial;
    case PLAN_SCAN:
    case PLAN_CSV:
    case PLAN_FILTER:
    case PLAN_JOIN:
        return true;
    default:
        return false;
    }
}

/* `step` has what the node takes from its place in the tree. */
static void add_subtree(StepOutline *steps, const PlanNode *node, StepOutline step, bool recurs)
{
    step.kind = node->kind;
    step.estimated_rows = node->estimated_rows;
    step.is_estimate_comparable = !recurs && gives_whole_result(node);
    step.has_keys = node->kind == PLAN_JOIN && node->join.keys.count > 0;
    if (node->kind == PLAN_SEND || step.parent_id == NO_STEP)
        step.top_id = node->id;
    if (node->kind == PLAN_SEND) {
        step.distribution = node->send.distribution;
        step.is_serial_send = node->send.placement.is_single_server;
    }
    steps[node->id] = step;
    FOR_EACH (input, &node->inputs)
        add_subtree(steps, *input, (StepOutline){.parent_id = node->id, .top_id = step.top_id},
                    recurs || node->kind == PLAN_RECURSION);
}

Outline outline_of(Arena *arena, const ExplainRequest *request, Operation operation)
{
    const Plan *plan = request->plan;
    const Degree *degree = &request->parallel->degree;
    Outline outline = {.steps = ARENA_ZEROED(arena, StepOutline, plan->node_count),
                       .step_count = plan->node_count,
                       .wanted_dop = degree->wanted_dop,
                       .granted_dop = degree->dop,
                       .downgrade_reason = degree->downgrade_reason,
                       .changes_rows_serially =
                           operation == OPERATION_DML && degree->dop > 1 && degree->loads_serially};
    const StepOutline root = {.parent_id = NO_STEP};
    FOR_EACH (shared, &plan->shared)
        add_subtree(outline.steps, *shared, root, false);
    add_subtree(outline.steps, plan->root, root, false);
    FOR_EACH (hint, &request->parallel->directives)
        if (hint->outcome != HINT_USED)
            LIST_APPEND(arena, &outline.unused_hints,
                        (Directive){.text = arena_format(arena, "%s", hint->text),
                                    .reason = arena_format(arena, "%s", hint->reason)});
    return outline;
}
