#include "worker/window/neighbours.h"

#include "proto/batch_codec.h"
#include "worker/exchange/all_gather.h"

static Status gather_batches(const Crew *crew, const Batch *own, Batch **out, Error *err)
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

/* A count from each worker. */
static Status gather_counts(const Crew *crew, uint64_t own, uint64_t **out, Error *err)
{
    const ScanReaders workers = operator_workers(crew->op);
    const Text *parts = NULL;
    TRY(all_gather(crew->op, crew->server, (Text){(const char *)&own, sizeof own}, &parts, err));
    *out = ARENA_ARRAY(crew->arena, uint64_t, workers.worker_count);
    for (size_t index = 0; index < workers.worker_count; index++) {
        if (parts[index].length != sizeof own)
            return message_refuse(workers.workers[index].rank, "count", err);
        (*out)[index] = *(const uint64_t *)parts[index].bytes;
    }
    return STATUS_OK;
}

Status neighbours_share_ends(const Crew *crew, uint64_t row_count, const Batch *ends, PartList *out,
                             Error *err)
{
    uint64_t *row_counts = NULL;
    Batch *all_ends = NULL;
    TRY(gather_counts(crew, row_count, &row_counts, err));
    if (window_calls_reach(&crew->op->node->window.calls) > 0)
        TRY(gather_batches(crew, ends, &all_ends, err));
    for (size_t index = 0; index < operator_workers(crew->op).worker_count; index++)
        LIST_APPEND(crew->arena, out,
                    (Part){.ends = all_ends != NULL ? all_ends[index] : (Batch){0},
                           .own.rows = row_counts[index]});
    return STATUS_OK;
}

Status neighbours_share_totals(const Crew *crew, const Totals *own, PartList *parts, Error *err)
{
    const WindowCallList *calls = &crew->op->node->window.calls;
    const Batch row = {ARENA_ARRAY(crew->arena, Vector, calls->count), calls->count,
                       .row_count = 1};
    for (size_t call = 0; call < calls->count; call++) {
        const Type type = plan_column_type(crew->op->plan, calls->items[call].column);
        row.columns[call] =
            vector_from_values(crew->arena, type_class(type), &own->values[call], 1);
    }
    uint64_t *group_counts = NULL;
    Batch *rows = NULL;
    TRY(gather_counts(crew, own->groups, &group_counts, err));
    TRY(gather_batches(crew, &row, &rows, err));
    for (size_t index = 0; index < parts->count; index++) {
        Totals *totals = &parts->items[index].own;
        totals->groups = group_counts[index];
        totals->values = ARENA_ARRAY(crew->arena, Value, calls->count);
        for (size_t call = 0; call < calls->count; call++)
            totals->values[call] = vector_value(&rows[index].columns[call], 0);
    }
    return STATUS_OK;
}

/* What the crew's first member finds out for all. */
typedef struct Spanning {
    Sheet sheet;
    PartList parts; /* by worker */
} Spanning;

static Status borrow_from_workers(const Crew *crew, RowBuffer *buffer, Spanning *spanning,
                                  Error *err)
{
    Sheet *sheet = &spanning->sheet;
    const Batch ends =
        part_ends_of(crew->arena, sheet, window_calls_reach(&crew->op->node->window.calls));
    TRY(neighbours_share_ends(crew, sheet->own.count, &ends, &spanning->parts, err));
    TRY(parts_accumulate(crew->op, crew->arena, &spanning->parts, err));
    return part_borrow_rows(crew, &spanning->parts, operator_workers(crew->op).own_index, buffer,
                            sheet, err);
}

static Status add_up_workers(const Crew *crew, const Sheet *sheet, CallState *states,
                             PartList *parts, Error *err)
{
    Totals own;
    TRY(part_measure(crew, sheet, states, crew->arena, &own, err));
    TRY(neighbours_share_totals(crew, &own, parts, err));
    return parts_accumulate(crew->op, crew->arena, parts, err);
}

Status neighbours_compute_states(Crew *crew, const WindowShape *shape, RowBuffer *buffer,
                                 Sheet *sheet, CallState **states, Evaluator **merger, Error *err)
{
    Spanning *spanning = ARENA_NEW(crew->arena, Spanning);
    spanning->sheet = *sheet;
    if (crew->index == 0)
        TRY(borrow_from_workers(crew, buffer, spanning, err));
    TRY(crew_broadcast(crew, (void **)&spanning, err));
    *sheet = spanning->sheet;
    TRY(compute_states(crew, shape, sheet, states, err));
    if (crew->index == 0)
        TRY(add_up_workers(crew, sheet, *states, &spanning->parts, err));
    TRY(crew_wait(crew, err));
    *merger =
        part_take_totals(crew, &spanning->parts.items[operator_workers(crew->op).own_index], sheet);
    return STATUS_OK;
}
