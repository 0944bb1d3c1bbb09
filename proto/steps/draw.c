/* draw.c: the step that gives each row a pseudo-random number. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_draw(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_column(visitor, visitor->defines, &node->draw.number);
    if (node->draw.has_place)
        visit_column(visitor, visitor->uses, &node->draw.place);
}

static void *encode_draw(PlanEncoder *encoder, const PlanNode *node)
{
    const DrawNode *draw = &node->draw;
    Wire__Draw *wire = protobuf_new(encoder->arena, &wire__draw__descriptor);
    wire->number = draw->number;
    wire->seed = draw->seed;
    wire->block_bits = draw->block_bits;
    wire->has_place = draw->has_place;
    wire->place = draw->place;
    return wire;
}

static void decode_draw(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Draw *wire = message;
    node->draw = (DrawNode){.number = decode_column(decoder, wire->number),
                            .seed = wire->seed,
                            .block_bits = decode_below(decoder, wire->block_bits, 32),
                            .has_place = wire->has_place,
                            .place = decode_column(decoder, wire->place)};
}

const StepKind draw_step = {
    .operation = "SAMPLE DRAW",
    .visit_columns = visit_draw,
    .wire_field = offsetof(Wire__Node, draw),
    .encode = encode_draw,
    .decode = decode_draw,
};
