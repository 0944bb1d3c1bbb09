/* The producing end of a table queue: chooses each row's worker. A range send cannot until it has
 * seen all its input, so it holds the rows, has the ranger find the bounds, and routes them then.
 * The build side of a hybrid hash is held likewise, for as long as it may turn out to be small. */
#include "common/expressions/evaluator.h"
#include "common/vectors/row_groups.h"
#include "partitioning/affinity.h"
#include "partitioning/distribution.h"
#include "partitioning/partitions/router.h"
#include "worker/exchange/exchange.h"
#include "worker/exchange/pairing.h"
#include "worker/exchange/producer.h"
#include "worker/exchange/ranger.h"
#include "worker/execution.h"

typedef struct Send {
    TableQueue *queue;
    const size_t *positions; /* of the outputs in the input */
    bool holds_input;
    WorkArea *area;
    size_t *range_positions; /* of the range keys in the input */
    const RangeBounds *bounds;
    const Router *router;
    PartitionHomes partition_homes;
    Pairing *pairing; /* shared with the join's other send, if they are a pair */
} Send;

typedef struct Sender {
    Producer producer;
    Evaluator *hash_keys;
    uint32_t round_robin_turn;
    RowBuffer *held;
    Shelf shelf;
    PieceList pieces; /* of a range send's rows */
    Arena piece_arena;
    bool is_collecting;
} Sender;

static const ColumnList *input_layout(const Operator *op)
{
    return &op->inputs[0]->node->outputs;
}

static void send_prepare(Operator *op)
{
    Send *send = op->state;
    const SendNode *node = &op->node->send;
    send->queue = exchange_open_queue(op);
    send->positions = operator_output_positions(op, input_layout(op));
    send->holds_input = node->distribution == DISTRIBUTE_RANGE &&
                        table_queue_shape(send->queue)->consumers.count > 1;
    send->area = work_area_create(op);
    send->range_positions = ARENA_ARRAY(op->arena, size_t, node->range_keys.count);
    for (size_t key = 0; key < node->range_keys.count; key++)
        send->range_positions[key] =
            column_position(input_layout(op), node->range_keys.items[key].column);
    send->pairing = node->adaptation.role == PAIR_PROBE
                        ? ((Send *)pairing_partner(op)->state)->pairing
                        : ARENA_NEW(op->arena, Pairing);
    if (node->distribution == DISTRIBUTE_PARTITION) {
        send->router = router_create(op->arena, node->partitioning);
        send->partition_homes = affinity_partition_workers(
            op->arena, node->partitioning, op->plan->workers.items, op->plan->workers.count);
    }
}

static Batch range_keys_of(const Operator *op, Arena *arena, const Batch *input)
{
    const Send *send = op->state;
    return batch_project(arena, input, send->range_positions, op->node->send.range_keys.count);
}

