/* A MESSAGE_PLAN is `subject` ranks, and then the body of the START. */
#include "proto/plan_relay.h"

#include "proto/control.h"

enum {
    /* Copies of a smaller plan cost less than the further hops. */
    SMALLEST_RELAYED_BYTES = 1024,
    START_IS_CANCELLED = 1 /* the `subject` of a START that is held back */
};

static size_t ranks_bytes(const Message *plan)
{
    return plan->header.subject * sizeof(uint32_t);
}

Message *plan_relay_pack(const Message *start, const uint32_t *ranks, size_t rank_count)
{
    const size_t length = rank_count * sizeof *ranks + start->length;
    if (rank_count <= RELAY_FAN_OUT || start->length < SMALLEST_RELAYED_BYTES ||
        length > MESSAGE_MAX_BYTES)
        return NULL;
    Message *plan = message_create(
        control_header(MESSAGE_PLAN, COORDINATOR_RANK, start->header.statement_id), length);
    plan->header.subject = (uint32_t)rank_count;
    memcpy(plan->body, ranks, ranks_bytes(plan));
    memcpy(plan->body + ranks_bytes(plan), start->body, start->length);
    return plan;
}

void plan_relay_destroy(PlanRelay *relay)
{
    message_queue_clear(&relay->orders);
    message_queue_clear(&relay->plans);
}

static Message *copy_of(MessageHeader header, Text body)
{
    Message *copy = message_create(header, body.length);
    memcpy(copy->body, body.bytes, body.length);
    return copy;
}

/* Returns how many workers it went to. */
static size_t pass_on(Transport *transport, const Message *plan)
{
    const uint32_t *ranks = (const uint32_t *)plan->body;
    const size_t count = plan->header.subject;
    size_t place = 0;
    while (place < count && ranks[place] != transport_rank(transport))
        place++;
    const size_t first = MIN((place + 1) * RELAY_FAN_OUT, count);
    const size_t end = MIN(first + RELAY_FAN_OUT, count);
    if (first == end)
        return 0;
    Message *copy = copy_of(plan->header, message_text(plan));
    copy->header.source = transport_rank(transport);
    for (size_t child = first; child < end; child++)
        transport_send(transport, ranks[child], message_retain(copy));
    message_release(copy);
    return end - first;
}

void plan_relay_accept(PlanRelay *relay, Transport *transport, Message *message)
{
    if (message->header.kind != MESSAGE_PLAN) {
        message_queue_push(&relay->orders, message);
        return;
    }
    const uint64_t id = message->header.statement_id;
    if (id > relay->last_started_id && ranks_bytes(message) <= message->length) {
        MessageHeader header = control_header(MESSAGE_START, COORDINATOR_RANK, id);
        header.amount = pass_on(transport, message);
        message_queue_push(&relay->plans, copy_of(header, text_after(message_text(message),
                                                                     ranks_bytes(message))));
    }
    message_release(message);
}

void plan_relay_cancel(PlanRelay *relay, uint64_t statement_id)
{
    for (Message *order = relay->orders.first; order != NULL; order = order->next)
        if (order->header.kind == MESSAGE_START && order->header.statement_id == statement_id)
            order->header.subject = START_IS_CANCELLED;
}

static Message *take_plan(PlanRelay *relay, uint64_t statement_id)
{
    Message *found = NULL;
    MessageQueue others = {0};
    for (Message *plan; (plan = message_queue_pop(&relay->plans)) != NULL;) {
        if (plan->header.statement_id == statement_id)
            found = plan;
        else
            message_queue_push(&others, plan);
    }
    relay->plans = others;
    return found;
}

Message *plan_relay_next(PlanRelay *relay)
{
    const Message *order = relay->orders.first;
    if (order == NULL || order->header.kind != MESSAGE_START)
        return message_queue_pop(&relay->orders);
    Message *plan = take_plan(relay, order->header.statement_id);
    if (plan == NULL && order->length == 0 && order->header.subject != START_IS_CANCELLED)
        return NULL;
    relay->last_started_id = order->header.statement_id;
    if (plan == NULL)
        return message_queue_pop(&relay->orders);
    message_release(message_queue_pop(&relay->orders));
    return plan;
}
