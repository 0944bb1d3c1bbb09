#include "worker/operator.h"

#include "common/clock.h"
#include "common/expressions/column_index.h"
#include "common/memory.h"
#include "worker/operator_slot.h"

void *operator_local(const Operator *op, size_t index)
{
    return op->slots[index].local;
}

Arena *operator_scratch(const Operator *op, const Server *server)
{
    return &op->slots[server->index].scratch;
}

ScanReaders operator_workers(const Operator *op)
{
    const StatementInfo *info = statement_info(op->statement);
    if (op->placement.team == TEAM_COORDINATOR) {
        static const PlanWorker coordinator = {.rank = 0, .server_count = 1};
        return (ScanReaders){&coordinator, 1, 0};
    }
    if (op->placement.is_single_server)
        return (ScanReaders){&op->selector, 1, info->worker_index};
    const size_t count = op->placement.is_single_worker ? 1 : op->plan->workers.count;
    return (ScanReaders){op->plan->workers.items, count, info->worker_index};
}

static TimeAccount *account_of(const Operator *op, const Server *server)
{
    return slot_account(&op->slots[server->index]);
}

Status operator_run(Operator *op, Server *server, Error *err)
{
    if (server->index >= op->team_size || op->placement.team != server->team) {
        for (size_t turn = 0; turn < op->node->inputs.count; turn++)
            TRY(operator_run(op->inputs[turn], server, err));
        return STATUS_OK;
    }
    OperatorSlot *slot = &op->slots[server->index];
    atomic_store_explicit(&slot->has_started, true, memory_order_relaxed);
    /* The rounds of a recursion can pass as quickly as batches. */
    TimeAccount *(*const charge)(StepClock *, TimeAccount *) =
        slot->model_time_ns != NULL ? step_clock_lap : step_clock_switch;
    TimeAccount *caller = charge(&server->clock, slot_account(slot));
    const Status status = op->ops->produce(op, server, err);
    charge(&server->clock, caller);
    atomic_store_explicit(&slot->ended_ns, server->clock.read_at_ns, memory_order_relaxed);
    return status;
}

Status operator_run_input(Operator *op, Server *server, size_t turn, Error *err)
{
    return operator_run(op->inputs[turn], server, err);
}

bool operator_is_unwanted(const Operator *op)
{
    for (; op->parent != NULL; op = op->parent) {
        if (op->ops->is_stopped != NULL)
            return op->ops->is_stopped(op);
        if (atomic_load(&op->is_refused))
            return true;
        /* A build side also feeds filters, which other workers use. */
        if (op->parent->node->kind == PLAN_JOIN && op->turn == 0)
            return false;
    }
    return false;
}

Status operator_emit_nothing(const Operator *op, Flow *flow, Error *err)
{
    if (operator_is_unwanted(op))
        *flow = FLOW_DONE;
    return statement_check(op->statement, err);
}

Status operator_emit(Operator *op, Server *server, const Batch *batch, Flow *flow, Error *err)
{
    if (batch->row_count == 0)
        return operator_emit_nothing(op, flow, err);
    TRY(statement_check(op->statement, err));
    assert(batch->row_count <= BATCH_MAX_ROWS && batch->column_count == op->node->outputs.count);
    TRY(memory_admit(0, err));
    operator_count_rows(op, server, batch->row_count);
    Operator *parent = op->parent;
    Flow parent_flow = FLOW_NEED_INPUT;
    TimeAccount *caller = step_clock_lap(&server->clock, account_of(parent, server));
    arena_reset(operator_scratch(parent, server));
    const Status status = parent->ops->consume(parent, server, op->turn, batch, &parent_flow, err);
    step_clock_lap(&server->clock, caller);
    if (parent_flow == FLOW_DONE) {
        *flow = FLOW_DONE;
        if (!atomic_exchange(&op->is_refused, true))
            statement_signal(op->statement);
    }
    return status;
}

Status operator_offer_marked(Operator *op, Server *server, const Batch *batch,
                             const size_t *positions, const uint8_t *marks, size_t count,
                             bool *is_taken, Error *err)
{
    Operator *parent = op->parent;
    *is_taken = false;
    if (parent->ops->consume_marked == NULL)
        return STATUS_OK;
    const Batch output =
        batch_project(operator_scratch(op, server), batch, positions, op->node->outputs.count);
    TimeAccount *caller = step_clock_lap(&server->clock, account_of(parent, server));
    arena_reset(operator_scratch(parent, server));
    const Status status =
        parent->ops->consume_marked(parent, server, &output, marks, count, is_taken, err);
    step_clock_lap(&server->clock, caller);
    if (*is_taken)
        operator_count_rows(op, server, count);
    return status;
}

/* A counter with one writer needs no locked instruction. */
static void add_to_own(_Atomic uint64_t *counter, uint64_t amount)
{
    atomic_store_explicit(counter, atomic_load_explicit(counter, memory_order_relaxed) + amount,
                          memory_order_relaxed);
}

void operator_count_rows(Operator *op, const Server *server, size_t count)
{
    add_to_own(&op->slots[server->index].rows, count);
}

