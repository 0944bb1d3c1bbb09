#include "worker/execution.h"

#include "common/expressions/interruption.h"
#include "worker/join/key_filter.h"
#include "worker/operator_slot.h"

enum { CACHE_LINE_BYTES = 64 };

struct Execution {
    Arena arena;
    Statement *statement;
    const Plan *plan;
    Operator **by_node_id;
    LIST(Operator *) roots; /* the shared subplans, then the plan's root */
    KeyFilter *filters;
};

extern const OperatorOps scan_ops, values_ops, series_ops, check_ops, csv_ops, shared_scan_ops,
    filter_ops, project_ops, join_ops, aggregate_ops, sort_ops, window_ops, limit_ops,
    union_all_ops, repeat_ops, draw_ops, recursion_ops, working_scan_ops, materialize_ops, load_ops,
    export_ops, send_ops, receive_ops, result_ops;

static const OperatorOps *const ops_by_kind[PLAN_KIND_COUNT] = {
    [PLAN_SCAN] = &scan_ops,
    [PLAN_VALUES] = &values_ops,
    [PLAN_SERIES] = &series_ops,
    [PLAN_CHECK] = &check_ops,
    [PLAN_CSV] = &csv_ops,
    [PLAN_SHARED_SCAN] = &shared_scan_ops,
    [PLAN_FILTER] = &filter_ops,
    [PLAN_PROJECT] = &project_ops,
    [PLAN_JOIN] = &join_ops,
    [PLAN_AGGREGATE] = &aggregate_ops,
    [PLAN_SORT] = &sort_ops,
    [PLAN_WINDOW] = &window_ops,
    [PLAN_LIMIT] = &limit_ops,
    [PLAN_UNION_ALL] = &union_all_ops,
    [PLAN_REPEAT] = &repeat_ops,
    [PLAN_DRAW] = &draw_ops,
    [PLAN_RECURSION] = &recursion_ops,
    [PLAN_WORKING_SCAN] = &working_scan_ops,
    [PLAN_MATERIALIZE] = &materialize_ops,
    [PLAN_LOAD] = &load_ops,
    [PLAN_EXPORT] = &export_ops,
    [PLAN_SEND] = &send_ops,
    [PLAN_RECEIVE] = &receive_ops,
    [PLAN_RESULT] = &result_ops,
};

static Placement placement_of(const PlanNode *node, const Operator *parent)
{
    if (node->kind == PLAN_SEND)
        return node->send.placement;
    if (node->kind == PLAN_MATERIALIZE)
        return node->materialize;
    return parent != NULL ? parent->placement : (Placement){.team = TEAM_COORDINATOR};
}

static size_t team_size_here(const StatementInfo *info, Placement placement)
{
    const bool is_elsewhere =
        placement.team != TEAM_COORDINATOR && placement.is_single_worker && info->worker_index != 0;
    const size_t size = is_elsewhere ? 0 : info->team_sizes[placement.team];
    return placement.is_single_server ? MIN(size, 1) : size;
}

static Operator *create_operator(Execution *execution, const PlanNode *node, Operator *parent,
                                 size_t turn)
{
    Arena *arena = &execution->arena;
    Operator *op = ARENA_NEW(arena, Operator);
    *op = (Operator){.ops = ops_by_kind[node->kind],
                     .node = node,
                     .plan = execution->plan,
                     .execution = execution,
                     .statement = execution->statement,
                     .arena = arena,
                     .parent = parent,
                     .turn = turn,
                     .inputs = ARENA_ARRAY(arena, Operator *, node->inputs.count),
                     .placement = placement_of(node, parent)};
    if (op->placement.is_single_server)
        op->selector = (PlanWorker){execution->plan->workers.items[0].rank, 1};
    op->team_size = team_size_here(statement_info(execution->statement), op->placement);
    execution->by_node_id[node->id] = op;
    for (size_t input = 0; input < node->inputs.count; input++)
        op->inputs[input] = create_operator(execution, plan_input_in_turn(node, input), op, input);
    return op;
}

