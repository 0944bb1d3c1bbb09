/* Invariants:
 * 1. For each pair of workers, the producer's credit, its parcels on their way or in the inbox, and
 *    the credit that the consumer owes or has sent add up to the pair's window. Each server's
 *    last message is outside this account.
 * 2. The consumer pays before it owes a whole window, so a producer without credit has a parcel
 *    in the inbox or on its way, or credit on its way.
 * 3. Nothing is sent while the lock is held. */
#include "worker/exchange/table_queue.h"

#include "common/clock.h"
#include "common/memory.h"
#include "proto/control.h"
#include "worker/server_meter.h"

#include <pthread.h>

enum {
    /* A producing worker's parcels in flight, shared among the consumers. More would push rows out
     * of the cache before they are read. */
    SHARED_WINDOW = 16,
    WINDOW_PER_SERVER = 2,
    PAYMENTS_PER_WINDOW = 3,
    LEAST_PAYMENT = 2,
    /* From here on, adding up counts takes fewer messages than an END to every worker. */
    FEWEST_COUNTING_WORKERS = 4
};

/* In the `amount` of a CREDIT. */
#define CREDIT_IS_FROM_STARVED (UINT64_C(1) << 63)

typedef struct ParcelList {
    Parcel *first, *last;
} ParcelList;

/* What this worker's producers know of a consuming worker. */
typedef struct Destination {
    atomic_size_t credit;
    atomic_bool has_stopped, is_starved;
    _Atomic uint64_t sent_messages;
} Destination;

/* What this worker's consumers know of a producing worker. */
typedef struct Source {
    ParcelList inbox; /* unless the queue is ordered, the first source's serves all */
    size_t owed_credit;
    bool has_ended;
} Source;

struct TableQueue {
    Arena arena;
    QueueShape shape;
    PeerLink link;
    size_t own_producer, own_consumer;

    Destination *destinations;
    atomic_size_t stopped_count, running_servers;

    pthread_mutex_t lock; /* for the rest */
    Source *sources;
    size_t ended_count, waiting_messages;
    uint64_t arrived_messages, expected_messages;
    size_t turn; /* the source whose inbox is read */
    bool is_stopped;
    LIST(RowBuffer *) spare_buffers;
    _Atomic InboxState state; /* read without the lock */
};

static size_t find_rank(QueueSide side, uint32_t rank)
{
    for (size_t index = 0; index < side.count; index++)
        if (side.workers[index].rank == rank)
            return index;
    return SIZE_MAX;
}

static size_t window_of(const QueueShape *shape, size_t producer)
{
    return MAX(SHARED_WINDOW / shape->consumers.count, 1U) +
           WINDOW_PER_SERVER * (size_t)shape->producers.workers[producer].server_count;
}

TableQueue *table_queue_create(const QueueShape *shape, const PeerLink *link)
{
    TableQueue *queue = memory_allocate_zeroed(sizeof(TableQueue));
    queue->shape = *shape;
    queue->link = *link;
    queue->own_producer = find_rank(shape->producers, link->rank);
    queue->own_consumer = find_rank(shape->consumers, link->rank);
    queue->destinations = ARENA_ZEROED(&queue->arena, Destination, shape->consumers.count);
    queue->sources = ARENA_ZEROED(&queue->arena, Source, shape->producers.count);
    pthread_mutex_init(&queue->lock, NULL);
    if (queue->own_producer != SIZE_MAX) {
        queue->running_servers = shape->producers.workers[queue->own_producer].server_count;
        for (size_t consumer = 0; consumer < shape->consumers.count; consumer++)
            queue->destinations[consumer].credit = window_of(shape, queue->own_producer);
    }
    return queue;
}

static Parcel *pop_parcel(ParcelList *list)
{
    Parcel *parcel = list->first;
    if (parcel != NULL)
        list->first = parcel->next;
    return parcel;
}

static void destroy_parcel(TableQueue *queue, Parcel *parcel)
{
    link_count_buffered(&queue->link, -(int64_t)parcel->bytes);
    row_buffer_destroy(parcel->rows);
    message_release(parcel->message);
    memory_free(parcel, sizeof(Parcel));
}

static void empty_inboxes(TableQueue *queue)
{
    for (size_t producer = 0; producer < queue->shape.producers.count; producer++)
        while (queue->sources[producer].inbox.first != NULL)
            destroy_parcel(queue, pop_parcel(&queue->sources[producer].inbox));
}

void table_queue_destroy(TableQueue *queue)
{
    if (queue == NULL)
        return;
    empty_inboxes(queue);
    FOR_EACH (buffer, &queue->spare_buffers)
        row_buffer_destroy(*buffer);
    pthread_mutex_destroy(&queue->lock);
    arena_destroy(&queue->arena);
    memory_free(queue, sizeof(TableQueue));
}

const QueueShape *table_queue_shape(const TableQueue *queue)
{
    return &queue->shape;
}

size_t table_queue_own_consumer(const TableQueue *queue)
{
    return queue->own_consumer;
}

