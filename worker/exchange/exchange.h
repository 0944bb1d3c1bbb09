/* exchange.h: where one node keeps what a statement's messages bring: its table queues, the parts
 * that its operators share, and the credit for results. Thread-safe, except for opening queues. */
#pragma once
#include "proto/statistics.h"
#include "worker/exchange/table_queue.h"
#include "worker/operator.h"

typedef struct Exchange Exchange;

/* It gives the link its `traffic`. */
RETURNS_NONNULL Exchange *exchange_create(const Plan *plan, const PeerLink *link);
void exchange_destroy(Exchange *exchange);
RETURNS_NONNULL Exchange *statement_exchange(const Statement *statement);

const PeerLink *exchange_link(const Exchange *exchange);

/* Counts the plan's arrival, and the copies that this node has passed on. */
void exchange_count_start(Exchange *exchange, const Message *start);
/* Takes a message, and counts it. It sends nothing, and leaves signalling to the caller. */
MUST_CHECK Status exchange_deliver(Exchange *exchange, Message *message, Error *err);

/* For the `prepare` of either end: the queue that `send` fills. */
RETURNS_NONNULL TableQueue *exchange_open_queue(const Operator *send);

/* The oldest part that worker `sender` gave for the node and that nobody has taken, or NULL. The
 * caller releases it. */
Message *exchange_take_part(Exchange *exchange, uint32_t node_id, size_t sender);

/* Takes the credit for one message of results, if there is any. */
bool exchange_try_claim_result(Exchange *exchange);

/* Adds a server's figures, with its rank and process filled in. */
void exchange_record(const Server *server, QueueStatistics statistics);
/* Once every server has left. */
QueueStatisticsList exchange_statistics(const Exchange *exchange);
NodeTraffic exchange_traffic(const Exchange *exchange);
