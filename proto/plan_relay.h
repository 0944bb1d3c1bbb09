/* plan_relay.h: carries a large plan to many workers down a tree, so that the coordinator sends it
 * only a few times. Each worker still gets its START from the coordinator, in order, but empty. The
 * plan comes in a MESSAGE_PLAN, which lists the ranks; the worker at place p passes it to those
 * from (p + 1) * RELAY_FAN_OUT on. */
#pragma once
#include "proto/transport/transport.h"

enum { RELAY_FAN_OUT = 8 };

/* For the first RELAY_FAN_OUT of the ranks. NULL if each had better be sent the START itself. */
Message *plan_relay_pack(const Message *start, const uint32_t *ranks, size_t rank_count);

/* A worker's end, for one thread at a time. It holds the coordinator's orders back behind a START
 * whose plan has yet to come. Zeroed, it is ready. */
typedef struct PlanRelay {
    MessageQueue orders, plans;
    uint64_t last_started_id;
} PlanRelay;

void plan_relay_destroy(PlanRelay *relay);

/* Takes an order up to MESSAGE_START, or a MESSAGE_PLAN, which it passes on at once. */
void plan_relay_accept(PlanRelay *relay, Transport *transport, Message *message);
/* The plan may never come, since a worker above may be lost. So its START is given out empty, and
 * fails. */
void plan_relay_cancel(PlanRelay *relay, uint64_t statement_id);
/* The next order that can be carried out, or NULL. The `amount` of a START is the number of workers
 * to which this one has passed its plan. */
Message *plan_relay_next(PlanRelay *relay);
