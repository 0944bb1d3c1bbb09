/* The consuming end of a table queue. A server first walks the producing DFO, where it takes from
 * the inbox whenever it would wait, and then drains the inbox to the end of the stream. */
#include "worker/exchange/receive.h"

#include "common/clock.h"
#include "proto/batch_codec.h"
#include "worker/exchange/compressor.h"
#include "worker/exchange/exchange.h"
#include "worker/execution.h"

typedef struct Receive {
    TableQueue *queue;
    const size_t *positions;
} Receive;

typedef struct Consumer {
    QueueStatistics statistics;
    uint64_t parcel_count, inbox_time_ns;
    Compressor compressor;
} Consumer;

static void receive_prepare(Operator *op)
{
    Receive *receive = op->state;
    receive->queue = exchange_open_queue(op->inputs[0]);
    receive->positions = operator_output_positions(op, &op->inputs[0]->node->outputs);
}

static Status emit_rows(Operator *op, Server *server, const Batch *batch, size_t bytes, Error *err)
{
    const Receive *receive = op->state;
    Consumer *consumer = operator_local(op, server->index);
    consumer->statistics.rows += batch->row_count;
    consumer->statistics.bytes += bytes;
    Flow flow = FLOW_NEED_INPUT;
    TRY(operator_emit_from(op, server, batch, receive->positions, &flow, err));
    if (flow == FLOW_DONE)
        table_queue_stop(receive->queue);
    return STATUS_OK;
}

static Status emit_parcel(Operator *op, Server *server, const Parcel *parcel, Error *err)
{
    const Receive *receive = op->state;
    const QueueShape *shape = table_queue_shape(receive->queue);
    const Message *message = parcel->message;
    Arena *scratch = operator_scratch(op, server);
    arena_reset(scratch);
    Batch batch;
    if (message != NULL) {
        Consumer *consumer = operator_local(op, server->index);
        Text encoded = message_text(message);
        if ((message->header.amount & ROWS_ARE_COMPRESSED) != 0)
            TRY(decompress_rows(&consumer->compressor, scratch, message, &encoded, err));
        TRY(batch_decode(scratch, encoded, message->header.source, shape->column_count, &batch,
                         err));
    } else {
        batch = row_buffer_view(parcel->rows, scratch);
        batch.sequence = parcel->sequence;
    }
    if (shape->is_ordered)
        batch.sequence = parcel->producer;
    return emit_rows(op, server, &batch, parcel->bytes, err);
}

static Status take_parcel(Operator *op, Server *server, bool *took, Error *err)
{
    const Receive *receive = op->state;
    Parcel *parcel = table_queue_take(receive->queue);
    *took = parcel != NULL;
    if (parcel == NULL) {
        /* Producers that find no rows would otherwise never learn that none are wanted. */
        if (operator_is_unwanted(op))
            table_queue_stop(receive->queue);
        return STATUS_OK;
    }
    Consumer *consumer = operator_local(op, server->index);
    consumer->parcel_count++;
    meter_count_message(&server->meter, parcel->message == NULL ? MESSAGES_LOCAL_RECEIVED
                                                                : MESSAGES_DISTRIBUTED_RECEIVED);
    consumer->inbox_time_ns += clock_now_ns() - parcel->arrived_at_ns;
    const Status status = emit_parcel(op, server, parcel, err);
    table_queue_release(receive->queue, parcel);
    return status;
}

bool receive_is_open_to(const Operator *receive, const Server *server)
{
    return server->inflows != NULL && server->inflows->op == receive;
}

Status receive_directly(Operator *receive, Server *server, const Batch *batch, size_t bytes,
                        Error *err)
{
    const Inflow *inflow = server->inflows;
    server->inflows = inflow->above;
    arena_reset(operator_scratch(receive, server));
    const Status status = emit_rows(receive, server, batch, bytes, err);
    server->inflows = inflow;
    return status;
}

static bool has_news(void *context)
{
    const Operator *op = context;
    const Receive *receive = op->state;
    return table_queue_inbox_state(receive->queue) != INBOX_EMPTY || operator_is_unwanted(op);
}

static Status drain(Operator *op, Server *server, Error *err)
{
    const Receive *receive = op->state;
    Consumer *consumer = operator_local(op, server->index);
    while (table_queue_inbox_state(receive->queue) != INBOX_EXHAUSTED) {
        bool took = false;
        TRY(take_parcel(op, server, &took, err));
        if (!took && !has_news(op)) {
            consumer->statistics.waits++;
            TRY(server_wait(server, WAIT_TABLE_QUEUE, has_news, op, err));
        }
    }
    return STATUS_OK;
}

static Status receive_produce(Operator *op, Server *server, Error *err)
{
    const uint64_t opened_at_ns = clock_now_ns();
    const Inflow inflow = {.take = take_parcel, .op = op, .above = server->inflows};
    server->inflows = &inflow;
    const Status status = operator_run_input(op, server, 0, err);
    server->inflows = inflow.above;
    TRY(status);
    TRY(drain(op, server, err));

    const Consumer *consumer = operator_local(op, server->index);
    QueueStatistics statistics = consumer->statistics;
    statistics.queue_id = op->inputs[0]->node->send.queue_id;
    statistics.role = ROLE_CONSUMER;
    statistics.open_ns = clock_now_ns() - opened_at_ns;
    statistics.latency_ns = consumer->inbox_time_ns / MAX(consumer->parcel_count, 1U);
    exchange_record(server, statistics);
    return STATUS_OK;
}

static void receive_destroy(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++)
        compressor_destroy(&((Consumer *)operator_local(op, index))->compressor);
}

const OperatorOps receive_ops = {.state_bytes = sizeof(Receive),
                                 .local_bytes = sizeof(Consumer),
                                 .prepare = receive_prepare,
                                 .produce = receive_produce,
                                 .destroy = receive_destroy};