void operator_begin_work(Operator *op, const Server *server, uint64_t total)
{
    OperatorSlot *slot = &op->slots[server->index];
    add_to_own(&slot->work_total, total);
    atomic_store_explicit(&slot->began_ns, clock_now_ns(), memory_order_relaxed);
}

void operator_count_work(Operator *op, const Server *server, uint64_t amount)
{
    add_to_own(&op->slots[server->index].work_done, amount);
}

void operator_begin_common_work(Operator *op, const Server *server, uint64_t total)
{
    const bool is_first = server->index == 0 && operator_workers(op).own_index == 0;
    operator_begin_work(op, server, is_first ? total : 0);
}

uint64_t operator_rows_taken(const Operator *op, const Server *server)
{
    return op->inputs[0]->slots[server->index].rows;
}

void operator_note_memory(Operator *op, uint64_t bytes)
{
    uint64_t seen = atomic_load_explicit(&op->peak_bytes, memory_order_relaxed);
    while (seen < bytes && !atomic_compare_exchange_weak(&op->peak_bytes, &seen, bytes))
        continue;
}

const size_t *operator_output_positions(const Operator *op, const ColumnList *layout)
{
    return column_positions(op->arena, &op->node->outputs, layout);
}

const size_t *column_positions(Arena *arena, const ColumnList *columns, const ColumnList *layout)
{
    size_t *positions = ARENA_ARRAY(arena, size_t, columns->count);
    ColumnIndex places = column_index_of(arena, layout);
    for (size_t index = 0; index < columns->count; index++) {
        positions[index] = column_index_find(&places, columns->items[index]);
        assert(positions[index] != SIZE_MAX);
    }
    return positions;
}

Status operator_emit_from(Operator *op, Server *server, const Batch *batch, const size_t *positions,
                          Flow *flow, Error *err)
{
    const size_t column_count = op->node->outputs.count;
    const size_t batch_rows = op->plan->options.batch_rows;
    Batch slice = {.columns = ARENA_ARRAY(operator_scratch(op, server), Vector, column_count),
                   .column_count = column_count,
                   .sequence = batch->sequence};
    for (size_t first = 0; first < batch->row_count && *flow != FLOW_DONE;) {
        /* A short tail rides with the slice before it. */
        const size_t left = batch->row_count - first;
        const size_t most = MIN(batch_rows + batch_rows / 2, (size_t)BATCH_MAX_ROWS);
        slice.row_count = left <= most ? left : batch_rows;
        for (size_t column = 0; column < column_count; column++)
            slice.columns[column] = vector_slice(&batch->columns[positions[column]], first);
        TRY(operator_emit(op, server, &slice, flow, err));
        first += slice.row_count;
    }
    return STATUS_OK;
}

/* While a server works on one inflow, it may turn only to those above it. */
static Status work_on_inflows(Server *server, bool *has_worked, Error *err)
{
    const Inflow *inflows = server->inflows;
    Status status = STATUS_OK;
    for (const Inflow *inflow = inflows; inflow != NULL && status == STATUS_OK && !*has_worked;
         inflow = inflow->above) {
        server->inflows = inflow->above;
        step_clock_switch(&server->clock, account_of(inflow->op, server));
        status = inflow->take(inflow->op, server, has_worked, err);
        step_clock_switch(&server->clock, NULL);
    }
    server->inflows = inflows;
    return status;
}

static Status sleep_on(Server *server, WaitEvent event, uint64_t epoch, Error *err)
{
    meter_wait_begin(&server->meter, event);
    const Status status = statement_sleep(server->statement, epoch, err);
    meter_wait_end(&server->meter);
    return status;
}

Status server_wait(Server *server, WaitEvent event, WaitCondition *is_met, void *context,
                   Error *err)
{
    TimeAccount *caller = step_clock_switch(&server->clock, NULL);
    for (;;) {
        const uint64_t epoch = statement_epoch(server->statement);
        if (is_met(context))
            break;
        bool has_worked = false;
        TRY(work_on_inflows(server, &has_worked, err));
        if (!has_worked)
            TRY(sleep_on(server, event, epoch, err));
    }
    step_clock_switch(&server->clock, caller);
    return STATUS_OK;
}

typedef struct BarrierWait {
    const atomic_size_t *arrivals;
    size_t needed;
} BarrierWait;

static bool has_everybody_arrived(void *context)
{
    const BarrierWait *wait = context;
    return atomic_load(wait->arrivals) >= wait->needed;
}

Status operator_barrier(Operator *op, Server *server, Error *err)
{
    if (op->team_size == 1)
        return STATUS_OK;
    const size_t earlier = atomic_fetch_add(&op->barrier_arrivals, 1);
    BarrierWait wait = {&op->barrier_arrivals, (earlier / op->team_size + 1) * op->team_size};
    const WaitEvent event =
        plan_sends_by_range(op->node) ? WAIT_RANGE_KEYS : WAIT_EXECUTION_MESSAGE;
    if (earlier + 1 < wait.needed)
        return server_wait(server, event, has_everybody_arrived, &wait, err);
    statement_signal(op->statement);
    return STATUS_OK;
}

Status operator_pass_through(Operator *op, Server *server, Error *err)
{
    for (size_t turn = 0; turn < op->node->inputs.count; turn++)
        TRY(operator_run_input(op, server, turn, err));
    return STATUS_OK;
}
