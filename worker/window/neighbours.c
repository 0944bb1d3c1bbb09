#include "worker/window/neighbours.h"

#include "common/expressions/build.h"
#include "common/memory.h"
#include "proto/batch_codec.h"
#include "worker/exchange/all_gather.h"

static Status gather_batches(Crew *crew, const Batch *own, Batch **out, Error *err)
{
    const ScanReaders workers = operator_workers(crew->op);
    const MessageHeader header = {.source = statement_info(crew->op->statement)->rank};
    Message *encoded = NULL;
    const Text *parts = NULL;
    TRY(batch_encode(crew->arena, own, header, &encoded, err));
    const Status status = all_gather(crew->op, crew->server, message_text(encoded), &parts, err);
    message_release(encoded);
    TRY(status);
    *out = ARENA_ARRAY(crew->arena, Batch, workers.worker_count);
    for (size_t index = 0; index < workers.worker_count; index++)
        TRY(batch_decode(crew->arena, parts[index], workers.workers[index].rank, own->column_count,
                         &(*out)[index], err));
    return STATUS_OK;
}

/* The sums of a count over the workers before this one, and over those after it. */
static Status add_up_counts(Crew *crew, uint64_t own, uint64_t *before, uint64_t *after, Error *err)
{
    const ScanReaders workers = operator_workers(crew->op);
    const Text *parts = NULL;
    TRY(all_gather(crew->op, crew->server, (Text){(const char *)&own, sizeof own}, &parts, err));
    *before = *after = 0;
    for (size_t index = 0; index < workers.worker_count; index++) {
        if (parts[index].length != sizeof own)
            return message_refuse(workers.workers[index].rank, "count", err);
        if (index != workers.own_index)
            *(index < workers.own_index ? before : after) += *(const uint64_t *)parts[index].bytes;
    }
    return STATUS_OK;
}

/* The first and last `reach` rows, in order and none twice. */
static Batch end_rows(Arena *arena, const Sheet *sheet, size_t reach)
{
    const size_t count = MIN(sheet->view.row_count, 2 * reach);
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t index = 0; index < count; index++)
        rows[index] = sheet->order[index < reach ? index : sheet->view.row_count - count + index];
    return batch_select(arena, &sheet->view, rows, count);
}

/* Appends some places of the batches, taken as one sequence. */
static void append_places(Arena *arena, RowBuffer *buffer, const Batch *batches, Places places)
{
    for (const Batch *batch = batches; places.count > 0; batch++) {
        if (places.first >= batch->row_count) {
            places.first -= batch->row_count;
            continue;
        }
        const Places taken = places_take(&places, batch->row_count - places.first);
        const Batch slice = batch_slice(arena, batch, taken.first, taken.count);
        row_buffer_append(buffer, &slice);
        places.first = 0;
    }
}

static Status extend_sheet(Crew *crew, RowBuffer *buffer, Sheet *sheet, const Batch *ends,
                           size_t reach, Error *err)
{
    const ScanReaders workers = operator_workers(crew->op);
    size_t lent_before = 0;
    size_t lent_after = 0;
    for (size_t index = 0; index < workers.worker_count; index++) {
        lent_before += index < workers.own_index ? ends[index].row_count : 0;
        lent_after += index > workers.own_index ? ends[index].row_count : 0;
    }
    const size_t before = MIN(reach, lent_before);
    const size_t after = MIN(reach, lent_after);
    const size_t own = sheet->own.count;
    append_places(crew->arena, buffer, ends, (Places){lent_before - before, before});
    append_places(crew->arena, buffer, ends + workers.own_index + 1, (Places){0, after});
    sheet->view = row_buffer_view(buffer, crew->arena);

    TRY(memory_admit(sheet->view.row_count * sizeof(uint32_t), err));
    uint32_t *order = ARENA_ARRAY(crew->arena, uint32_t, sheet->view.row_count);
    for (size_t place = 0; place < before; place++)
        order[place] = (uint32_t)(own + place);
    memcpy(order + before, sheet->order, own * sizeof *order);
    for (size_t place = before + own; place < sheet->view.row_count; place++)
        order[place] = (uint32_t)place;
    sheet->order = order;
    sheet->own.first = before;
    sheet->rows_before -= before;
    sheet->rows_after -= after;
    return STATUS_OK;
}

static Status borrow_rows(Crew *crew, RowBuffer *buffer, Sheet *sheet, Error *err)
{
    TRY(add_up_counts(crew, sheet->own.count, &sheet->rows_before, &sheet->rows_after, err));
    const size_t reach = window_calls_reach(&crew->op->node->window.calls);
    if (reach == 0)
        return STATUS_OK;
    const Batch own = end_rows(crew->arena, sheet, reach);
    Batch *ends = NULL;
    TRY(gather_batches(crew, &own, &ends, err));
    return sheet->own.count > 0 ? extend_sheet(crew, buffer, sheet, ends, reach, err) : STATUS_OK;
}

