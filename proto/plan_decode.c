/* plan_decode.c: the reverse of plan_encode.c. */
#include "proto/plan_codec.h"
#include "proto/steps/codec.h"

static void decode_particulars(PlanDecoder *decoder, const Wire__Node *wire, PlanNode *node)
{
    const StepKind *kind = step_kind(node);
    if (kind->decode == NULL)
        return;
    const void *message;
    memcpy(&message, (const char *)wire + kind->wire_field, sizeof message);
    if (decode_require(decoder, message != NULL))
        kind->decode(decoder, message, node);
}

/* Each node is taken once, so the result is a tree. */
static PlanNode *take_node(PlanDecoder *decoder, uint32_t id)
{
    if (!decode_require(decoder, id < decoder->plan->node_count && decoder->nodes[id] != NULL))
        return NULL;
    PlanNode *node = decoder->nodes[id];
    decoder->nodes[id] = NULL;
    return node;
}

static void decode_node(PlanDecoder *decoder, const Wire__Node *wire)
{
    if (!decode_require(decoder,
                        wire->id < decoder->plan->node_count && wire->kind < PLAN_KIND_COUNT))
        return;
    PlanNode *node = plan_node_new(decoder->plan, wire->kind, NULL, NULL);
    node->id = wire->id;
    for (size_t index = 0; index < wire->n_inputs; index++)
        LIST_APPEND(decoder->arena, &node->inputs, take_node(decoder, wire->inputs[index]));
    node->outputs = decode_columns(decoder, wire->outputs, wire->n_outputs);
    node->conditions = decode_exprs(decoder, wire->conditions, wire->n_conditions);
    for (size_t index = 0; index < wire->n_filter_uses; index++) {
        const Wire__FilterUse *use = wire->filter_uses[index];
        LIST_APPEND(decoder->arena, &node->filter_uses,
                    (FilterUse){.filter_id = decode_filter_id(decoder, use->filter_id),
                                .column = decode_column(decoder, use->column)});
    }
    node->is_partition_wise = wire->is_partition_wise != 0;
    node->estimated_rows = wire->estimated_rows;
    node->estimated_cost_ns = wire->estimated_cost_ns;
    decode_particulars(decoder, wire, node);
    decoder->nodes[node->id] = node;
}

static void decode_resources(PlanDecoder *decoder, const Wire__Plan *wire)
{
    Plan *plan = decoder->plan;
    plan->set_count = decode_below(decoder, wire->set_count, TEAM_COUNT);
    for (size_t index = 0; index < wire->n_workers; index++)
        LIST_APPEND(decoder->arena, &plan->workers,
                    (PlanWorker){wire->workers[index]->rank, wire->workers[index]->server_count});
    plan->home_ranks.items = wire->home_ranks;
    plan->home_ranks.count = plan->home_ranks.capacity = wire->n_home_ranks;
    plan->options = (RunOptions){.batch_rows = wire->options->batch_rows,
                                 .extent_rows = wire->options->extent_rows,
                                 .message_compression = wire->options->message_compression,
                                 .lends_granules = wire->options->lends_granules,
                                 .message_bytes = wire->options->message_bytes,
                                 .memory_limit_bytes = wire->options->memory_limit_bytes,
                                 .work_area_limit_bytes = wire->options->work_area_limit_bytes,
                                 .prefers_direct_reads = wire->options->prefers_direct_reads,
                                 .is_timed = wire->options->is_timed};
}

static void decode_trees(PlanDecoder *decoder, const Wire__Plan *wire)
{
    Plan *plan = decoder->plan;
    decoder->nodes = ARENA_ZEROED(decoder->arena, PlanNode *, plan->node_count);
    plan->shared = (PlanNodeList){ARENA_ZEROED(decoder->arena, PlanNode *, wire->n_shared),
                                  wire->n_shared, wire->n_shared};
    for (size_t dfo = 0; dfo < wire->n_dfos; dfo++)
        for (size_t index = 0; index < wire->dfos[dfo]->n_nodes; index++)
            decode_node(decoder, wire->dfos[dfo]->nodes[index]);
    for (size_t index = 0; index < wire->n_shared; index++)
        plan->shared.items[index] = take_node(decoder, wire->shared[index]);
    plan->root = take_node(decoder, wire->root);
}

static void decode_plan(PlanDecoder *decoder, const Wire__Plan *wire)
{
    Plan *plan = decoder->plan;
    plan->node_count = wire->node_count;
    plan->queue_count = wire->queue_count;
    plan->filter_count = wire->filter_count;
    for (size_t index = 0; index < wire->n_columns; index++) {
        const Wire__Column *column = wire->columns[index];
        LIST_APPEND(decoder->arena, &plan->columns,
                    (PlanColumn){.name = column->name,
                                 .type = decode_type(decoder, column->type),
                                 .has_range = column->has_range,
                                 .min = column->min,
                                 .max = column->max});
    }
    decode_expressions(decoder, wire);
    decode_resources(decoder, wire);
    decode_trees(decoder, wire);
}

Status plan_decode(Arena *arena, const Message *message, Plan **out, Error *err)
{
    PlanDecoder decoder = {.arena = arena, .plan = ARENA_NEW(arena, Plan), .err = err};
    decoder.plan->arena = arena;
    const Wire__Plan *wire = protobuf_unpack(arena, &wire__plan__descriptor, message_text(message));
    if (decode_require(&decoder, wire != NULL))
        decode_plan(&decoder, wire);
    if (decoder.is_malformed)
        return message_refuse(message->header.source, "plan", err);
    *out = decoder.plan;
    return decoder.lacks_zone ? STATUS_FAILED : STATUS_OK;
}
