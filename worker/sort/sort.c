/* The sort operator. Each server collects rows in a buffer of its own. Few rows are then sorted and
 * emitted by server 0 alone, after one barrier; many are merged and sorted by the whole team.
 * If any server has had to spill, all do, and the rows come back through merged_output.c. */
#include "common/memory.h"
#include "worker/join/key_filter.h"
#include "worker/sort/merged_output.h"
#include "worker/sort/presorted.h"
#include "worker/sort/team_sort.h"
#include "worker/sort/top_n.h"

enum { ALONE_MOST_ROWS = 8192, SLICES_PER_SERVER = 4 };

typedef struct SortState {
    SortKeys keys;
    size_t column_count;
    const size_t *output_positions;
    size_t end_wanted; /* OFFSET plus LIMIT */
    bool is_top_n;
    KeyFilter *filter;   /* NULL unless the bound is published */
    RowBuffer **buffers; /* by server; the first ends up with every row */
    KeyColumn *key_columns;
    TeamSort *team; /* NULL unless the team is sorting */
    ExternalSort *external;
    MergedOutput *merged;
    Batch view;
    const uint32_t *order;
    atomic_size_t columns_taken, keys_taken, slices_taken;
} SortState;

typedef struct SortLocal {
    RunSorter sorter;
    TopN top;
    Presorted presorted;
    Arena arena; /* key columns and the order */
    /* What the server had when its input ended. */
    size_t row_count, bytes, weight;
} SortLocal;

static void prepare_filter(Operator *op)
{
    SortState *sort = op->state;
    const SortNode *node = &op->node->sort;
    if (node->filter_id == 0)
        return;
    KeyFilter *filter = execution_filter(op->execution, node->filter_id);
    key_filter_open(filter);
    /* A filter's range cannot reach the far end of a wider key. */
    const Type type = plan_column_type(op->plan, node->keys.items[0].column);
    if (type_class(type) == CLASS_EXACT && power_of_ten(type.precision) <= INT64_MAX)
        sort->filter = filter;
}

static void prepare(Operator *op)
{
    SortState *sort = op->state;
    const SortNode *node = &op->node->sort;
    const ColumnList *layout = &op->node->inputs.items[0]->outputs;

    size_t *positions = ARENA_ARRAY(op->arena, size_t, node->keys.count);
    for (size_t key = 0; key < node->keys.count; key++)
        positions[key] = column_position(layout, node->keys.items[key].column);
    sort->keys = (SortKeys){&node->keys, positions};
    sort->key_columns = ARENA_ARRAY(op->arena, KeyColumn, node->keys.count);
    sort->column_count = layout->count;
    sort->output_positions = operator_output_positions(op, layout);
    sort->end_wanted = MIN(node->window.offset, ROW_BUFFER_MAX_ROWS) +
                       MIN(node->window.limit, ROW_BUFFER_MAX_ROWS);
    sort->is_top_n = sort->end_wanted < ROW_BUFFER_MAX_ROWS && node->keys.count > 0;
    sort->buffers = ARENA_ARRAY(op->arena, RowBuffer *, op->team_size);
    for (size_t index = 0; index < op->team_size; index++) {
        SortLocal *local = operator_local(op, index);
        local->top = (TopN){.keys = sort->keys, .kept_rows = sort->end_wanted};
        local->presorted.is_given_up = node->keys.count == 0;
        sort->buffers[index] = row_buffer_create(layout->count);
    }
    const SortShape shape = {sort->keys, layout->count, RUN_SORTER_ROW_BYTES};
    sort->external = external_sort_create(op, shape, sort->is_top_n ? sort->end_wanted : SIZE_MAX);
    sort->merged = merged_output_create(op, sort->keys, sort->output_positions);
    prepare_filter(op);
}

static void publish_bound(KeyFilter *filter, const KeyColumn *bound)
{
    if (filter == NULL || key_column_is_null(bound, 0))
        return;
    const int64_t value = (int64_t)key_column_exact(bound, 0);
    key_filter_narrow(filter, bound->is_descending ? value : INT64_MIN,
                      bound->is_descending ? INT64_MAX : value);
}

/* Whether it is too large for the work area, or for the row numbers of the team's merged rows. */
static bool claim_buffer(const Operator *op, const Server *server, const RowBuffer *buffer)
{
    ExternalSort *external = ((const SortState *)op->state)->external;
    return external_sort_claim(external, server, external_sort_weigh(external, buffer)) ||
           row_buffer_row_count(buffer) + BATCH_MAX_ROWS > ROW_BUFFER_MAX_ROWS / op->team_size;
}