static void choose_by_hash(Operator *op, Server *server, const Vector *keys, size_t row_count,
                           uint32_t *destinations)
{
    const Send *send = op->state;
    const SendNode *node = &op->node->send;
    Sender *sender = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    const size_t key_count = node->hash_keys.count;
    const uint32_t all = (uint32_t)sender->producer.consumer_count;
    const uint32_t in_turn = sender->round_robin_turn++ % all;
    const HeavyKeys *heavy_keys = send->pairing->heavy_keys;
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

static Status choose_destinations(Operator *op, Server *server, const Batch *input,
                                  uint32_t *destinations, Error *err)
{
    const Send *send = op->state;
    const SendNode *node = &op->node->send;
    Sender *sender = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    const uint32_t destination_count = (uint32_t)sender->producer.consumer_count;
    Vector *keys = ARENA_ARRAY(scratch, Vector, node->hash_keys.count);
    if (sender->hash_keys != NULL)
        TRY(evaluator_run(sender->hash_keys, input, scratch, keys, err));
    if (node->distribution == DISTRIBUTE_PARTITION) {
        router_route(send->router, scratch, keys, input->row_count, destinations);
        for (size_t row = 0; row < input->row_count; row++)
            destinations[row] = partition_home(send->partition_homes, destinations[row]);
    } else if (node->distribution == DISTRIBUTE_HASH) {
        choose_by_hash(op, server, keys, input->row_count, destinations);
    } else if (node->distribution == DISTRIBUTE_RANGE) {
        range_bounds_route(send->bounds, scratch, range_keys_of(op, scratch, input).columns,
                           input->row_count, &sender->round_robin_turn, destinations);
    } else {
        distribute_in_turn(input->row_count, destination_count, &sender->round_robin_turn,
                           destinations);
    }
    return STATUS_OK;
}

static Status add_groups(Producer *producer, Arena *scratch, const Batch *rows, size_t row_bytes,
                         RowGroups groups, size_t group_count, Error *err)
{
    for (size_t outlet = 0; outlet < group_count; outlet++) {
        const uint32_t *chosen = groups.rows + groups.starts[outlet];
        const size_t count = groups.starts[outlet + 1] - groups.starts[outlet];
        if (count == 0)
            continue;
        const bool is_run = chosen[count - 1] - chosen[0] == count - 1;
        const Batch part = is_run ? batch_slice(scratch, rows, chosen[0], count)
                                  : batch_select(scratch, rows, chosen, count);
        TRY(producer_add(producer, outlet, &part, row_bytes, err));
    }
    return STATUS_OK;
}

/* The outlet that takes all the batch's rows, or SIZE_MAX. */
static size_t sole_outlet(const Operator *op, const Producer *producer, const Batch *batch)
{
    const Send *send = op->state;
    const SendNode *node = &op->node->send;
    if (producer->consumer_count == 1)
        return 0;
    if (node->distribution == DISTRIBUTE_BROADCAST ||
        (send->pairing->is_broadcast && node->adaptation.role == PAIR_BUILD))
        return producer->consumer_count;
    if (send->pairing->is_broadcast || producer_has_whole_groups(producer, batch))
        return table_queue_own_consumer(send->queue);
    return SIZE_MAX;
}

static Status route(Operator *op, Server *server, const Batch *input, Error *err)
{
    const Send *send = op->state;
    Producer *producer = &((Sender *)operator_local(op, server->index))->producer;
    Arena *scratch = operator_scratch(op, server);
    Batch rows = batch_project(scratch, input, send->positions, op->node->outputs.count);
    const size_t row_bytes = producer_prepare_batch(scratch, &rows);
    operator_count_rows(op, server, rows.row_count);
    const size_t outlet = sole_outlet(op, producer, input);
    if (outlet != SIZE_MAX)
        return producer_add(producer, outlet, &rows, row_bytes, err);

    uint32_t *destinations = ARENA_ARRAY(scratch, uint32_t, rows.row_count);
    TRY(choose_destinations(op, server, input, destinations, err));
    const size_t group_count = producer->consumer_count + (send->pairing->heavy_keys != NULL);
    const RowGroups groups =
        group_by_destination(scratch, destinations, rows.row_count, (uint32_t)group_count);
    return add_groups(producer, scratch, &rows, row_bytes, groups, group_count, err);
}

static Status end_piece(Sender *sender, Server *server, Error *err)
{
    return shelf_add(&sender->shelf, server, &sender->held, &server->arena, &sender->pieces, err);
}

static Status hold(Sender *sender, Server *server, const Batch *batch, Error *err)
{
    row_buffer_append(sender->held, batch);
    return shelf_is_due(&sender->shelf, sender->held) ? end_piece(sender, server, err) : STATUS_OK;
}

static bool send_is_stopped(const Operator *op)
{
    const Send *send = op->state;
    return table_queue_have_all_stopped(send->queue);
}

static Status route_many(Operator *op, Server *server, const Batch *rows, Error *err)
{
    const size_t batch_rows = op->plan->options.batch_rows;
    Arena *scratch = operator_scratch(op, server);
    for (size_t first = 0; first < rows->row_count && !send_is_stopped(op); first += batch_rows) {
        TRY(statement_check(op->statement, err));
        arena_reset(scratch);
        const Batch slice =
            batch_slice(scratch, rows, first, MIN(batch_rows, rows->row_count - first));
        TRY(route(op, server, &slice, err));
    }
    return STATUS_OK;
}

static Status route_held_rows(Operator *op, Server *server, Error *err)
{
    Sender *sender = operator_local(op, server->index);
    const Batch held = row_buffer_view(sender->held, &server->arena);
    TRY(route_many(op, server, &held, err));
    row_buffer_destroy(sender->held);
    sender->held = NULL;
    return STATUS_OK;
}

/* The STATISTICS COLLECTOR. */
static Status collect(Operator *op, Server *server, const Batch *batch, Error *err)
{
    const Send *send = op->state;
    Sender *sender = operator_local(op, server->index);
    const size_t earlier_bytes = row_buffer_bytes(sender->held);
    row_buffer_append(sender->held, batch);
    const size_t bytes = row_buffer_bytes(sender->held);
    sender->is_collecting =
        pairing_collect(send->pairing, op, batch->row_count, bytes - MIN(earlier_bytes, bytes));
    return sender->is_collecting ? STATUS_OK : route_held_rows(op, server, err);
}

static Status send_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                           Flow *flow, Error *err)
{
    (void)turn;
    const Send *send = op->state;
    Sender *sender = operator_local(op, server->index);
    if (sender->is_collecting)
        TRY(collect(op, server, batch, err));
    else
        TRY(send->holds_input ? hold(sender, server, batch, err) : route(op, server, batch, err));
    if (send_is_stopped(op))
        *flow = FLOW_DONE;
    return STATUS_OK;
}

