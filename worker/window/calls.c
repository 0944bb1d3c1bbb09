#include "worker/window/calls.h"

#include "worker/window/navigation.h"
#include "worker/window/ranking.h"

/* Calls on one column, such as the two that make an average, share what they can. */
static Status prepare_presence(CallState *state, const CallState *first, Crew *crew,
                               const Sheet *sheet, Error *err)
{
    for (const CallState *other = first; other < state; other++) {
        if (other->argument == state->argument && other->presence.counts != NULL) {
            state->presence = other->presence;
            return STATUS_OK;
        }
    }
    return presence_build(&state->presence, crew, sheet, state->argument, err);
}

static Status prepare_aggregate(CallState *state, Crew *crew, const Sheet *sheet, Error *err)
{
    const WindowKind kind = state->call->kind;
    if (state->call->is_distinct || kind >= WINDOW_QUANTILE) {
        state->method = METHOD_SLIDING;
        return sliding_frames_build(&state->sliding, crew, sheet, state->call, err);
    }
    if (kind == WINDOW_CONCATENATE) {
        state->method = METHOD_TEXT_RUNS;
        return text_runs_build(&state->texts, crew, sheet, state->argument, err);
    }
    if (kind == WINDOW_COUNT)
        return STATUS_OK;
    if (kind == WINDOW_SUM && state->argument->form == FORM_EXACT) {
        state->method = METHOD_EXACT_SUMS;
        return exact_sums_build(&state->sums, crew, sheet, state->argument, err);
    }
    state->method = METHOD_FOLD;
    return range_fold_build(&state->fold, crew, sheet, kind, state->argument, err);
}

Status calls_prepare(Crew *crew, const Sheet *sheet, CallState **out, Error *err)
{
    const WindowNode *node = &crew->op->node->window;
    const SortKey *order_key =
        node->keys.count > node->partition_count ? &node->keys.items[node->partition_count] : NULL;
    CallState *state = *out = ARENA_ZEROED(crew->arena, CallState, node->calls.count);
    FOR_EACH (call, &node->calls) {
        const WindowOperand *argument = &call->operands[OPERAND_ARGUMENT];
        const bool is_aggregate = window_kind_is_aggregate(call->kind);
        state->call = call;
        state->argument = argument->is_column ? sheet_column(sheet, argument->column) : NULL;
        TRY(framer_prepare(&state->framer, crew, sheet, call, order_key, err));
        if (argument->is_column && (is_aggregate || call->ignores_nulls))
            TRY(prepare_presence(state, *out, crew, sheet, err));
        if (argument->is_column && is_aggregate)
            TRY(prepare_aggregate(state, crew, sheet, err));
        state++;
    }
    return STATUS_OK;
}

/* NULL if every frame has a value. */
static const uint8_t *mark_empty_frames(const CallState *state, const Chunk *chunk,
                                        const Frames *frames)
{
    const size_t count = chunk->count;
    const int64_t *counts = presence_count(&state->presence, frames, count, chunk->scratch);
    uint8_t *is_empty = ARENA_ARRAY(chunk->scratch, uint8_t, count);
    for (size_t index = 0; index < count; index++)
        is_empty[index] = counts[index] == 0;
    return memchr(is_empty, true, count) != NULL ? is_empty : NULL;
}

Status call_aggregate(CallState *state, const Chunk *chunk, const Frames *frames, Vector *out,
                      Error *err)
{
    Arena *scratch = chunk->scratch;
    switch (state->method) {
    case METHOD_PRESENCE:
        *out = vector_of_exact(presence_count(&state->presence, frames, chunk->count, scratch),
                               sizeof(int64_t), 0, chunk->sheet->view.row_count);
        break;
    case METHOD_EXACT_SUMS:
        TRY(exact_sums_find(&state->sums, frames, chunk->count, scratch, out, err));
        break;
    case METHOD_SLIDING:
        TRY(sliding_frames_find(&state->sliding, chunk, frames, out, err));
        break;
    case METHOD_TEXT_RUNS:
        TRY(text_runs_find(&state->texts, frames, chunk->count, scratch, out, err));
        break;
    case METHOD_FOLD:
        *out = range_fold_find(&state->fold, chunk, frames);
        if (state->fold.kind == FOLD_FIRST_PLACE)
            return STATUS_OK;
        break;
    }
    if (state->call->kind != WINDOW_COUNT)
        out->nulls = mark_empty_frames(state, chunk, frames);
    return STATUS_OK;
}

Status call_compute(CallState *state, const Chunk *chunk, Vector *out, Error *err)
{
    const WindowCall *call = state->call;
    if (call->kind < WINDOW_LAG)
        return rank_rows(call, chunk, out, err);
    Frames frames;
    if (call->kind >= WINDOW_NTH_VALUE)
        TRY(framer_find(&state->framer, chunk, &frames, err));
    if (window_kind_is_aggregate(call->kind))
        return call_aggregate(state, chunk, &frames, out, err);
    uint32_t *places = ARENA_ARRAY(chunk->scratch, uint32_t, chunk->count);
    if (call->kind >= WINDOW_NTH_VALUE)
        TRY(find_nth_places(call, &state->presence, chunk, &frames, places, err));
    else
        find_offset_places(call, &state->presence, chunk, places);
    *out = chunk_values_at(chunk, state->argument, places);
    return STATUS_OK;
}