static Status consume(Operator *op, Server *server, size_t turn, const Batch *batch, Flow *flow,
                      Error *err)
{
    (void)turn;
    const SortState *sort = op->state;
    if (op->node->sort.window.limit == 0) {
        *flow = FLOW_DONE;
        return STATUS_OK;
    }
    SortLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    RowBuffer **buffer = &sort->buffers[server->index];
    const Batch rows = top_n_filter(&local->top, scratch, batch);
    if (rows.row_count == 0)
        return STATUS_OK;
    TRY(memory_admit(0, err));
    row_buffer_append(*buffer, &rows);
    const size_t row_count = row_buffer_row_count(*buffer);
    const bool is_over = claim_buffer(op, server, *buffer);
    /* A cut is better than a spill if it frees half of the buffer. */
    const bool is_cut_due =
        is_over ? row_count >= 2 * sort->end_wanted : top_n_is_full(&local->top, *buffer);
    if (sort->is_top_n && is_cut_due) {
        TRY(memory_admit(row_count * RUN_SORTER_ROW_BYTES, err));
        top_n_cut(&local->top, buffer, &local->sorter, scratch);
        publish_bound(sort->filter, local->top.bound);
        local->presorted.is_given_up = true;
    } else if (is_over) {
        local->presorted.is_given_up = true;
        return external_sort_spill(sort->external, server, buffer, err);
    }
    presorted_note(&local->presorted, scratch, sort->keys, &rows);
    return STATUS_OK;
}

/* Emits the rows at some places of the order. */
static Status emit_places(Operator *op, Server *server, size_t first, size_t end, size_t slice,
                          Flow *flow, Error *err)
{
    const SortState *sort = op->state;
    return emit_sorted_rows(op, server,
                            &(SortedSpan){sort->view, sort->order + first, end - first, slice},
                            sort->output_positions, flow, err);
}

static Status emit_whole(Operator *op, Server *server, const SortJob *job, Error *err)
{
    Flow flow = FLOW_NEED_INPUT;
    return emit_places(op, server, job->first_wanted, job->end_wanted, 0, &flow, err);
}

/* A slice is whole extents, so that a load above keeps the order without writing short ones. */
static Status emit_slices(Operator *op, Server *server, const SortJob *job, Error *err)
{
    SortState *sort = op->state;
    const size_t extent_rows = op->plan->options.extent_rows;
    const size_t extents = (job->end_wanted - job->first_wanted) / extent_rows;
    const size_t slice_rows = extent_rows * (extents / (op->team_size * SLICES_PER_SERVER) + 1);
    Flow flow = FLOW_NEED_INPUT;
    while (flow != FLOW_DONE) {
        const size_t slice = atomic_fetch_add(&sort->slices_taken, 1);
        const size_t first = job->first_wanted + slice * slice_rows;
        if (first >= job->end_wanted)
            break;
        TRY(emit_places(op, server, first, MIN(first + slice_rows, job->end_wanted), slice, &flow,
                        err));
    }
    return STATUS_OK;
}

static void finish_merge(Operator *op, Arena *arena)
{
    SortState *sort = op->state;
    row_buffers_finish_merge(sort->buffers, op->team_size);
    sort->view = row_buffer_view(sort->buffers[0], arena);
}

static Status sort_alone(Operator *op, Server *server, const SortJob *job, Error *err)
{
    SortState *sort = op->state;
    SortLocal *local = operator_local(op, server->index);
    for (size_t column = 0; column < sort->column_count; column++)
        row_buffers_merge_column(sort->buffers, op->team_size, column);
    finish_merge(op, &local->arena);
    sort->order = sort_view(&local->arena, &local->sorter, sort->keys, &sort->view,
                            job->first_wanted, job->end_wanted);
    return emit_whole(op, server, job, err);
}

/* Leaves every row in the view, and its keys in their columns. */
static Status gather_rows(Operator *op, Server *server, Error *err)
{
    SortState *sort = op->state;
    SortLocal *local = operator_local(op, server->index);
    size_t index;
    while ((index = atomic_fetch_add(&sort->columns_taken, 1)) < sort->column_count)
        row_buffers_merge_column(sort->buffers, op->team_size, index);
    TRY(operator_barrier(op, server, err));
    if (server->index == 0)
        finish_merge(op, &local->arena);
    TRY(operator_barrier(op, server, err));
    while ((index = atomic_fetch_add(&sort->keys_taken, 1)) < sort->keys.list->count)
        sort->key_columns[index] =
            sort_key_column(&local->arena, &local->sorter, sort->keys, index, &sort->view);
    return operator_barrier(op, server, err);
}

static Status start_team(Operator *op, Arena *arena, SortJob job, Error *err)
{
    SortState *sort = op->state;
    TRY(memory_admit(job.row_count * TEAM_SORT_ROW_BYTES, err));
    job.order = ARENA_ARRAY(arena, uint32_t, job.row_count);
    sort->order = job.order;
    const Presorted **servers = ARENA_ARRAY(arena, const Presorted *, op->team_size);
    for (size_t index = 0; index < op->team_size; index++)
        servers[index] = &((const SortLocal *)operator_local(op, index))->presorted;
    if (presorted_arrange(servers, op->team_size, &job))
        operator_note_method(op, "already sorted");
    else
        sort->team = team_sort_create(&job, op->team_size);
    return STATUS_OK;
}

