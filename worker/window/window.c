/* The window operator. Each server scatters its rows into buckets by the hash of their partition.
 * A bucket is then sorted, computed and emitted by one server, within its cache; one that is too
 * large for that, by the whole team. Rows that outgrow the work area go through an external sort
 * instead. See README.md. */
#include "common/memory.h"
#include "worker/execution.h"
#include "worker/window/neighbours.h"
#include "worker/window/rank_filter.h"
#include "worker/window/spilled_window.h"

enum {
    AIMED_BUCKET_ROWS = 32768,
    MOST_BUCKETS = 128,
    ALONE_MOST_ROWS = 8192,
    CALL_ROW_BYTES = 16, /* about what a call's structures take for a row */
    BUCKETS_WEIGHED_PER_BATCH = 16
};

typedef struct WindowState {
    WindowShape shape;
    ExternalSort *external;
    SpilledWindow *spilled;
    size_t bucket_count;
    RowBuffer **buffers; /* by bucket and then server, or NULL once done with */
    CrewNote *notes;
    TeamSort *team_sort;
    atomic_size_t buckets_taken;
} WindowState;

typedef struct WindowLocal {
    RowBuffer **buckets;
    size_t *row_counts; /* of those, when its input ended */
    size_t batch_count;
    RowBuffer *run; /* once the server is spilling, its rows go here instead */
    RankFilter filter;
    RunSorter sorter;
    Arena arena;
    Flow flow;
} WindowLocal;

static size_t choose_bucket_count(const Operator *op)
{
    if (op->node->window.partition_count == 0 || op->node->window.is_partial)
        return 1;
    const double rows =
        op->node->inputs.items[0]->estimated_rows / (double)operator_workers(op).worker_count;
    const double count = rows / MIN(op->plan->options.extent_rows, (uint32_t)AIMED_BUCKET_ROWS);
    const size_t most = MAX((size_t)MOST_BUCKETS, 4 * op->team_size);
    return (size_t)MIN(count + 1, (double)most);
}

static void prepare(Operator *op)
{
    WindowState *window = op->state;
    const WindowNode *node = &op->node->window;
    window->shape.layout = &op->node->inputs.items[0]->outputs;
    ColumnList keys = {0};
    FOR_EACH (key, &node->keys)
        LIST_APPEND(op->arena, &keys, key->column);
    window->shape.keys =
        (SortKeys){&node->keys, column_positions(op->arena, &keys, window->shape.layout)};
    ColumnList given = {0};
    LIST_EXTEND(op->arena, &given, window->shape.layout);
    FOR_EACH (call, &node->calls)
        LIST_APPEND(op->arena, &given, call->column);
    window->shape.output_positions = operator_output_positions(op, &given);

    const SortShape sorted = {window->shape.keys, window->shape.layout->count,
                              RUN_SORTER_ROW_BYTES + node->calls.count * CALL_ROW_BYTES};
    window->external = external_sort_create(op, sorted, SIZE_MAX);
    window->spilled = spilled_window_create(op, &window->shape);
    window->notes = ARENA_ARRAY(op->arena, CrewNote, 2 * op->team_size);
    window->bucket_count = choose_bucket_count(op);
    window->buffers = ARENA_ARRAY(op->arena, RowBuffer *, window->bucket_count * op->team_size);
    for (size_t index = 0; index < op->team_size; index++) {
        WindowLocal *local = operator_local(op, index);
        local->buckets = ARENA_ARRAY(op->arena, RowBuffer *, window->bucket_count);
        local->row_counts = ARENA_ARRAY(op->arena, size_t, window->bucket_count);
        for (size_t bucket = 0; bucket < window->bucket_count; bucket++)
            window->buffers[bucket * op->team_size + index] = local->buckets[bucket] =
                row_buffer_create(window->shape.layout->count);
        if (node->is_partial)
            local->filter = rank_filter_create(&local->arena, op->plan, node);
    }
}

/* Moves the server's buckets to disk, in as few runs as may be. */
static Status start_spilling(Operator *op, Server *server, Error *err)
{
    const WindowState *window = op->state;
    WindowLocal *local = operator_local(op, server->index);
    for (size_t bucket = 0; bucket < window->bucket_count; bucket++) {
        RowBuffer **rows = &window->buffers[bucket * op->team_size + server->index];
        if (local->run == NULL) {
            local->run = *rows;
        } else {
            const Batch view = row_buffer_view(*rows, operator_scratch(op, server));
            TRY(external_sort_add(window->external, server, &local->run, &view, err));
            row_buffer_destroy(*rows);
        }
        *rows = NULL;
    }
    return external_sort_spill(window->external, server, &local->run, err);
}

