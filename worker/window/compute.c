#include "worker/window/compute.h"

static Status emit_chunk(Crew *crew, const WindowShape *shape, const Chunk *chunk,
                         CallState *states, Evaluator *merger, Flow *flow, Error *err)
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
    return operator_emit_from(crew->op, crew->server, &batch, shape->output_positions, flow, err);
}

Status compute_order(Crew *crew, const WindowShape *shape, const RowBuffer *buffer, Sheet *out,
                     Error *err)
{
    *out = (Sheet){.view = row_buffer_view(buffer, crew->arena), .layout = shape->layout};
    out->own.count = out->view.row_count;
    return crew_sort(crew, shape->keys, &out->view, &out->order, err);
}

Status compute_states(Crew *crew, const WindowShape *shape, Sheet *sheet, CallState **out,
                      Error *err)
{
    const WindowNode *node = &crew->op->node->window;
    *out = NULL;
    if (sheet->own.count == 0)
        return STATUS_OK;
    TRY(sheet_divide(sheet, crew, shape->keys, node->partition_count,
                     window_calls_need_peers(&node->calls), err));
    return calls_prepare(crew, sheet, out, err);
}

Status compute_rows(Crew *crew, const WindowShape *shape, const Sheet *sheet, CallState *states,
                    Evaluator *merger, Flow *flow, Error *err)
{
    Places share = crew_share_of(crew, sheet->own.count);
    share.first += sheet->own.first;
    while (states != NULL && share.count > 0 && *flow != FLOW_DONE) {
        const Places places = places_take(&share, crew->op->plan->options.batch_rows);
        const Chunk chunk = sheet_chunk(sheet, crew_scratch(crew), places);
        TRY(emit_chunk(crew, shape, &chunk, states, merger, flow, err));
        operator_count_work(crew->op, crew->server, places.count);
    }
    return STATUS_OK;
}