static MessageHeader header_of(const TableQueue *queue, MessageKind kind)
{
    MessageHeader header = control_header(kind, queue->link.rank, queue->link.statement_id);
    header.subject = queue->shape.queue_id;
    return header;
}

MessageHeader table_queue_rows_header(const TableQueue *queue)
{
    return header_of(queue, MESSAGE_ROWS);
}

static void tell(const TableQueue *queue, uint32_t rank, MessageKind kind, uint64_t amount)
{
    MessageHeader header = header_of(queue, kind);
    header.amount = amount;
    link_send(&queue->link, rank, message_create(header, 0));
}

static void tell_others(const TableQueue *queue, QueueSide side, MessageKind kind)
{
    for (size_t index = 0; index < side.count; index++)
        if (side.workers[index].rank != queue->link.rank)
            tell(queue, side.workers[index].rank, kind, 0);
}

static void signal_threads(const TableQueue *queue)
{
    queue->link.signal(queue->link.context);
}

/* Ends every change to the inbox: moves the turn on, and publishes what consumers wait for. */
static void settle_and_unlock(TableQueue *queue)
{
    const size_t source_count = queue->shape.producers.count;
    const Source *source = &queue->sources[queue->turn];
    while (queue->shape.is_ordered && queue->turn + 1 < source_count && source->has_ended &&
           source->inbox.first == NULL)
        source = &queue->sources[++queue->turn];
    const bool can_take = source->inbox.first != NULL;
    const InboxState filling = can_take ? INBOX_READY : INBOX_EMPTY;
    const bool has_all =
        queue->ended_count == source_count && queue->arrived_messages >= queue->expected_messages;
    const bool is_exhausted = queue->is_stopped || (!can_take && has_all);
    atomic_store(&queue->state, is_exhausted ? INBOX_EXHAUSTED : filling);
    pthread_mutex_unlock(&queue->lock);
}

static void add_parcel(TableQueue *queue, Parcel contents)
{
    Parcel *parcel = memory_allocate(sizeof(Parcel));
    *parcel = contents;
    parcel->arrived_at_ns = clock_now_ns();
    link_count_buffered(&queue->link, (int64_t)parcel->bytes);
    meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
    queue->arrived_messages += parcel->message != NULL;
    ParcelList *inbox = &queue->sources[queue->shape.is_ordered ? parcel->producer : 0].inbox;
    if (queue->is_stopped) {
        destroy_parcel(queue, parcel);
    } else {
        *(inbox->first == NULL ? &inbox->first : &inbox->last->next) = parcel;
        inbox->last = parcel;
        queue->waiting_messages += parcel->message != NULL;
    }
    settle_and_unlock(queue);
}

static void note_end(TableQueue *queue, size_t producer)
{
    meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
    queue->sources[producer].has_ended = true;
    queue->ended_count++;
    settle_and_unlock(queue);
}

static void note_stop(TableQueue *queue, size_t consumer)
{
    if (!atomic_exchange(&queue->destinations[consumer].has_stopped, true))
        atomic_fetch_add(&queue->stopped_count, 1);
}

static void note_credit(Destination *destination, uint64_t amount)
{
    atomic_store(&destination->is_starved, (amount & CREDIT_IS_FROM_STARVED) != 0);
    atomic_fetch_add(&destination->credit, amount & ~CREDIT_IS_FROM_STARVED);
}

Status table_queue_deliver(TableQueue *queue, Message *message, Error *err)
{
    const MessageHeader header = message->header;
    const bool is_from_producer = header.kind == MESSAGE_ROWS || header.kind == MESSAGE_END;
    const size_t sender = find_rank(
        is_from_producer ? queue->shape.producers : queue->shape.consumers, header.source);
    if (sender != SIZE_MAX && header.kind == MESSAGE_ROWS) {
        add_parcel(queue,
                   (Parcel){.message = message, .producer = sender, .bytes = message->length});
        return STATUS_OK;
    }
    message_release(message);
    if (sender == SIZE_MAX)
        return message_refuse(header.source, "table queue message", err);
    if (header.kind == MESSAGE_END)
        note_end(queue, sender);
    else if (header.kind == MESSAGE_CREDIT)
        note_credit(&queue->destinations[sender], header.amount);
    else
        note_stop(queue, sender);
    return STATUS_OK;
}

RowBuffer *table_queue_new_buffer(TableQueue *queue)
{
    RowBuffer *spare = NULL;
    meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
    if (queue->spare_buffers.count > 0)
        spare = queue->spare_buffers.items[--queue->spare_buffers.count];
    pthread_mutex_unlock(&queue->lock);
    return spare != NULL ? spare : row_buffer_create(queue->shape.column_count);
}

bool table_queue_try_claim(TableQueue *queue, size_t consumer)
{
    Destination *destination = &queue->destinations[consumer];
    size_t credit = atomic_load(&destination->credit);
    while (credit > 0)
        if (atomic_compare_exchange_weak(&destination->credit, &credit, credit - 1))
            return true;
    return atomic_load(&destination->has_stopped);
}

