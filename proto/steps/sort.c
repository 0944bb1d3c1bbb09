/* sort.c: the steps that order rows, and that keep some of them by their place. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static Wire__Limit *encode_limit_node(PlanEncoder *encoder, LimitNode limit)
{
    Wire__Limit *wire = protobuf_new(encoder->arena, &wire__limit__descriptor);
    wire->offset = limit.offset;
    wire->limit = limit.limit;
    return wire;
}

static LimitNode decode_limit_node(const Wire__Limit *wire)
{
    return (LimitNode){.offset = wire->offset, .limit = wire->limit};
}

static void *encode_limit(PlanEncoder *encoder, const PlanNode *node)
{
    return encode_limit_node(encoder, node->limit);
}

static void decode_limit(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    (void)decoder;
    node->limit = decode_limit_node(message);
}

const StepKind limit_step = {
    .operation = "COUNT STOPKEY",
    .wire_field = offsetof(Wire__Node, limit),
    .encode = encode_limit,
    .decode = decode_limit,
};

static void visit_sort(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_sort_keys(visitor, &node->sort.keys);
}

static void *encode_sort(PlanEncoder *encoder, const PlanNode *node)
{
    const SortNode *sort = &node->sort;
    Wire__Sort *wire = protobuf_new(encoder->arena, &wire__sort__descriptor);
    wire->keys = encode_sort_keys(encoder, &sort->keys, &wire->n_keys);
    wire->window = encode_limit_node(encoder, sort->window);
    wire->emits_in_order = sort->emits_in_order;
    wire->filter_id = sort->filter_id;
    return wire;
}

static void decode_sort(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Sort *wire = message;
    node->sort = (SortNode){.keys = decode_sort_keys(decoder, wire->keys, wire->n_keys),
                            .window = decode_limit_node(wire->window),
                            .emits_in_order = wire->emits_in_order,
                            .filter_id = decode_filter_id(decoder, wire->filter_id)};
}

const StepKind sort_step = {
    .noun = "a sort",
    .visit_columns = visit_sort,
    .wire_field = offsetof(Wire__Node, sort),
    .encode = encode_sort,
    .decode = decode_sort,
};
