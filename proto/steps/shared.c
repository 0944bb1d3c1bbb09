/* shared.c: the steps that keep rows for others, and those that read them. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void *encode_materialize(PlanEncoder *encoder, const PlanNode *node)
{
    return encode_placement(encoder, node->materialize);
}

static void decode_materialize(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    node->materialize = decode_placement(decoder, message);
}

const StepKind materialize_step = {
    .operation = "LOAD AS SELECT (CURSOR DURATION MEMORY)",
    .noun = "a shared subquery",
    .wire_field = offsetof(Wire__Node, materialize),
    .encode = encode_materialize,
    .decode = decode_materialize,
};

static void visit_shared_scan(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_columns(visitor, visitor->mentions, &node->shared_scan.sources);
}

static void *encode_shared_scan(PlanEncoder *encoder, const PlanNode *node)
{
    const SharedScanNode *scan = &node->shared_scan;
    Wire__SharedScan *wire = protobuf_new(encoder->arena, &wire__shared_scan__descriptor);
    wire->index = scan->index;
    wire->sources = encode_columns(&scan->sources, &wire->n_sources);
    return wire;
}

static void decode_shared_scan(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__SharedScan *wire = message;
    node->shared_scan =
        (SharedScanNode){.index = decode_below(decoder, wire->index, decoder->plan->shared.count),
                         .sources = decode_columns(decoder, wire->sources, wire->n_sources)};
}

const StepKind shared_scan_step = {
    .operation = "TABLE ACCESS FULL",
    .defines_outputs = true,
    .visit_columns = visit_shared_scan,
    .wire_field = offsetof(Wire__Node, shared_scan),
    .encode = encode_shared_scan,
    .decode = decode_shared_scan,
};

static void decode_working_scan(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__SharedScan *wire = message;
    node->shared_scan = (SharedScanNode){
        .index = wire->index, .sources = decode_columns(decoder, wire->sources, wire->n_sources)};
}

/* Its sources are positions, so it has no columns to visit. */
const StepKind working_scan_step = {
    .operation = "RECURSIVE WITH PUMP",
    .defines_outputs = true,
    .wire_field = offsetof(Wire__Node, shared_scan),
    .encode = encode_shared_scan,
    .decode = decode_working_scan,
};