/* Parents go first, so a scan can tell whether anybody on this node will make its filters. */
static void prepare_operator(Operator *op)
{
    if (op->team_size > 0) {
        op->state = arena_allocate_zeroed(op->arena, op->ops->state_bytes);
        op->slots = ARENA_ZEROED(op->arena, OperatorSlot, op->team_size);
        for (size_t index = 0; index < op->team_size; index++)
            op->slots[index].local =
                arena_allocate_zeroed(op->arena, op->ops->local_bytes + CACHE_LINE_BYTES);
        if (op->ops->prepare != NULL)
            op->ops->prepare(op);
    }
    for (size_t turn = 0; turn < op->node->inputs.count; turn++)
        prepare_operator(op->inputs[turn]);
}

Execution *execution_create(Statement *statement)
{
    Arena first = {0};
    Execution *execution = ARENA_NEW(&first, Execution);
    const Plan *plan = statement_info(statement)->plan;
    *execution = (Execution){.arena = first, .statement = statement, .plan = plan};
    Arena *arena = &execution->arena;
    execution->by_node_id = ARENA_ZEROED(arena, Operator *, plan->node_count);
    execution->filters = ARENA_ZEROED(arena, KeyFilter, plan->filter_count + 1);
    FOR_EACH (shared, &plan->shared)
        LIST_APPEND(arena, &execution->roots, create_operator(execution, *shared, NULL, 0));
    LIST_APPEND(arena, &execution->roots, create_operator(execution, plan->root, NULL, 0));
    FOR_EACH (root, &execution->roots)
        prepare_operator(*root);
    return execution;
}

static Status check_statement(void *statement, Error *err)
{
    return statement_check(statement, err);
}

static Status run_roots(Execution *execution, Server *server, Error *err)
{
    FOR_EACH (root, &execution->roots)
        TRY(operator_run(*root, server, err));
    return STATUS_OK;
}

Status execution_serve(Execution *execution, Server *server, Error *err)
{
    interruption_set((Interruption){check_statement, execution->statement});
    const Status status = run_roots(execution, server, err);
    interruption_set((Interruption){0});
    return status;
}

StepStatistics execution_statistics(const Execution *execution, uint32_t node_id)
{
    StepStatistics total = {0};
    const Operator *op = execution->by_node_id[node_id];
    for (size_t index = 0; op != NULL && index < op->team_size; index++) {
        const OperatorSlot *slot = &op->slots[index];
        total.rows += slot->rows;
        total.time_ns += slot->time_ns;
    }
    if (op != NULL) {
        total.method = atomic_load(&op->method);
        total.peak_bytes = op->peak_bytes;
        total.spilled_bytes = op->spilled_bytes;
        total.empty_rows = op->empty_rows;
        total.bad_rows = op->bad_rows;
    }
    return total;
}

static uint64_t time_after(uint64_t origin_ns, uint64_t moment_ns)
{
    return moment_ns == 0 ? 0 : MAX(moment_ns - origin_ns, (uint64_t)1);
}

StepProgress execution_progress(const Execution *execution, const Server *server, uint32_t node_id,
                                uint64_t arrived_ns)
{
    const Operator *op = execution->by_node_id[node_id];
    if (op == NULL || op->placement.team != server->team || server->index >= op->team_size)
        return (StepProgress){0};
    const OperatorSlot *slot = &op->slots[server->index];
    const bool is_first = server->index == 0;
    return (StepProgress){.starts = slot->has_started,
                          .rows = slot->rows,
                          .time_ns = step_clock_read(&server->clock, &slot->time_ns),
                          .peak_bytes = is_first ? op->peak_bytes : 0,
                          .spilled_bytes = is_first ? op->spilled_bytes : 0,
                          .work_done = slot->work_done,
                          .work_total = slot->work_total,
                          .began_ns = time_after(arrived_ns, slot->began_ns),
                          .ended_ns = time_after(arrived_ns, slot->ended_ns)};
}

