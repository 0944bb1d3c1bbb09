/* send.c: the step that feeds a table queue. */
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"

static void visit_send(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_exprs(visitor, &node->send.hash_keys);
    visit_sort_keys(visitor, &node->send.range_keys);
}

static void *encode_send(PlanEncoder *encoder, const PlanNode *node)
{
    const SendNode *send = &node->send;
    Wire__Send *wire = protobuf_new(encoder->arena, &wire__send__descriptor);
    wire->queue_id = send->queue_id;
    wire->placement = encode_placement(encoder, send->placement);
    wire->distribution = send->distribution;
    wire->hash_keys = encode_exprs(encoder, &send->hash_keys, &wire->n_hash_keys);
    wire->block_bits = send->block_bits;
    wire->is_by_address = send->is_by_address;
    wire->pair_role = send->adaptation.role;
    wire->broadcast_rows = send->adaptation.broadcast_rows;
    wire->spreads_heavy_keys = send->adaptation.spreads_heavy_keys;
    wire->spreads_null_keys = send->adaptation.spreads_null_keys;
    wire->keeps_whole_groups = send->adaptation.keeps_whole_groups;
    wire->splits_ties = send->splits_ties;
    wire->partitioning = protobuf_bytes(partition_scheme_pack(encoder->arena, send->partitioning));
    wire->range_keys = encode_sort_keys(encoder, &send->range_keys, &wire->n_range_keys);
    return wire;
}

static void decode_send(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    const Wire__Send *wire = message;
    node->send = (SendNode){
        .queue_id = decode_below(decoder, wire->queue_id, decoder->plan->queue_count),
        .placement = decode_placement(decoder, wire->placement),
        .distribution = decode_below(decoder, wire->distribution, DISTRIBUTE_QC_ORDER + 1),
        .hash_keys = decode_exprs(decoder, wire->hash_keys, wire->n_hash_keys),
        .block_bits = decode_below(decoder, wire->block_bits, 64),
        .is_by_address = wire->is_by_address != 0,
        .adaptation = {.role = decode_below(decoder, wire->pair_role, PAIR_PROBE + 1),
                       .broadcast_rows = wire->broadcast_rows,
                       .spreads_heavy_keys = wire->spreads_heavy_keys,
                       .spreads_null_keys = wire->spreads_null_keys,
                       .keeps_whole_groups = wire->keeps_whole_groups},
        .splits_ties = wire->splits_ties,
        .partitioning = partition_scheme_unpack(decoder->arena, protobuf_text(wire->partitioning)),
        .range_keys = decode_sort_keys(decoder, wire->range_keys, wire->n_range_keys)};
}

const StepKind send_step = {
    .noun = "a range distribution",
    .visit_columns = visit_send,
    .wire_field = offsetof(Wire__Node, send),
    .encode = encode_send,
    .decode = decode_send,
};
