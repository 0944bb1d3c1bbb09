/* The window operator. Each server scatters its rows into buckets by the hash of their partition.
 * A bucket is then sorted, computed and emitted by one server, within its cache; one that is too
 * large for that, by the whole team. See README.md. */
#include "common/memory.h"
#include "worker/execution.h"
#include "worker/window/neighbours.h"
#include "worker/window/rank_filter.h"

enum { AIMED_BUCKET_ROWS = 32768, MOST_BUCKETS = 128, ALONE_MOST_ROWS = 8192 };

typedef struct WindowState {
    SortKeys keys;
    const ColumnList *layout;
    const size_t *output_positions; /* in the layout followed by the calls */
    size_t bucket_count;
    RowBuffer **buffers; /* by bucket and then server, or NULL once done with */
    CrewNote *notes;
    TeamSort *team_sort;
    atomic_size_t buckets_taken;
} WindowState;

typedef struct WindowLocal {
    RowBuffer **buckets;
    size_t *row_counts; /* of those, when its input ended */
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
    window->layout = &op->node->inputs.items[0]->outputs;
    ColumnList keys = {0};
    FOR_EACH (key, &node->keys)
        LIST_APPEND(op->arena, &keys, key->column);
    window->keys = (SortKeys){&node->keys, column_positions(op->arena, &keys, window->layout)};
    ColumnList given = {0};
    LIST_EXTEND(op->arena, &given, window->layout);
    FOR_EACH (call, &node->calls)
        LIST_APPEND(op->arena, &given, call->column);
    window->output_positions = operator_output_positions(op, &given);

    window->notes = ARENA_ARRAY(op->arena, CrewNote, 2 * op->team_size);
    window->bucket_count = choose_bucket_count(op);
    window->buffers = ARENA_ARRAY(op->arena, RowBuffer *, window->bucket_count * op->team_size);
    for (size_t index = 0; index < op->team_size; index++) {
        WindowLocal *local = operator_local(op, index);
        local->buckets = ARENA_ARRAY(op->arena, RowBuffer *, window->bucket_count);
        local->row_counts = ARENA_ARRAY(op->arena, size_t, window->bucket_count);
        for (size_t bucket = 0; bucket < window->bucket_count; bucket++)
            window->buffers[bucket * op->team_size + index] = local->buckets[bucket] =
                row_buffer_create(window->layout->count);
        if (node->is_partial)
            local->filter = rank_filter_create(&local->arena, op->plan, node);
    }
}

static Status consume(Operator *op, Server *server, size_t turn, const Batch *batch, Flow *flow,
                      Error *err)
{
    (void)turn;
    const WindowState *window = op->state;
    const WindowNode *node = &op->node->window;
    WindowLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    const Batch keys = batch_project(scratch, batch, window->keys.positions, node->keys.count);
    if (node->is_partial) {
        const Batch kept = rank_filter_apply(&local->filter, batch, keys.columns, scratch);
        if (kept.row_count == 0)
            return operator_emit_nothing(op, flow, err);
        return operator_emit_from(op, server, &kept, window->output_positions, flow, err);
    }
    if (window->bucket_count == 1) {
        row_buffer_append(local->buckets[0], batch);
        return STATUS_OK;
    }
    /* Table queues route by other bits of the same hash. */
    const uint64_t *hashes =
        vectors_hash(scratch, keys.columns, node->partition_count, batch->row_count);
    const uint32_t bucket_count = (uint32_t)window->bucket_count;
    uint32_t *targets = ARENA_ARRAY(scratch, uint32_t, batch->row_count);
    for (size_t row = 0; row < batch->row_count; row++)
        targets[row] = (uint16_t)(hashes[row] >> 16) * bucket_count >> 16;
    row_buffers_scatter(local->buckets, bucket_count, batch, targets, scratch);
    return STATUS_OK;
}

static Status emit_chunk(Crew *crew, const Chunk *chunk, CallState *states, Evaluator *merger,
                         Flow *flow, Error *err)
{
    const Sheet *sheet = chunk->sheet;
    const size_t input_count = sheet->view.column_count;
    const size_t call_count = crew->op->node->window.calls.count;
    const Batch batch = {ARENA_ARRAY(chunk->scratch, Vector, input_count + call_count),
                         input_count + call_count, .row_count = chunk->count};
    for (size_t column = 0; column < input_count; column++)
        batch.columns[column] = sheet_fetch(sheet, chunk->scratch, &sheet->view.columns[column],
                                            (Places){chunk->first, chunk->count});
    Vector *results = batch.columns + input_count;
    for (size_t call = 0; call < call_count; call++)
        TRY(call_compute(&states[call], chunk, &results[call], err));
    if (merger != NULL) {
        const Batch own = {arena_copy(chunk->scratch, results, call_count * sizeof *results),
                           call_count, .row_count = chunk->count};
        TRY(evaluator_run(merger, &own, chunk->scratch, results, err));
    }
    const WindowState *window = crew->op->state;
    return operator_emit_from(crew->op, crew->server, &batch, window->output_positions, flow, err);
}

