#include "worker/exchange/exchange.h"

#include "common/memory.h"
#include "proto/control.h"

#include <pthread.h>

struct Exchange {
    const Plan *plan;
    PeerLink link;
    Traffic traffic;
    TableQueue **queues; /* by id; NULL where this node has neither end */
    atomic_size_t result_credit;

    pthread_mutex_t lock; /* for the rest */
    Arena arena;
    MessageQueue **parts; /* by node id, then by sender; NULL until the node has one */
    QueueStatisticsList statistics;
};

Exchange *exchange_create(const Plan *plan, const PeerLink *link)
{
    Exchange *exchange = memory_allocate_zeroed(sizeof(Exchange));
    exchange->plan = plan;
    exchange->link = *link;
    exchange->link.traffic = &exchange->traffic;
    exchange->queues = ARENA_ZEROED(&exchange->arena, TableQueue *, plan->queue_count);
    exchange->result_credit = RESULT_WINDOW;
    exchange->parts = ARENA_ZEROED(&exchange->arena, MessageQueue *, plan->node_count);
    pthread_mutex_init(&exchange->lock, NULL);
    return exchange;
}

void exchange_destroy(Exchange *exchange)
{
    const Plan *plan = exchange->plan;
    for (uint32_t queue_id = 0; queue_id < plan->queue_count; queue_id++)
        table_queue_destroy(exchange->queues[queue_id]);
    for (uint32_t node_id = 0; node_id < plan->node_count; node_id++)
        for (size_t sender = 0; exchange->parts[node_id] != NULL && sender < plan->workers.count;
             sender++)
            message_queue_clear(&exchange->parts[node_id][sender]);
    pthread_mutex_destroy(&exchange->lock);
    arena_destroy(&exchange->arena);
    memory_free(exchange, sizeof(Exchange));
}

const PeerLink *exchange_link(const Exchange *exchange)
{
    return &exchange->link;
}

static QueueSide side_of(const Operator *op)
{
    const ScanReaders readers = operator_workers(op);
    return (QueueSide){readers.workers, readers.worker_count};
}

TableQueue *exchange_open_queue(const Operator *send)
{
    Exchange *exchange = statement_exchange(send->statement);
    const SendNode *node = &send->node->send;
    if (exchange->queues[node->queue_id] == NULL) {
        const QueueShape shape = {.queue_id = node->queue_id,
                                  .producers = side_of(send),
                                  .consumers = side_of(send->parent),
                                  .column_count = send->node->outputs.count,
                                  .is_ordered = node->distribution == DISTRIBUTE_QC_ORDER};
        exchange->queues[node->queue_id] = table_queue_create(&shape, &exchange->link);
    }
    return exchange->queues[node->queue_id];
}

static void keep_part(Exchange *exchange, Message *message)
{
    pthread_mutex_lock(&exchange->lock);
    MessageQueue **parts = &exchange->parts[message->header.subject];
    if (*parts == NULL)
        *parts = ARENA_ZEROED(&exchange->arena, MessageQueue, exchange->plan->workers.count);
    message_queue_push(&(*parts)[message->header.amount], message);
    pthread_mutex_unlock(&exchange->lock);
}

Message *exchange_take_part(Exchange *exchange, uint32_t node_id, size_t sender)
{
    pthread_mutex_lock(&exchange->lock);
    MessageQueue *parts = exchange->parts[node_id];
    Message *part = parts != NULL ? message_queue_pop(&parts[sender]) : NULL;
    pthread_mutex_unlock(&exchange->lock);
    return part;
}

static void count_arrival(Exchange *exchange, const Message *message)
{
    if (message->header.source == exchange->link.rank)
        return;
    link_count(&exchange->link, TRAFFIC_RECEIVED_MESSAGES, 1);
    link_count(&exchange->link, TRAFFIC_RECEIVED_BYTES, sizeof(MessageHeader) + message->length);
}

void exchange_count_start(Exchange *exchange, const Message *start)
{
    if (exchange->link.rank == COORDINATOR_RANK)
        return;
    count_arrival(exchange, start);
    const uint64_t copies = start->header.amount;
    link_count(&exchange->link, TRAFFIC_CONTROL_MESSAGES, copies);
    link_count(&exchange->link, TRAFFIC_CONTROL_BYTES,
               copies * (sizeof(MessageHeader) + start->length));
}

Status exchange_deliver(Exchange *exchange, Message *message, Error *err)
{
    count_arrival(exchange, message);
    const MessageHeader header = message->header;
    const Plan *plan = exchange->plan;
    if (header.kind >= MESSAGE_ROWS && header.kind <= MESSAGE_STOP &&
        header.subject < plan->queue_count && exchange->queues[header.subject] != NULL)
        return table_queue_deliver(exchange->queues[header.subject], message, err);
    if (header.kind == MESSAGE_GATHER && header.subject < plan->node_count &&
        header.amount < plan->workers.count) {
        keep_part(exchange, message);
        return STATUS_OK;
    }
    message_release(message);
    if (header.kind != MESSAGE_RESULT_CREDIT)
        return message_refuse(header.source, "message", err);
    atomic_fetch_add(&exchange->result_credit, header.amount);
    return STATUS_OK;
}

bool exchange_try_claim_result(Exchange *exchange)
{
    /* Only the coordinator's executor takes this credit. */
    if (atomic_load(&exchange->result_credit) == 0)
        return false;
    atomic_fetch_sub(&exchange->result_credit, 1);
    return true;
}

void exchange_record(const Server *server, QueueStatistics statistics)
{
    Exchange *exchange = statement_exchange(server->statement);
    statistics.rank = exchange->link.rank;
    statistics.process = server->process;
    pthread_mutex_lock(&exchange->lock);
    LIST_APPEND(&exchange->arena, &exchange->statistics, statistics);
    pthread_mutex_unlock(&exchange->lock);
}

QueueStatisticsList exchange_statistics(const Exchange *exchange)
{
    return exchange->statistics;
}

NodeTraffic exchange_traffic(const Exchange *exchange)
{
    NodeTraffic traffic = {.rank = exchange->link.rank};
    for (TrafficCounter counter = 0; counter < TRAFFIC_COUNTER_COUNT; counter++)
        traffic.counters[counter] = atomic_load(&exchange->traffic.counters[counter]);
    return traffic;
}
