#include "worker/exchange/routing.h"

#include "common/vectors/row_groups.h"
#include "partitioning/distribution.h"

Routing routing_prepare(const Operator *send, const Pairing *pairing)
{
    const SendNode *node = &send->node->send;
    const ColumnList *layout = &send->inputs[0]->node->outputs;
    size_t *range_positions = ARENA_ARRAY(send->arena, size_t, node->range_keys.count);
    for (size_t key = 0; key < node->range_keys.count; key++)
        range_positions[key] = column_position(layout, node->range_keys.items[key].column);
    Routing routing = {.positions = operator_output_positions(send, layout),
                       .range_positions = range_positions,
                       .pairing = pairing};
    if (node->distribution == DISTRIBUTE_PARTITION) {
        routing.router = router_create(send->arena, node->partitioning);
        routing.partition_homes = affinity_partition_workers(
            send->arena, node->partitioning, send->plan->workers.items, send->plan->workers.count);
    }
    return routing;
}

void dealer_open(Dealer *dealer, const Routing *routing, Operator *send, Server *server,
                 TableQueue *queue)
{
    const SendNode *node = &send->node->send;
    *dealer = (Dealer){.routing = routing,
                       .turn = (uint32_t)(operator_workers(send).own_index + server->index)};
    producer_open(&dealer->producer, send, server, queue);
    if (node->distribution == DISTRIBUTE_HASH || node->distribution == DISTRIBUTE_PARTITION)
        dealer->hash_keys =
            evaluator_create(&server->arena, &node->hash_keys, &send->inputs[0]->node->outputs);
}

static const SendNode *node_of(const Dealer *dealer)
{
    return &dealer->producer.send->node->send;
}

/* The rows of a batch that may go anywhere all go to the worker whose turn it is. */
static void choose_by_hash(Dealer *dealer, Arena *scratch, const Vector *keys, size_t row_count,
                           uint32_t *destinations)
{
    const SendNode *node = node_of(dealer);
    const size_t key_count = node->hash_keys.count;
    const uint32_t all = (uint32_t)dealer->producer.consumer_count;
    const uint32_t in_turn = dealer->turn++ % all;
    const HeavyKeys *heavy_keys = dealer->routing->pairing->heavy_keys;
    if (heavy_keys == NULL) {
        distribute_by_hash(scratch, keys, key_count, row_count, node->block_bits, all,
                           destinations);
    } else {
        const int64_t *words = key_words(scratch, keys, key_count, row_count);
        distribute_by_words(scratch, keys, key_count, words, row_count, node->block_bits, all,
                            destinations);
        heavy_keys_reroute(heavy_keys, node->adaptation.role == PAIR_PROBE, words, row_count,
                           in_turn, all, destinations);
    }
    if (node->adaptation.spreads_null_keys || node->is_by_address)
        redirect_null_keys(scratch, keys, key_count, row_count, in_turn, destinations);
}

static Status choose_destinations(Dealer *dealer, Arena *scratch, const Batch *input,
                                  uint32_t *destinations, Error *err)
{
    const Routing *routing = dealer->routing;
    const SendNode *node = node_of(dealer);
    Vector *keys = ARENA_ARRAY(scratch, Vector, node->hash_keys.count);
    if (dealer->hash_keys != NULL)
        TRY(evaluator_run(dealer->hash_keys, input, scratch, keys, err));
    if (node->distribution == DISTRIBUTE_PARTITION) {
        router_route(routing->router, scratch, keys, input->row_count, destinations);
        for (size_t row = 0; row < input->row_count; row++)
            destinations[row] = partition_home(routing->partition_homes, destinations[row]);
    } else if (node->distribution == DISTRIBUTE_HASH) {
        choose_by_hash(dealer, scratch, keys, input->row_count, destinations);
    } else if (node->distribution == DISTRIBUTE_RANGE) {
        const Batch range_keys =
            batch_project(scratch, input, routing->range_positions, node->range_keys.count);
        range_bounds_route(routing->bounds, scratch, range_keys.columns, input->row_count,
                           &dealer->turn, destinations);
    } else {
        distribute_in_turn(input->row_count, (uint32_t)dealer->producer.consumer_count,
                           &dealer->turn, destinations);
    }
    return STATUS_OK;
}

/* The outlet that takes all the batch's rows, or SIZE_MAX. */
static size_t sole_outlet(const Dealer *dealer, const Batch *batch)
{
    const Producer *producer = &dealer->producer;
    const SendNode *node = node_of(dealer);
    const bool is_build_broadcast = dealer->routing->pairing->is_broadcast;
    if (producer->consumer_count == 1)
        return 0;
    if (node->distribution == DISTRIBUTE_BROADCAST ||
        (is_build_broadcast && node->adaptation.role == PAIR_BUILD))
        return producer->consumer_count;
    if (is_build_broadcast || producer_has_whole_groups(producer, batch))
        return table_queue_own_consumer(producer->queue);
    return SIZE_MAX;
}

static Status add_groups(Dealer *dealer, Arena *scratch, const Batch *rows, size_t row_bytes,
                         const uint32_t *destinations, Error *err)
{
    const size_t outlet_count =
        dealer->producer.consumer_count + (dealer->routing->pairing->heavy_keys != NULL);
    const RowGroups groups =
        group_by_destination(scratch, destinations, rows->row_count, (uint32_t)outlet_count);
    for (size_t outlet = 0; outlet < outlet_count; outlet++) {
        const uint32_t *chosen = groups.rows + groups.starts[outlet];
        const size_t count = groups.starts[outlet + 1] - groups.starts[outlet];
        if (count == 0)
            continue;
        const bool is_run = chosen[count - 1] - chosen[0] == count - 1;
        const Batch part = is_run ? batch_slice(scratch, rows, chosen[0], count)
                                  : batch_select(scratch, rows, chosen, count);
        TRY(producer_add(&dealer->producer, outlet, &part, row_bytes, err));
    }
    return STATUS_OK;
}

Status dealer_route(Dealer *dealer, const Batch *input, Error *err)
{
    Operator *send = dealer->producer.send;
    Arena *scratch = operator_scratch(send, dealer->producer.server);
    Batch rows =
        batch_project(scratch, input, dealer->routing->positions, send->node->outputs.count);
    const size_t row_bytes = producer_prepare_batch(scratch, &rows);
    operator_count_rows(send, dealer->producer.server, rows.row_count);
    const size_t outlet = sole_outlet(dealer, input);
    if (outlet != SIZE_MAX)
        return producer_add(&dealer->producer, outlet, &rows, row_bytes, err);
    uint32_t *destinations = ARENA_ARRAY(scratch, uint32_t, rows.row_count);
    TRY(choose_destinations(dealer, scratch, input, destinations, err));
    return add_groups(dealer, scratch, &rows, row_bytes, destinations, err);
}