/* The work that can be counted is giving the rows out. */
static void begin_output(Operator *op, const Server *server)
{
    const LimitNode wanted = op->node->sort.window;
    if (wanted.offset == 0 && wanted.limit == NO_LIMIT)
        operator_begin_work(op, server, operator_rows_taken(op, server));
}

static Status sort_together(Operator *op, Server *server, const SortJob *job, Error *err)
{
    SortState *sort = op->state;
    SortLocal *local = operator_local(op, server->index);
    TRY(gather_rows(op, server, err));
    if (server->index == 0)
        TRY(start_team(op, &local->arena, *job, err));
    TRY(operator_barrier(op, server, err));
    if (sort->team != NULL)
        TRY(team_sort_run(sort->team, op, server, &local->sorter, err));
    run_sorter_destroy(&local->sorter);
    TRY(operator_barrier(op, server, err));
    if (server->index == 0) {
        team_sort_destroy(sort->team);
        sort->team = NULL;
    }
    begin_output(op, server);
    if (!op->node->sort.emits_in_order)
        return emit_slices(op, server, job, err);
    return server->index == 0 ? emit_whole(op, server, job, err) : STATUS_OK;
}

static Status sort_in_memory(Operator *op, Server *server, Error *err)
{
    const SortState *sort = op->state;
    const SortLocal *local = operator_local(op, server->index);
    SortJob job = {.keys = sort->key_columns, .key_count = sort->keys.list->count};
    size_t merged_bytes = 0;
    for (size_t index = 0; index < op->team_size; index++) {
        const SortLocal *other = operator_local(op, index);
        job.row_count += other->row_count;
        merged_bytes += index > 0 ? other->bytes : 0;
    }
    job.first_wanted = MIN(op->node->sort.window.offset, job.row_count);
    job.end_wanted = MIN(sort->end_wanted, job.row_count);
    if (job.first_wanted == job.end_wanted)
        return STATUS_OK;
    /* What was promised is now being allocated. */
    external_sort_claim(sort->external, server, (WorkClaim){.allocated = local->weight});
    if (server->index == 0) {
        operator_note_method(op, local->top.bound != NULL ? "top-N" : "radix");
        TRY(memory_admit(merged_bytes, err));
    }
    if (job.row_count > MIN(op->plan->options.extent_rows, (uint32_t)ALONE_MOST_ROWS))
        return sort_together(op, server, &job, err);
    return server->index == 0 ? sort_alone(op, server, &job, err) : STATUS_OK;
}

static Status sort_on_disk(Operator *op, Server *server, Error *err)
{
    const SortState *sort = op->state;
    const MergePlan *plan = NULL;
    operator_note_method(op, "external merge");
    TRY(external_sort_spill(sort->external, server, &sort->buffers[server->index], err));
    TRY(external_sort_plan(sort->external, server, NO_WHOLE_KEYS, &plan, err));
    begin_output(op, server);
    return merged_output_run(sort->merged, server, plan, err);
}

/* The steps above have copied what they keep, and may need the room. */
static void free_rows(Operator *op)
{
    SortState *sort = op->state;
    merged_output_destroy(sort->merged);
    for (size_t index = 0; index < op->team_size; index++) {
        SortLocal *local = operator_local(op, index);
        run_sorter_destroy(&local->sorter);
        arena_destroy(&local->arena);
        row_buffer_destroy(sort->buffers[index]);
        sort->buffers[index] = NULL;
    }
}

static Status produce(Operator *op, Server *server, Error *err)
{
    SortState *sort = op->state;
    SortLocal *local = operator_local(op, server->index);
    TRY(operator_run_input(op, server, 0, err));
    const RowBuffer *buffer = sort->buffers[server->index];
    const WorkClaim claim = external_sort_weigh(sort->external, buffer);
    local->row_count = row_buffer_row_count(buffer);
    local->bytes = row_buffer_bytes(buffer);
    local->weight = claim.allocated + claim.promised;
    TRY(operator_barrier(op, server, err));
    TRY(external_sort_has_spilled(sort->external) ? sort_on_disk(op, server, err)
                                                  : sort_in_memory(op, server, err));
    if (external_sort_leave(sort->external))
        free_rows(op);
    return STATUS_OK;
}

static void destroy(Operator *op)
{
    SortState *sort = op->state;
    team_sort_destroy(sort->team);
    external_sort_destroy(sort->external);
    free_rows(op);
    for (size_t index = 0; index < op->team_size; index++) {
        SortLocal *local = operator_local(op, index);
        top_n_destroy(&local->top);
        presorted_destroy(&local->presorted);
    }
}

const OperatorOps sort_ops = {
    .state_bytes = sizeof(SortState),
    .local_bytes = sizeof(SortLocal),
    .prepare = prepare,
    .produce = produce,
    .consume = consume,
    .destroy = destroy,
};
