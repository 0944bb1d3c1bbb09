/* Each worker sends its part to every worker, itself included. Messages between two ranks keep
 * their order, so a sender's oldest part belongs to the oldest call. */
#include "worker/exchange/all_gather.h"

#include "proto/control.h"
#include "worker/exchange/exchange.h"

typedef struct Gathering {
    Exchange *exchange;
    uint32_t node_id;
    Text *parts;
    size_t count, needed;
} Gathering;

static bool has_every_part(void *context)
{
    Gathering *gathering = context;
    while (gathering->count < gathering->needed) {
        const Message *part =
            exchange_take_part(gathering->exchange, gathering->node_id, gathering->count);
        if (part == NULL)
            return false;
        gathering->parts[gathering->count++] = message_text(part);
    }
    return true;
}

Status all_gather(Operator *op, Server *server, Text own, const Text **parts, Error *err)
{
    const ScanReaders workers = operator_workers(op);
    Gathering gathering = {.exchange = statement_exchange(op->statement),
                           .node_id = op->node->id,
                           .parts = ARENA_ARRAY(&server->arena, Text, workers.worker_count),
                           .needed = workers.worker_count};
    *parts = gathering.parts;
    if (workers.worker_count == 1) {
        gathering.parts[0] = text_copy(&server->arena, own);
        return STATUS_OK;
    }

    TRY(message_check_length(own.length, "what one worker shares with the others", err));
    const PeerLink *link = exchange_link(gathering.exchange);
    MessageHeader header = control_header(MESSAGE_GATHER, link->rank, link->statement_id);
    header.subject = op->node->id;
    header.amount = workers.own_index;
    Message *message = message_create(header, own.length);
    if (own.length > 0)
        memcpy(message->body, own.bytes, own.length);
    for (size_t index = 0; index < workers.worker_count; index++)
        link->send(link->context, workers.workers[index].rank, message_retain(message));
    message_release(message);
    const WaitEvent event = op->node->kind == PLAN_SEND ? WAIT_SAMPLE : WAIT_EXECUTION_MESSAGE;
    return server_wait(server, event, has_every_part, &gathering, err);
}