static bool needs_peers(const WindowNode *node)
{
    FOR_EACH (call, &node->calls)
        if (window_call_needs_peers(call))
            return true;
    return false;
}

static Status compute_sheet(Crew *crew, RowBuffer *buffer, Flow *flow, Error *err)
{
    const WindowState *window = crew->op->state;
    const WindowNode *node = &crew->op->node->window;
    Sheet sheet = {.view = row_buffer_view(buffer, crew->arena), .layout = window->layout};
    sheet.own.count = sheet.view.row_count;
    TRY(crew_sort(crew, window->keys, &sheet.view, &sheet.order, err));
    if (node->spans_workers)
        TRY(neighbours_borrow_rows(crew, buffer, &sheet, err));
    CallState *states = NULL;
    if (sheet.own.count > 0) {
        TRY(sheet_divide(&sheet, crew, window->keys, node->partition_count, needs_peers(node),
                         err));
        TRY(calls_prepare(crew, &sheet, &states, err));
    }
    Evaluator *merger = NULL;
    if (node->spans_workers)
        TRY(neighbours_share_totals(crew, &sheet, states, &merger, err));
    Places share = crew_share_of(crew, sheet.own.count);
    share.first += sheet.own.first;
    while (states != NULL && share.count > 0 && *flow != FLOW_DONE) {
        const Places places = places_take(&share, crew->op->plan->options.batch_rows);
        const Chunk chunk = sheet_chunk(&sheet, crew_scratch(crew), places);
        TRY(emit_chunk(crew, &chunk, states, merger, flow, err));
    }
    return STATUS_OK;
}

static Status compute_bucket(Crew *crew, size_t bucket, Error *err)
{
    const Operator *op = crew->op;
    const WindowState *window = op->state;
    WindowLocal *local = operator_local(op, crew->server->index);
    RowBuffer **buffers = window->buffers + bucket * op->team_size;
    for (size_t column = crew->index; column < window->layout->count; column += crew->size)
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

static Status compute_buckets(Operator *op, Server *server, Error *err)
{
    WindowState *window = op->state;
    WindowLocal *local = operator_local(op, server->index);
    size_t lone_rows = 0;
    TRY(limit_lone_rows(op, &lone_rows, err));
    Crew crew = {.op = op,
                 .server = server,
                 .index = server->index,
                 .size = op->team_size,
                 .arena = &local->arena,
                 .sorter = &local->sorter,
                 .team_sort = &window->team_sort,
                 .notes = window->notes};
    for (size_t bucket = 0; bucket < window->bucket_count; bucket++)
        if (bucket_rows(op, bucket) > lone_rows)
            TRY(compute_bucket(&crew, bucket, err));

    CrewNote own_notes[2];
    crew.index = 0;
    crew.size = 1;
    crew.notes = own_notes;
    size_t bucket;
    while ((bucket = atomic_fetch_add(&window->buckets_taken, 1)) < window->bucket_count) {
        const size_t rows = bucket_rows(op, bucket);
        const bool is_wanted = rows > 0 && local->flow != FLOW_DONE;
        if (rows <= lone_rows && (is_wanted || op->node->window.spans_workers))
            TRY(compute_bucket(&crew, bucket, err));
    }
    return STATUS_OK;
}

static Status produce(Operator *op, Server *server, Error *err)
{
    const WindowState *window = op->state;
    WindowLocal *local = operator_local(op, server->index);
    TRY(operator_run_input(op, server, 0, err));
    if (op->node->window.is_partial)
        return STATUS_OK;
    for (size_t bucket = 0; bucket < window->bucket_count; bucket++)
        local->row_counts[bucket] = row_buffer_row_count(local->buckets[bucket]);
    TRY(operator_barrier(op, server, err));
    TRY(compute_buckets(op, server, err));
    run_sorter_destroy(&local->sorter);
    arena_destroy(&local->arena);
    return STATUS_OK;
}

static void destroy(Operator *op)
{
    const WindowState *window = op->state;
    team_sort_destroy(window->team_sort);
    for (size_t index = 0; index < window->bucket_count * op->team_size; index++)
        row_buffer_destroy(window->buffers[index]);
    for (size_t index = 0; index < op->team_size; index++) {
        WindowLocal *local = operator_local(op, index);
        if (op->node->window.is_partial)
            rank_filter_destroy(&local->filter);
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
