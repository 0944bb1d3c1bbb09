/* The root: sends each batch to the session that waits in dispatch, under a window of credit. */
#include "proto/batch_codec.h"
#include "proto/control.h"
#include "worker/exchange/exchange.h"
#include "worker/execution.h"

typedef struct Result {
    const size_t *positions;
} Result;

static void result_prepare(Operator *op)
{
    Result *result = op->state;
    result->positions = operator_output_positions(op, &op->inputs[0]->node->outputs);
}

static bool has_claimed_credit(void *exchange)
{
    return exchange_try_claim_result(exchange);
}

static Status result_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                             Flow *flow, Error *err)
{
    (void)turn;
    (void)flow;
    const Result *result = op->state;
    Arena *scratch = operator_scratch(op, server);
    Exchange *exchange = statement_exchange(op->statement);
    const PeerLink *link = exchange_link(exchange);
    const Batch rows = batch_project(scratch, batch, result->positions, op->node->outputs.count);
    Message *message = NULL;
    TRY(server_wait(server, WAIT_SEND_BLOCKED, has_claimed_credit, exchange, err));
    TRY(batch_encode(scratch, &rows, control_header(MESSAGE_RESULT, link->rank, link->statement_id),
                     &message, err));
    link->send(link->context, COORDINATOR_RANK, message);
    operator_count_rows(op, server, batch->row_count);
    return STATUS_OK;
}

const OperatorOps result_ops = {.state_bytes = sizeof(Result),
                                .prepare = result_prepare,
                                .produce = operator_pass_through,
                                .consume = result_consume};
