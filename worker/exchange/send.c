/* The producing end of a table queue. Most route rows as they come. A range send cannot until it
 * has seen all its input, so it holds the rows, has the ranger find the bounds, and routes them
 * then. The build side of a hybrid hash is held likewise, for as long as it may turn out to be
 * small. */
#include "worker/exchange/exchange.h"
#include "worker/exchange/ranger.h"
#include "worker/exchange/routing.h"
#include "worker/execution.h"

typedef struct Send {
    TableQueue *queue;
    Routing routing;
    Pairing *pairing; /* shared with the join's other send, if they are a pair */
    bool holds_input;
    WorkArea *area;
} Send;

typedef struct Sender {
    Dealer dealer;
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
    send->holds_input = node->distribution == DISTRIBUTE_RANGE &&
                        table_queue_shape(send->queue)->consumers.count > 1;
    send->area = work_area_create(op);
    send->pairing = node->adaptation.role == PAIR_PROBE
                        ? ((Send *)pairing_partner(op)->state)->pairing
                        : ARENA_NEW(op->arena, Pairing);
    send->routing = routing_prepare(op, send->pairing);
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
    Sender *sender = operator_local(op, server->index);
    const size_t batch_rows = op->plan->options.batch_rows;
    Arena *scratch = operator_scratch(op, server);
    for (size_t first = 0; first < rows->row_count && !send_is_stopped(op); first += batch_rows) {
        TRY(statement_check(op->statement, err));
        arena_reset(scratch);
        const Batch slice =
            batch_slice(scratch, rows, first, MIN(batch_rows, rows->row_count - first));
        TRY(dealer_route(&sender->dealer, &slice, err));
    }
    return STATUS_OK;
}

static Status route_collected(Operator *op, Server *server, Error *err)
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
    return sender->is_collecting ? STATUS_OK : route_collected(op, server, err);
}

static Status send_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                           Flow *flow, Error *err)
{
    (void)turn;
    const Send *send = op->state;
    Sender *sender = operator_local(op, server->index);
    if (sender->is_collecting)
        TRY(collect(op, server, batch, err));
    else if (send->holds_input)
        TRY(hold(sender, server, batch, err));
    else
        TRY(dealer_route(&sender->dealer, batch, err));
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
    return ranger_find_bounds(op, server, &pieces, send->routing.range_positions,
                              table_queue_shape(send->queue)->consumers.count,
                              &send->routing.bounds, err);
}

static Status route_by_ranges(Operator *op, Server *server, Error *err)
{
    Sender *sender = operator_local(op, server->index);
    TRY(end_piece(sender, server, err));
    TRY(operator_barrier(op, server, err));
    if (server->index == 0)
        TRY(find_bounds(op, server, err));
    TRY(operator_barrier(op, server, err));
    operator_begin_work(op, server, operator_rows_taken(op, server));
    for (size_t index = 0; index < sender->pieces.count && !send_is_stopped(op); index++) {
        Piece *piece = &sender->pieces.items[index];
        Batch rows;
        arena_reset(&sender->piece_arena);
        TRY(piece_read(piece, server, &sender->piece_arena, &rows, err));
        TRY(route_many(op, server, &rows, err));
        operator_count_work(op, server, rows.row_count);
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
    return sender->is_collecting ? route_collected(op, server, err) : STATUS_OK;
}

static Status send_produce(Operator *op, Server *server, Error *err)
{
    const Send *send = op->state;
    const SendNode *node = &op->node->send;
    Sender *sender = operator_local(op, server->index);
    dealer_open(&sender->dealer, &send->routing, op, server, send->queue);
    sender->shelf = (Shelf){.op = op, .area = send->area};
    if (send->holds_input)
        sender->held = row_buffer_create(input_layout(op)->count);

    TRY(node->adaptation.role == PAIR_BUILD ? run_build_side(op, server, err)
                                            : operator_run_input(op, server, 0, err));
    if (send->holds_input)
        TRY(route_by_ranges(op, server, err));
    if (node->adaptation.role != PAIR_NONE)
        operator_note_method(op, pairing_method(send->pairing, op));
    return producer_finish(&sender->dealer.producer, err);
}

static void send_destroy(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++) {
        Sender *sender = operator_local(op, index);
        producer_destroy(&sender->dealer.producer);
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
