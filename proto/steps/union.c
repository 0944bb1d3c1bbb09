/* union.c: the steps that give the rows of all their inputs. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_union(PlanNode *node, const ColumnVisitor *visitor)
{
    VISIT_UNSHARE(visitor, &node->union_all.sources);
    FOR_EACH (sources, &node->union_all.sources)
        visit_columns(visitor, visitor->uses, sources);
}

static void *encode_union(PlanEncoder *encoder, const PlanNode *node)
{
    const UnionNode *union_all = &node->union_all;
    Wire__UnionAll *wire = protobuf_new(encoder->arena, &wire__union_all__descriptor);
    wire->recursion = union_all->recursion;
    wire->is_distinct = union_all->is_distinct;
    wire->n_sources = union_all->sources.count;
    wire->sources =
        protobuf_new_list(encoder->arena, &wire__union_source__descriptor, wire->n_sources);
    for (size_t index = 0; index < wire->n_sources; index++) {
        Wire__UnionSource *source = wire->sources[index];
        source->columns = encode_columns(&union_all->sources.items[index], &source->n_columns);
    }
    return wire;
}

static void decode_union(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__UnionAll *wire = message;
    UnionNode union_all = {.recursion = wire->recursion, .is_distinct = wire->is_distinct};
    for (size_t index = 0; index < wire->n_sources; index++) {
        const Wire__UnionSource *source = wire->sources[index];
        LIST_APPEND(decoder->arena, &union_all.sources,
                    decode_columns(decoder, source->columns, source->n_columns));
    }
    node->union_all = union_all;
}

const StepKind union_all_step = {
    .operation = "UNION-ALL",
    .hides_inputs = true,
    .defines_outputs = true,
    .visit_columns = visit_union,
    .wire_field = offsetof(Wire__Node, union_all),
    .encode = encode_union,
    .decode = decode_union,
};

const StepKind recursion_step = {
    .noun = "a recursive query",
    .hides_inputs = true,
    .defines_outputs = true,
    .visit_columns = visit_union,
    .wire_field = offsetof(Wire__Node, union_all),
    .encode = encode_union,
    .decode = decode_union,
};
