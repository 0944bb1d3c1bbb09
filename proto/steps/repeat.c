/* repeat.c: the step that gives each row several times. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_repeat(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_column(visitor, visitor->uses, &node->repeat.count);
    visit_column(visitor, visitor->defines, &node->repeat.index);
}

static void *encode_repeat(PlanEncoder *encoder, const PlanNode *node)
{
    const RepeatNode *repeat = &node->repeat;
    Wire__Repeat *wire = protobuf_new(encoder->arena, &wire__repeat__descriptor);
    wire->count = repeat->count;
    wire->index = repeat->index;
    return wire;
}

static void decode_repeat(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Repeat *wire = message;
    node->repeat = (RepeatNode){.count = decode_column(decoder, wire->count),
                                .index = decode_column(decoder, wire->index)};
}

const StepKind repeat_step = {
    .operation = "REPEAT ROWS",
    .visit_columns = visit_repeat,
    .wire_field = offsetof(Wire__Node, repeat),
    .encode = encode_repeat,
    .decode = decode_repeat,
};
