/* plan_encode.c: what all nodes have, and the plan around them. The rest is in proto/steps. */
#include "proto/plan_codec.h"
#include "proto/steps/codec.h"

typedef LIST(Wire__Node *) WireNodeList;

static void encode_particulars(PlanEncoder *encoder, const PlanNode *node, Wire__Node *wire)
{
    const StepKind *kind = step_kind(node);
    if (kind->encode == NULL)
        return;
    const void *message = kind->encode(encoder, node);
    memcpy((char *)wire + kind->wire_field, &message, sizeof message);
}

static uint32_t encode_dfo(PlanEncoder *encoder, const PlanNode *top);

static uint32_t encode_node(PlanEncoder *encoder, const PlanNode *node, WireNodeList *dfo)
{
    Wire__Node *wire = protobuf_new(encoder->arena, &wire__node__descriptor);
    wire->kind = node->kind;
    wire->id = node->id;
    wire->n_inputs = node->inputs.count;
    wire->inputs = ARENA_ARRAY(encoder->arena, uint32_t, wire->n_inputs);
    for (size_t index = 0; index < wire->n_inputs; index++) {
        const PlanNode *input = node->inputs.items[index];
        wire->inputs[index] = input->kind == PLAN_SEND ? encode_dfo(encoder, input)
                                                       : encode_node(encoder, input, dfo);
    }
    wire->outputs = encode_columns(&node->outputs, &wire->n_outputs);
    wire->conditions = encode_exprs(encoder, &node->conditions, &wire->n_conditions);
    wire->n_filter_uses = node->filter_uses.count;
    wire->filter_uses =
        protobuf_new_list(encoder->arena, &wire__filter_use__descriptor, wire->n_filter_uses);
    for (size_t index = 0; index < wire->n_filter_uses; index++) {
        wire->filter_uses[index]->filter_id = node->filter_uses.items[index].filter_id;
        wire->filter_uses[index]->column = node->filter_uses.items[index].column;
    }
    wire->is_partition_wise = node->is_partition_wise;
    wire->estimated_rows = node->estimated_rows;
    wire->estimated_cost_ns = node->estimated_cost_ns;
    encode_particulars(encoder, node, wire);
    LIST_APPEND(encoder->arena, dfo, wire);
    return node->id;
}

static uint32_t encode_dfo(PlanEncoder *encoder, const PlanNode *top)
{
    WireNodeList nodes = {0};
    encode_node(encoder, top, &nodes);
    Wire__Dfo *dfo = protobuf_new(encoder->arena, &wire__dfo__descriptor);
    dfo->n_nodes = nodes.count;
    dfo->nodes = nodes.items;
    LIST_APPEND(encoder->arena, &encoder->dfos, dfo);
    return top->id;
}

static void encode_plan_columns(PlanEncoder *encoder, Wire__Plan *wire)
{
    wire->n_columns = encoder->plan->columns.count;
    wire->columns = protobuf_new_list(encoder->arena, &wire__column__descriptor, wire->n_columns);
    for (size_t index = 0; index < wire->n_columns; index++) {
        const PlanColumn *column = &encoder->plan->columns.items[index];
        wire->columns[index]->name = (char *)column->name;
        wire->columns[index]->type = encode_type(encoder, column->type);
        wire->columns[index]->has_range = column->has_range;
        wire->columns[index]->min = column->min;
        wire->columns[index]->max = column->max;
    }
}

static void encode_resources(PlanEncoder *encoder, Wire__Plan *wire)
{
    const Plan *plan = encoder->plan;
    wire->set_count = plan->set_count;
    wire->n_workers = plan->workers.count;
    wire->workers = protobuf_new_list(encoder->arena, &wire__worker__descriptor, wire->n_workers);
    for (size_t index = 0; index < wire->n_workers; index++) {
        wire->workers[index]->rank = plan->workers.items[index].rank;
        wire->workers[index]->server_count = plan->workers.items[index].server_count;
    }
    wire->n_home_ranks = plan->home_ranks.count;
    wire->home_ranks = plan->home_ranks.items;
    wire->options = protobuf_new(encoder->arena, &wire__run_options__descriptor);
    wire->options->message_compression = plan->options.message_compression;
    wire->options->lends_granules = plan->options.lends_granules;
    wire->options->batch_rows = plan->options.batch_rows;
    wire->options->extent_rows = plan->options.extent_rows;
    wire->options->message_bytes = plan->options.message_bytes;
    wire->options->memory_limit_bytes = plan->options.memory_limit_bytes;
    wire->options->work_area_limit_bytes = plan->options.work_area_limit_bytes;
    wire->options->prefers_direct_reads = plan->options.prefers_direct_reads;
    wire->options->is_timed = plan->options.is_timed;
}

static void encode_plan(PlanEncoder *encoder, Wire__Plan *wire)
{
    const Plan *plan = encoder->plan;
    encode_plan_columns(encoder, wire);
    wire->n_shared = plan->shared.count;
    wire->shared = ARENA_ARRAY(encoder->arena, uint32_t, wire->n_shared);
    for (size_t index = 0; index < wire->n_shared; index++)
        wire->shared[index] = encode_dfo(encoder, plan->shared.items[index]);
    wire->root = encode_dfo(encoder, plan->root);
    wire->n_dfos = encoder->dfos.count;
    wire->dfos = encoder->dfos.items;
    wire->n_expressions = encoder->expressions.count;
    wire->expressions = encoder->expressions.items;
    wire->node_count = plan->node_count;
    wire->queue_count = plan->queue_count;
    wire->filter_count = plan->filter_count;
    encode_resources(encoder, wire);
}

Status plan_encode(const Plan *plan, MessageHeader header, Message **out, Error *err)
{
    Arena arena = {0};
    PlanEncoder encoder = {.plan = plan, .arena = &arena};
    Wire__Plan wire = WIRE__PLAN__INIT;
    encode_plan(&encoder, &wire);
    Message *message = protobuf_pack(header, &wire.base);
    text_set_destroy(&encoder.expr_addresses);
    arena_destroy(&arena);
    if (message_check_length(message->length, "the statement's plan", err) != STATUS_OK) {
        message_release(message);
        return STATUS_FAILED;
    }
    *out = message;
    return STATUS_OK;
}

Message *plan_lend(const Plan *plan, MessageHeader header)
{
    header.amount = (uintptr_t)plan;
    return message_create(header, 0);
}
