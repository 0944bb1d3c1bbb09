/* window.c: the step that computes window functions. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_window(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_sort_keys(visitor, &node->window.keys);
    VISIT_UNSHARE(visitor, &node->window.calls);
    FOR_EACH (call, &node->window.calls) {
        visit_column(visitor, visitor->defines, &call->column);
        for (size_t role = 0; role < OPERAND_COUNT; role++)
            if (call->operands[role].is_column)
                visit_column(visitor, visitor->uses, &call->operands[role].column);
    }
}

static void encode_window_call(PlanEncoder *encoder, const WindowCall *call, Wire__WindowCall *wire)
{
    wire->kind = call->kind;
    wire->column = call->column;
    wire->n_operands = OPERAND_COUNT;
    wire->operands =
        protobuf_new_list(encoder->arena, &wire__window_operand__descriptor, OPERAND_COUNT);
    for (size_t role = 0; role < OPERAND_COUNT; role++) {
        wire->operands[role]->has_column = call->operands[role].is_column;
        wire->operands[role]->column = call->operands[role].column;
        wire->operands[role]->constant = call->operands[role].constant;
    }
    wire->unit = call->frame.unit;
    wire->start = call->frame.edges[FRAME_START];
    wire->end = call->frame.edges[FRAME_END];
    wire->exclusion = call->frame.exclusion;
    wire->ignores_nulls = call->ignores_nulls;
    wire->is_distinct = call->is_distinct;
    wire->is_descending = call->is_descending;
}

static WindowCall decode_window_call(PlanDecoder *decoder, const Wire__WindowCall *wire)
{
    WindowCall call = {.kind = decode_below(decoder, wire->kind, WINDOW_KIND_COUNT),
                       .column = decode_column(decoder, wire->column),
                       .frame = {decode_below(decoder, wire->unit, FRAME_UNIT_COUNT),
                                 {decode_below(decoder, wire->start, EDGE_KIND_COUNT),
                                  decode_below(decoder, wire->end, EDGE_KIND_COUNT)},
                                 decode_below(decoder, wire->exclusion, EXCLUSION_COUNT)},
                       .ignores_nulls = wire->ignores_nulls,
                       .is_descending = wire->is_descending,
                       .is_distinct = wire->is_distinct};
    if (!decode_require(decoder, wire->n_operands == OPERAND_COUNT))
        return call;
    for (size_t role = 0; role < OPERAND_COUNT; role++) {
        const Wire__WindowOperand *operand = wire->operands[role];
        call.operands[role] = (WindowOperand){
            operand->has_column, decode_column(decoder, operand->column), operand->constant};
    }
    return call;
}

static void *encode_window(PlanEncoder *encoder, const PlanNode *node)
{
    const WindowNode *window = &node->window;
    Wire__Window *wire = protobuf_new(encoder->arena, &wire__window__descriptor);
    wire->keys = encode_sort_keys(encoder, &window->keys, &wire->n_keys);
    wire->partition_count = window->partition_count;
    wire->n_calls = window->calls.count;
    wire->calls = protobuf_new_list(encoder->arena, &wire__window_call__descriptor, wire->n_calls);
    for (size_t index = 0; index < wire->n_calls; index++)
        encode_window_call(encoder, &window->calls.items[index], wire->calls[index]);
    wire->spans_workers = window->spans_workers;
    wire->is_partial = window->is_partial;
    wire->limited_rank = window->limited_rank;
    wire->rank_limit = window->rank_limit;
    return wire;
}

static void decode_window(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Window *wire = message;
    WindowNode window = {
        .keys = decode_sort_keys(decoder, wire->keys, wire->n_keys),
        .partition_count = decode_below(decoder, wire->partition_count, wire->n_keys + 1),
        .spans_workers = wire->spans_workers,
        .is_partial = wire->is_partial,
        .limited_rank = decode_below(decoder, wire->limited_rank, WINDOW_KIND_COUNT),
        .rank_limit = wire->rank_limit};
    for (size_t index = 0; index < wire->n_calls; index++)
        LIST_APPEND(decoder->arena, &window.calls, decode_window_call(decoder, wire->calls[index]));
    node->window = window;
}

const StepKind window_step = {
    .noun = "a window",
    .visit_columns = visit_window,
    .wire_field = offsetof(Wire__Node, window),
    .encode = encode_window,
    .decode = decode_window,
};