static void destroy_operator(Operator *op)
{
    if (op->team_size > 0 && op->ops->destroy != NULL)
        op->ops->destroy(op);
    for (size_t index = 0; index < op->team_size; index++)
        arena_destroy(&op->slots[index].scratch);
    for (size_t turn = 0; turn < op->node->inputs.count; turn++)
        destroy_operator(op->inputs[turn]);
}

void execution_destroy(Execution *execution)
{
    FOR_EACH (root, &execution->roots)
        destroy_operator(*root);
    Arena arena = execution->arena;
    arena_destroy(&arena);
}

static Operator *copy_operator(Arena *arena, const Operator *model, Operator *parent)
{
    const size_t input_count = model->node->inputs.count;
    assert(input_count == 0 || model->inputs != NULL);
    Operator *op = ARENA_NEW(arena, Operator);
    *op = (Operator){.ops = model->ops,
                     .node = model->node,
                     .plan = model->plan,
                     .execution = model->execution,
                     .statement = model->statement,
                     .arena = arena,
                     .parent = parent,
                     .turn = model->turn,
                     .inputs = ARENA_ARRAY(arena, Operator *, input_count),
                     .placement = model->placement,
                     .team_size = 1};
    for (size_t turn = 0; turn < input_count; turn++)
        op->inputs[turn] = copy_operator(arena, model->inputs[turn], op);
    return op;
}

static void charge_time_to_model(const Operator *model, Operator *copy)
{
    copy->slots[0].model_time_ns = slot_account(&model->slots[0]);
    for (size_t turn = 0; turn < model->node->inputs.count; turn++)
        charge_time_to_model(model->inputs[turn], copy->inputs[turn]);
}

static void add_counts(Operator *model, const Operator *copy)
{
    model->slots[0].rows += copy->slots[0].rows;
    model->spilled_bytes += copy->spilled_bytes;
    operator_note_memory(model, copy->peak_bytes);
    operator_note_method(model, atomic_load(&copy->method));
    for (size_t turn = 0; turn < model->node->inputs.count; turn++)
        add_counts(model->inputs[turn], copy->inputs[turn]);
}

/* What the operators take from the server's arena must not pile up, so it is lent another. Steps
 * further up would use that too, which is why their inflows have to wait. */
Status execution_run_afresh(Operator *model, Server *server, Error *err)
{
    const Arena lasting = server->arena;
    const Inflow *inflows = server->inflows;
    server->arena = (Arena){0};
    server->inflows = NULL;
    Operator *copy = copy_operator(&server->arena, model, model->parent);
    prepare_operator(copy);
    charge_time_to_model(model, copy);
    const Status status = operator_run(copy, server, err);
    add_counts(model, copy);
    destroy_operator(copy);
    arena_destroy(&server->arena);
    server->arena = lasting;
    server->inflows = inflows;
    return status;
}

Status execution_run_sample(const Operator *user, const PlanNode *source,
                            const OperatorOps *sink_ops, void *sink_state, Server *server,
                            Error *err)
{
    Operator model = {.ops = ops_by_kind[source->kind],
                      .node = source,
                      .plan = user->plan,
                      .execution = user->execution,
                      .statement = user->statement,
                      .placement = user->placement};
    OperatorSlot sink_slot = {0};
    Operator *sink = copy_operator(&server->arena, &model, NULL);
    sink->ops = sink_ops;
    sink->state = sink_state;
    sink->slots = &sink_slot;
    Operator *sample = copy_operator(&server->arena, &model, sink);
    sample->is_sample = true;
    prepare_operator(sample);
    const Status status = operator_run(sample, server, err);
    destroy_operator(sample);
    arena_destroy(&sink_slot.scratch);
    return status;
}

Operator *execution_shared_result(const Execution *execution, uint32_t index)
{
    return execution->roots.items[index];
}

KeyFilter *execution_filter(const Execution *execution, uint32_t filter_id)
{
    return &execution->filters[filter_id];
}

void operator_note_method(Operator *op, const char *method)
{
    atomic_store_explicit(&op->method, method, memory_order_relaxed);
}
