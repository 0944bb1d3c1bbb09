#include "worker/exchange/parts.h"

#include "proto/control.h"
#include "worker/exchange/exchange.h"

typedef struct PartWait {
    const Operator *op;
    size_t worker;
    Message *part;
} PartWait;

Message *part_create(const Operator *op, size_t length)
{
    const PeerLink *link = exchange_link(statement_exchange(op->statement));
    MessageHeader header = control_header(MESSAGE_GATHER, link->rank, link->statement_id);
    header.subject = op->node->id;
    header.amount = operator_workers(op).own_index;
    return message_create(header, length);
}

void part_send(const Operator *op, size_t worker, Message *part)
{
    link_send(exchange_link(statement_exchange(op->statement)),
              operator_workers(op).workers[worker].rank, part);
}

void part_send_bytes(const Operator *op, size_t worker, const void *bytes, size_t length)
{
    Message *part = part_create(op, length);
    memcpy(part->body, bytes, length);
    part_send(op, worker, part);
}

Message *part_take(const Operator *op, size_t worker)
{
    return exchange_take_part(statement_exchange(op->statement), op->node->id, worker);
}

static bool has_taken_part(void *context)
{
    PartWait *wait = context;
    wait->part = part_take(wait->op, wait->worker);
    return wait->part != NULL;
}

Status part_await(Operator *op, Server *server, size_t worker, Message **out, Error *err)
{
    PartWait wait = {.op = op, .worker = worker};
    const WaitEvent event = plan_sends_by_range(op->node) ? WAIT_SAMPLE : WAIT_EXECUTION_MESSAGE;
    TRY(server_wait(server, event, has_taken_part, &wait, err));
    *out = wait.part;
    return STATUS_OK;
}

Status part_refuse(Message *part, const char *what, Error *err)
{
    const uint32_t rank = part->header.source;
    message_release(part);
    return message_refuse(rank, what, err);
}
