#include "worker/sort/merged_output.h"

/* A load above ends an extent wherever another server's rows follow, so stretches are few. */
enum { STRETCHES_PER_SERVER = 4, WORKER_SEQUENCE_SHIFT = 32 };

/* A slice in memory. */
typedef struct Tray {
    RowBuffer *rows;
    Arena arena;
    SortedSpan span;
    atomic_bool is_ready;
} Tray;

struct MergedOutput {
    Operator *op;
    SortKeys keys;
    const size_t *positions;
    Tray *trays; /* in order, slice s is in tray s % tray_count; otherwise each server has one */
    size_t tray_count;
    atomic_size_t taken, emitted; /* slices, or stretches of them */
    atomic_bool is_over;
};

typedef struct Reader {
    MergedOutput *output;
    Server *server;
    const MergePlan *plan;
} Reader;

Status emit_sorted_rows(Operator *op, Server *server, const SortedSpan *span,
                        const size_t *positions, Flow *flow, Error *err)
{
    Arena *scratch = operator_scratch(op, server);
    const size_t batch_rows = op->plan->options.batch_rows;
    for (size_t first = 0; first < span->count && *flow != FLOW_DONE; first += batch_rows) {
        TRY(statement_check(op->statement, err));
        arena_reset(scratch);
        Batch batch = batch_select(scratch, &span->view, span->order + first,
                                   MIN(span->count - first, batch_rows));
        batch.sequence = operator_workers(op).own_index << WORKER_SEQUENCE_SHIFT | span->sequence;
        TRY(operator_emit_from(op, server, &batch, positions, flow, err));
        operator_count_work(op, server, batch.row_count);
    }
    return STATUS_OK;
}

MergedOutput *merged_output_create(Operator *op, SortKeys keys, const size_t *positions)
{
    MergedOutput *output = ARENA_NEW(op->arena, MergedOutput);
    *output = (MergedOutput){.op = op,
                             .keys = keys,
                             .positions = positions,
                             .trays = ARENA_ZEROED(op->arena, Tray, op->team_size + 1),
                             .tray_count = op->team_size + 1};
    return output;
}

static void empty_tray(Tray *tray)
{
    row_buffer_destroy(tray->rows);
    tray->rows = NULL;
    arena_destroy(&tray->arena);
    tray->is_ready = false;
}

void merged_output_destroy(MergedOutput *output)
{
    for (size_t tray = 0; tray < output->tray_count; tray++)
        empty_tray(&output->trays[tray]);
}

static Status fill_tray(const Reader *reader, Tray *tray, size_t slice, Error *err)
{
    const MergePlan *plan = reader->plan;
    tray->rows = row_buffer_create(reader->output->op->inputs[0]->node->outputs.count);
    TRY(run_merge_read(plan->merge, reader->server, &plan->slices.items[slice], tray->rows, err));
    SortedSpan *span = &tray->span;
    *span = (SortedSpan){.view = row_buffer_view(tray->rows, &tray->arena),
                         .count = row_buffer_row_count(tray->rows)};
    RunSorter sorter = {0};
    if (span->count > 0)
        span->order =
            sort_view(&tray->arena, &sorter, reader->output->keys, &span->view, 0, span->count);
    run_sorter_destroy(&sorter);
    return STATUS_OK;
}

static Status emit_stretches(const Reader *reader, Error *err)
{
    MergedOutput *output = reader->output;
    Tray *tray = &output->trays[reader->server->index];
    const size_t slice_count = reader->plan->slices.count;
    const size_t length = slice_count / (output->op->team_size * STRETCHES_PER_SERVER) + 1;
    for (Flow flow = FLOW_NEED_INPUT; flow != FLOW_DONE;) {
        const size_t stretch = atomic_fetch_add(&output->taken, 1);
        const size_t end = MIN((stretch + 1) * length, slice_count);
        if (stretch * length >= end)
            break;
        for (size_t slice = stretch * length; slice < end && flow != FLOW_DONE; slice++) {
            TRY(fill_tray(reader, tray, slice, err));
            tray->span.sequence = stretch;
            TRY(emit_sorted_rows(output->op, reader->server, &tray->span, output->positions, &flow,
                                 err));
            empty_tray(tray);
        }
    }
    return STATUS_OK;
}

static bool may_take(const Reader *reader, size_t slice)
{
    return slice < reader->plan->slices.count &&
           slice < reader->output->emitted + reader->output->tray_count;
}

/* Does nothing unless a slice is left and has a free tray. */
static Status fill_next_tray(const Reader *reader, Error *err)
{
    MergedOutput *output = reader->output;
    size_t slice = output->taken;
    if (!may_take(reader, slice) ||
        !atomic_compare_exchange_strong(&output->taken, &slice, slice + 1))
        return STATUS_OK;
    Tray *tray = &output->trays[slice % output->tray_count];
    TRY(fill_tray(reader, tray, slice, err));
    tray->is_ready = true;
    statement_signal(output->op->statement);
    return STATUS_OK;
}

static bool has_news_for_helper(void *context)
{
    const Reader *reader = context;
    return reader->output->is_over || may_take(reader, reader->output->taken);
}

static Status work_ahead(Reader *reader, Error *err)
{
    while (!reader->output->is_over) {
        TRY(fill_next_tray(reader, err));
        TRY(server_wait(reader->server, WAIT_EXECUTION_MESSAGE, has_news_for_helper, reader, err));
    }
    return STATUS_OK;
}

static Tray *next_tray(const MergedOutput *output)
{
    return &output->trays[output->emitted % output->tray_count];
}

static bool has_news_for_emitter(void *context)
{
    const Reader *reader = context;
    return next_tray(reader->output)->is_ready || may_take(reader, reader->output->taken);
}

static Status emit_in_order(Reader *reader, Error *err)
{
    MergedOutput *output = reader->output;
    LimitNode wanted = output->op->node->sort.window;
    Flow flow = FLOW_NEED_INPUT;
    while (output->emitted < reader->plan->slices.count && wanted.limit > 0 && flow != FLOW_DONE) {
        TRY(server_wait(reader->server, WAIT_EXECUTION_MESSAGE, has_news_for_emitter, reader, err));
        Tray *tray = next_tray(output);
        if (!tray->is_ready) {
            TRY(fill_next_tray(reader, err));
            continue;
        }
        SortedSpan span = tray->span;
        const size_t skipped = MIN(wanted.offset, span.count);
        span.count = MIN(span.count - skipped, wanted.limit);
        span.order = span.count > 0 ? span.order + skipped : NULL;
        wanted = (LimitNode){wanted.offset - skipped, wanted.limit - span.count};
        TRY(emit_sorted_rows(output->op, reader->server, &span, output->positions, &flow, err));
        empty_tray(tray);
        output->emitted++;
        statement_signal(output->op->statement);
    }
    output->is_over = true;
    statement_signal(output->op->statement);
    return STATUS_OK;
}

Status merged_output_run(MergedOutput *output, Server *server, const MergePlan *plan, Error *err)
{
    const SortNode *node = &output->op->node->sort;
    Reader reader = {output, server, plan};
    if (!node->emits_in_order && node->window.offset == 0 && node->window.limit == NO_LIMIT)
        return emit_stretches(&reader, err);
    return server->index == 0 ? emit_in_order(&reader, err) : work_ahead(&reader, err);
}