static Status find_bounds(Operator *op, Server *server, Error *err)
{
    Send *send = op->state;
    PieceList pieces = {0};
    for (size_t index = 0; index < op->team_size; index++)
        LIST_EXTEND(&server->arena, &pieces, &((const Sender *)operator_local(op, index))->pieces);
    return ranger_find_bounds(op, server, &pieces, send->range_positions,
                              table_queue_shape(send->queue)->consumers.count, &send->bounds, err);
}

static Status route_by_ranges(Operator *op, Server *server, Error *err)
{
    Sender *sender = operator_local(op, server->index);
    TRY(end_piece(sender, server, err));
    TRY(operator_barrier(op, server, err));
    if (server->index == 0)
        TRY(find_bounds(op, server, err));
    TRY(operator_barrier(op, server, err));
    for (size_t index = 0; index < sender->pieces.count && !send_is_stopped(op); index++) {
        Piece *piece = &sender->pieces.items[index];
        Batch rows;
        arena_reset(&sender->piece_arena);
        TRY(piece_read(piece, server, &sender->piece_arena, &rows, err));
        TRY(route_many(op, server, &rows, err));
        piece_discard(piece, sender->shelf.area);
    }
    return STATUS_OK;
}

static Status run_build_side(Operator *op, Server *server, Error *err)
{
    const Send *send = op->state;
    Sender *sender = operator_local(op, server->index);
    TRY(pairing_find_heavy_keys(send->pairing, op, server, err));
    if (op->node->send.adaptation.broadcast_rows == 0)
        return operator_run_input(op, server, 0, err);
    sender->held = row_buffer_create(input_layout(op)->count);
    sender->is_collecting = true;
    TRY(operator_run_input(op, server, 0, err));
    TRY(pairing_choose_broadcast(send->pairing, op, server, err));
    return sender->is_collecting ? route_held_rows(op, server, err) : STATUS_OK;
}

static Status send_produce(Operator *op, Server *server, Error *err)
{
    const Send *send = op->state;
    const SendNode *node = &op->node->send;
    Sender *sender = operator_local(op, server->index);
    producer_open(&sender->producer, op, server, send->queue);
    sender->round_robin_turn = (uint32_t)(operator_workers(op).own_index + server->index);
    if (node->distribution == DISTRIBUTE_HASH || node->distribution == DISTRIBUTE_PARTITION)
        sender->hash_keys = evaluator_create(&server->arena, &node->hash_keys, input_layout(op));
    sender->shelf = (Shelf){.op = op, .area = send->area};
    if (send->holds_input)
        sender->held = row_buffer_create(input_layout(op)->count);

    TRY(node->adaptation.role == PAIR_BUILD ? run_build_side(op, server, err)
                                            : operator_run_input(op, server, 0, err));
    if (send->holds_input)
        TRY(route_by_ranges(op, server, err));
    if (node->adaptation.role != PAIR_NONE)
        operator_note_method(op, pairing_method(send->pairing, op));
    return producer_finish(&sender->producer, err);
}

static void send_destroy(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++) {
        Sender *sender = operator_local(op, index);
        producer_destroy(&sender->producer);
        row_buffer_destroy(sender->held);
        pieces_destroy(&sender->pieces);
        shelf_destroy(&sender->shelf);
        arena_destroy(&sender->piece_arena);
    }
    work_area_destroy(((Send *)op->state)->area);
}

const OperatorOps send_ops = {.state_bytes = sizeof(Send),
                              .local_bytes = sizeof(Sender),
                              .prepare = send_prepare,
                              .produce = send_produce,
                              .consume = send_consume,
                              .is_stopped = send_is_stopped,
                              .destroy = send_destroy};