void table_queue_put_rows(TableQueue *queue, RowBuffer *rows, uint64_t sequence)
{
    add_parcel(queue, (Parcel){.rows = rows,
                               .producer = queue->own_producer,
                               .bytes = row_buffer_bytes(rows),
                               .sequence = sequence});
    signal_threads(queue);
}

void table_queue_put_message(TableQueue *queue, size_t consumer, Message *message)
{
    if (table_queue_has_stopped(queue, consumer)) {
        message_release(message);
        return;
    }
    atomic_fetch_add(&queue->destinations[consumer].sent_messages, 1);
    link_send(&queue->link, queue->shape.consumers.workers[consumer].rank, message);
}

bool table_queue_is_starved(const TableQueue *queue, size_t consumer)
{
    return atomic_load(&queue->destinations[consumer].is_starved);
}

static const uint64_t *list_sent_messages(TableQueue *queue)
{
    const size_t count = queue->shape.consumers.count;
    meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
    uint64_t *sent = ARENA_ARRAY(&queue->arena, uint64_t, count);
    pthread_mutex_unlock(&queue->lock);
    for (size_t consumer = 0; consumer < count; consumer++)
        sent[consumer] = atomic_load(&queue->destinations[consumer].sent_messages);
    return sent;
}

const uint64_t *table_queue_end_server(TableQueue *queue)
{
    if (atomic_fetch_sub(&queue->running_servers, 1) > 1)
        return NULL;
    if (MIN(queue->shape.producers.count, queue->shape.consumers.count) >= FEWEST_COUNTING_WORKERS)
        return list_sent_messages(queue);
    tell_others(queue, queue->shape.consumers, MESSAGE_END);
    if (queue->own_consumer != SIZE_MAX) {
        note_end(queue, queue->own_producer);
        signal_threads(queue);
    }
    return NULL;
}

void table_queue_expect(TableQueue *queue, uint64_t message_count)
{
    meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
    for (size_t producer = 0; producer < queue->shape.producers.count; producer++)
        queue->sources[producer].has_ended = true;
    queue->ended_count = queue->shape.producers.count;
    queue->expected_messages = message_count;
    settle_and_unlock(queue);
    signal_threads(queue);
}

bool table_queue_has_stopped(const TableQueue *queue, size_t consumer)
{
    return atomic_load(&queue->destinations[consumer].has_stopped);
}

bool table_queue_have_all_stopped(const TableQueue *queue)
{
    return atomic_load(&queue->stopped_count) == queue->shape.consumers.count;
}

/* Counts a parcel as taken, and returns the credit to pay now. The caller holds the lock. */
static size_t owe_credit(TableQueue *queue, const Parcel *parcel)
{
    Source *source = &queue->sources[parcel->producer];
    if (parcel->message != NULL) {
        queue->waiting_messages--;
        if ((parcel->message->header.amount & ROWS_ARE_LAST) != 0)
            return 0;
    }
    const size_t owed = ++source->owed_credit;
    if (source->has_ended || owed < LEAST_PAYMENT ||
        owed * PAYMENTS_PER_WINDOW < window_of(&queue->shape, parcel->producer))
        return 0;
    source->owed_credit = 0;
    return owed;
}

static void pay_credit(TableQueue *queue, size_t producer, size_t credit, bool is_starved)
{
    if (producer != queue->own_producer) {
        tell(queue, queue->shape.producers.workers[producer].rank, MESSAGE_CREDIT,
             credit | (is_starved ? CREDIT_IS_FROM_STARVED : 0));
        return;
    }
    atomic_fetch_add(&queue->destinations[queue->own_consumer].credit, credit);
    signal_threads(queue);
}

Parcel *table_queue_take(TableQueue *queue)
{
    if (table_queue_inbox_state(queue) != INBOX_READY)
        return NULL;
    meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
    Parcel *parcel = pop_parcel(&queue->sources[queue->turn].inbox);
    const size_t credit = parcel != NULL ? owe_credit(queue, parcel) : 0;
    const bool is_starved = queue->waiting_messages <= 1;
    settle_and_unlock(queue);
    if (credit > 0)
        pay_credit(queue, parcel->producer, credit, is_starved);
    return parcel;
}

void table_queue_release(TableQueue *queue, Parcel *parcel)
{
    if (parcel->rows != NULL) {
        row_buffer_clear(parcel->rows);
        meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
        LIST_APPEND(&queue->arena, &queue->spare_buffers, parcel->rows);
        pthread_mutex_unlock(&queue->lock);
        parcel->rows = NULL;
    }
    destroy_parcel(queue, parcel);
}

InboxState table_queue_inbox_state(const TableQueue *queue)
{
    return atomic_load(&queue->state);
}

void table_queue_stop(TableQueue *queue)
{
    meter_lock(&queue->lock, WAIT_QUEUE_LATCH);
    const bool is_news = !queue->is_stopped;
    queue->is_stopped = true;
    empty_inboxes(queue);
    settle_and_unlock(queue);
    if (!is_news)
        return;
    note_stop(queue, queue->own_consumer);
    signal_threads(queue);
    tell_others(queue, queue->shape.producers, MESSAGE_STOP);
}