/* A server works on one bucket at a time, which has the rows of the whole team. */
static WorkClaim weigh_buckets(const Operator *op, const WindowLocal *local)
{
    const WindowState *window = op->state;
    WorkClaim all = {0};
    size_t most_promised = 0;
    for (size_t bucket = 0; bucket < window->bucket_count; bucket++) {
        const WorkClaim claim = external_sort_weigh(window->external, local->buckets[bucket]);
        all.allocated += claim.allocated;
        all.promised += claim.promised;
        most_promised = MAX(most_promised, claim.allocated + claim.promised);
    }
    all.promised = MIN(all.promised, most_promised * op->team_size);
    return all;
}

static void add_to_buckets(const Operator *op, WindowLocal *local, const Batch *batch,
                           const Batch *keys, Arena *scratch)
{
    const WindowState *window = op->state;
    if (window->bucket_count == 1) {
        row_buffer_append(local->buckets[0], batch);
        return;
    }
    /* Table queues route by other bits of the same hash. */
    const uint64_t *hashes =
        vectors_hash(scratch, keys->columns, op->node->window.partition_count, batch->row_count);
    const uint32_t bucket_count = (uint32_t)window->bucket_count;
    uint32_t *targets = ARENA_ARRAY(scratch, uint32_t, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        targets[row] = (uint16_t)(hashes[row] >> 16) * bucket_count >> 16;
    row_buffers_scatter(local->buckets, bucket_count, batch, targets, scratch);
}

static Status consume(Operator *op, Server *server, size_t turn, const Batch *batch, Flow *flow,
                      Error *err)
{
    (void)turn;
    const WindowState *window = op->state;
    const WindowNode *node = &op->node->window;
    WindowLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    const Batch keys =
        batch_project(scratch, batch, window->shape.keys.positions, node->keys.count);
    if (node->is_partial) {
        const Batch kept = rank_filter_apply(&local->filter, batch, keys.columns, scratch);
        if (kept.row_count == 0)
            return operator_emit_nothing(op, flow, err);
        return operator_emit_from(op, server, &kept, window->shape.output_positions, flow, err);
    }
    if (local->run != NULL)
        return external_sort_add(window->external, server, &local->run, batch, err);
    add_to_buckets(op, local, batch, &keys, scratch);
    const bool is_due =
        ++local->batch_count % (window->bucket_count / BUCKETS_WEIGHED_PER_BATCH + 1) == 0;
    if (is_due && external_sort_claim(window->external, server, weigh_buckets(op, local)))
        return start_spilling(op, server, err);
    return STATUS_OK;
}

static Status compute_sheet(Crew *crew, RowBuffer *buffer, Flow *flow, Error *err)
{
    const WindowState *window = crew->op->state;
    Sheet sheet;
    CallState *states = NULL;
    Evaluator *merger = NULL;
    TRY(compute_order(crew, &window->shape, buffer, &sheet, err));
    if (crew->op->node->window.spans_workers)
        TRY(neighbours_compute_states(crew, &window->shape, buffer, &sheet, &states, &merger, err));
    else
        TRY(compute_states(crew, &window->shape, &sheet, &states, err));
    return compute_rows(crew, &window->shape, &sheet, states, merger, flow, err);
}

static Status compute_bucket(Crew *crew, size_t bucket, Error *err)
{
    const Operator *op = crew->op;
    const WindowState *window = op->state;
    WindowLocal *local = operator_local(op, crew->server->index);
    RowBuffer **buffers = window->buffers + bucket * op->team_size;
    for (size_t column = crew->index; column < window->shape.layout->count; column += crew->size)
        row_buffers_merge_column(buffers, op->team_size, column);
    TRY(crew_wait(crew, err));
    if (crew->index == 0)
        row_buffers_finish_merge(buffers, op->team_size);
    TRY(crew_wait(crew, err));
    TRY(compute_sheet(crew, buffers[0], &local->flow, err));
    TRY(crew_wait(crew, err));
    if (crew->index == 0) {
        row_buffer_destroy(buffers[0]);
        buffers[0] = NULL;
    }
    arena_reset(crew->arena);
    return STATUS_OK;
}

static size_t bucket_rows(const Operator *op, size_t bucket)
{
    size_t rows = 0;
    for (size_t index = 0; index < op->team_size; index++)
        rows += ((const WindowLocal *)operator_local(op, index))->row_counts[bucket];
    return rows;
}

/* The most rows that one server takes on, if it is not to hold the others up. */
static Status limit_lone_rows(const Operator *op, size_t *out, Error *err)
{
    const WindowState *window = op->state;
    size_t total_rows = 0;
    for (size_t bucket = 0; bucket < window->bucket_count; bucket++) {
        const size_t rows = bucket_rows(op, bucket);
        if (rows > ROW_BUFFER_MAX_ROWS / 2)
            return error_at(err, 0, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                            "a window cannot have more than %zu rows of a partition on one worker",
                            ROW_BUFFER_MAX_ROWS / 2);
        total_rows += rows;
    }
    const size_t few_rows = MIN(op->plan->options.extent_rows, (uint32_t)ALONE_MOST_ROWS);
    *out = MAX(total_rows / (2 * op->team_size), few_rows);
    return STATUS_OK;
}

static Crew crew_of_one(Operator *op, Server *server, CrewNote own_notes[2])
{
    WindowLocal *local = operator_local(op, server->index);
    return (Crew){.op = op,
                  .server = server,
                  .size = 1,
                  .arena = &local->arena,
                  .sorter = &local->sorter,
                  .notes = own_notes};
}

static Status compute_buckets(Operator *op, Server *server, Error *err)
{
    WindowState *window = op->state;
    const WindowLocal *local = operator_local(op, server->index);
    size_t lone_rows = 0;
    TRY(limit_lone_rows(op, &lone_rows, err));
    Crew crew = crew_of_one(op, server, window->notes);
    crew.index = server->index;
    crew.size = op->team_size;
    crew.team_sort = &window->team_sort;
    for (size_t bucket = 0; bucket < window->bucket_count; bucket++)
        if (bucket_rows(op, bucket) > lone_rows)
            TRY(compute_bucket(&crew, bucket, err));

    CrewNote own_notes[2];
    crew = crew_of_one(op, server, own_notes);
    size_t bucket;
    while ((bucket = atomic_fetch_add(&window->buckets_taken, 1)) < window->bucket_count) {
        const size_t rows = bucket_rows(op, bucket);
        const bool is_wanted = rows > 0 && local->flow != FLOW_DONE;
        if (rows <= lone_rows && (is_wanted || op->node->window.spans_workers))
            TRY(compute_bucket(&crew, bucket, err));
    }
    return STATUS_OK;
}

static Status compute_spilled(Operator *op, Server *server, Error *err)
{
    const WindowState *window = op->state;
    WindowLocal *local = operator_local(op, server->index);
    operator_note_method(op, "external merge");
    TRY(local->run == NULL ? start_spilling(op, server, err)
                           : external_sort_spill(window->external, server, &local->run, err));
    CrewNote own_notes[2];
    Crew crew = crew_of_one(op, server, own_notes);
    return spilled_window_run(window->spilled, window->external, &crew, err);
}

static Status produce(Operator *op, Server *server, Error *err)
{
    const WindowState *window = op->state;
    WindowLocal *local = operator_local(op, server->index);
    TRY(operator_run_input(op, server, 0, err));
    if (op->node->window.is_partial)
        return STATUS_OK;
    for (size_t bucket = 0; local->run == NULL && bucket < window->bucket_count; bucket++)
        local->row_counts[bucket] = row_buffer_row_count(local->buckets[bucket]);
    TRY(operator_barrier(op, server, err));
    operator_begin_work(op, server, operator_rows_taken(op, server));
    TRY(external_sort_has_spilled(window->external) ? compute_spilled(op, server, err)
                                                    : compute_buckets(op, server, err));
    external_sort_leave(window->external);
    run_sorter_destroy(&local->sorter);
    arena_destroy(&local->arena);
    return STATUS_OK;
}

static void destroy(Operator *op)
{
    const WindowState *window = op->state;
    team_sort_destroy(window->team_sort);
    spilled_window_destroy(window->spilled);
    external_sort_destroy(window->external);
    for (size_t index = 0; index < window->bucket_count * op->team_size; index++)
        row_buffer_destroy(window->buffers[index]);
    for (size_t index = 0; index < op->team_size; index++) {
        WindowLocal *local = operator_local(op, index);
        if (op->node->window.is_partial)
            rank_filter_destroy(&local->filter);
        row_buffer_destroy(local->run);
        run_sorter_destroy(&local->sorter);
        arena_destroy(&local->arena);
    }
}

const OperatorOps window_ops = {
    .state_bytes = sizeof(WindowState),
    .local_bytes = sizeof(WindowLocal),
    .prepare = prepare,
    .produce = produce,
    .consume = consume,
    .destroy = destroy,
};