Status neighbours_borrow_rows(Crew *crew, RowBuffer *buffer, Sheet *sheet, Error *err)
{
    Sheet *extended = arena_copy(crew->arena, sheet, sizeof *sheet);
    if (crew->index == 0)
        TRY(borrow_rows(crew, buffer, extended, err));
    TRY(crew_broadcast(crew, (void **)&extended, err));
    *sheet = *extended;
    return STATUS_OK;
}

typedef struct Totals {
    const Batch *workers; /* a row with a column per call, or no rows */
    uint64_t groups_before;
} Totals;

static bool takes_totals(const WindowCall *call, size_t edge)
{
    return window_kind_is_aggregate(call->kind) && edge_is_unbounded(call->frame.edges[edge]);
}

static Status count_groups(Crew *crew, const Sheet *sheet, uint64_t *groups_before, Error *err)
{
    size_t first = 0;
    size_t end = 0;
    if (sheet->groups.starts != NULL) {
        first = segments_find(&sheet->groups, sheet->own.first);
        end = segments_find(&sheet->groups, places_end(sheet->own) - 1) + 1;
    }
    uint64_t groups_after = 0;
    TRY(add_up_counts(crew, end - first, groups_before, &groups_after, err));
    *groups_before -= first;
    return STATUS_OK;
}

static Status gather_totals(Crew *crew, const Sheet *sheet, CallState *states, Totals *out,
                            Error *err)
{
    TRY(count_groups(crew, sheet, &out->groups_before, err));
    const WindowCallList *calls = &crew->op->node->window.calls;
    const Batch own = {ARENA_ARRAY(crew->arena, Vector, calls->count), calls->count,
                       .row_count = states != NULL};
    const Chunk chunk = {.sheet = sheet, .scratch = crew->arena, .count = 1};
    uint32_t start = (uint32_t)sheet->own.first;
    uint32_t end = (uint32_t)places_end(sheet->own);
    const Frames everything = {{{&start, &end}}, 1};
    for (size_t index = 0; index < calls->count; index++) {
        const WindowCall *call = &calls->items[index];
        own.columns[index] = vector_constant(crew->arena, CLASS_EXACT, (Value){.is_null = true});
        if (states != NULL && (takes_totals(call, FRAME_START) || takes_totals(call, FRAME_END)))
            TRY(call_aggregate(&states[index], &chunk, &everything, &own.columns[index], err));
    }
    Batch *batches = NULL;
    TRY(gather_batches(crew, &own, &batches, err));
    out->workers = batches;
    return STATUS_OK;
}

/* `total` is never NULL. */
static const Expr *merge(Arena *arena, WindowKind kind, const Expr *result, const Expr *total)
{
    if (kind == WINDOW_COUNT || kind == WINDOW_SUM)
        return expr_coalesce(
            arena, expr_cast(arena, expr_call(arena, "+", result, total), result->type), total);
    const Comparison better = kind == WINDOW_MIN ? COMPARE_LESS : COMPARE_GREATER;
    return expr_if(arena, expr_compare(arena, better, result, total), result, total);
}

static const Expr *merged_result(const Crew *crew, const Totals *totals, size_t call_index)
{
    Arena *arena = crew->arena;
    const WindowCall *call = &crew->op->node->window.calls.items[call_index];
    const Type type = plan_column_type(crew->op->plan, call->column);
    const ScanReaders workers = operator_workers(crew->op);
    const Expr *others = NULL;
    for (size_t index = 0; index < workers.worker_count; index++) {
        const Batch *batch = &totals->workers[index];
        if (index == workers.own_index || batch->row_count == 0 ||
            !takes_totals(call, index < workers.own_index ? FRAME_START : FRAME_END))
            continue;
        const Value value = vector_value(&batch->columns[call_index], 0);
        if (value.is_null)
            continue;
        const Expr *total = expr_constant(arena, type, value);
        others = others != NULL ? merge(arena, call->kind, others, total) : total;
    }
    const Expr *result = expr_column(arena, call->column, type);
    return others != NULL ? merge(arena, call->kind, result, others) : result;
}

Status neighbours_share_totals(Crew *crew, Sheet *sheet, CallState *states, Evaluator **merger,
                               Error *err)
{
    Totals *totals = ARENA_NEW(crew->arena, Totals);
    if (crew->index == 0)
        TRY(gather_totals(crew, sheet, states, totals, err));
    TRY(crew_broadcast(crew, (void **)&totals, err));
    sheet->groups_before = totals->groups_before;
    const WindowCallList *calls = &crew->op->node->window.calls;
    ExprList *results = ARENA_NEW(crew->arena, ExprList);
    ColumnList *layout = ARENA_NEW(crew->arena, ColumnList);
    for (size_t index = 0; index < calls->count; index++) {
        LIST_APPEND(crew->arena, results, merged_result(crew, totals, index));
        LIST_APPEND(crew->arena, layout, calls->items[index].column);
    }
    *merger = evaluator_create(crew->arena, results, layout);
    return STATUS_OK;
}
