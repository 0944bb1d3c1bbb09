/* table_queue.h: one worker's ends of a table queue: its producers' credit, and its consumers'
 * inbox. Thread-safe, and it never waits: it signals the link when a wait might end.
 * README.md has the protocol. */
#pragma once
#include "common/vectors/row_buffer.h"
#include "proto/plan.h"
#include "worker/exchange/peer_link.h"

typedef struct TableQueue TableQueue;

/* Bits of the `amount` of a ROWS message. */
enum {
    ROWS_ARE_COMPRESSED = 1,
    ROWS_ARE_LAST = 2 /* a server's last for that worker, which take no credit and earn none */
};

typedef struct QueueSide {
    const PlanWorker *workers;
    size_t count;
} QueueSide;

typedef struct QueueShape {
    uint32_t queue_id;
    QueueSide producers, consumers;
    size_t column_count;
    bool is_ordered; /* all of a producing worker's rows come before the next one's */
} QueueShape;

/* Rows in the inbox: a buffer from this worker, or a message from another. */
typedef struct Parcel Parcel;
struct Parcel {
    Parcel *next;
    RowBuffer *rows;
    Message *message;
    size_t producer, bytes;
    uint64_t sequence; /* of `rows` */
    uint64_t arrived_at_ns;
};

RETURNS_NONNULL TableQueue *table_queue_create(const QueueShape *shape, const PeerLink *link);
void table_queue_destroy(TableQueue *queue); /* NULL is allowed */

const QueueShape *table_queue_shape(const TableQueue *queue);
/* This worker's place among the consumers, or SIZE_MAX. */
size_t table_queue_own_consumer(const TableQueue *queue);

/* Takes a message from another worker's end. It sends nothing, and leaves signalling to the
 * caller. */
MUST_CHECK Status table_queue_deliver(TableQueue *queue, Message *message, Error *err);

/* For producers. */

/* An empty buffer, which the caller puts or destroys. */
RETURNS_NONNULL RowBuffer *table_queue_new_buffer(TableQueue *queue);
/* Takes the credit for one put. It also succeeds if that consumer has stopped. */
bool table_queue_try_claim(TableQueue *queue, size_t consumer);
/* After a claim, or for ROWS_ARE_LAST, these take rows for this worker, or a reference to a message
 * for another. */
void table_queue_put_rows(TableQueue *queue, RowBuffer *rows, uint64_t sequence);
void table_queue_put_message(TableQueue *queue, size_t consumer, Message *message);
MessageHeader table_queue_rows_header(const TableQueue *queue);
/* Whether that consumer had next to nothing more to take when it last paid credit. */
bool table_queue_is_starved(const TableQueue *queue, size_t consumer);

/* Each producing server calls it once, after its last put. Among many workers, which are all on
 * both sides, the last of them gets the number of messages sent to each consumer; the others get
 * NULL. It must add those up with the other workers, and give this one's total to `expect`. */
const uint64_t *table_queue_end_server(TableQueue *queue);
void table_queue_expect(TableQueue *queue, uint64_t message_count);

bool table_queue_has_stopped(const TableQueue *queue, size_t consumer);
bool table_queue_have_all_stopped(const TableQueue *queue);

/* For consumers. */

/* NULL if nothing can be taken now. The caller releases the parcel. */
Parcel *table_queue_take(TableQueue *queue);
void table_queue_release(TableQueue *queue, Parcel *parcel);
/* Only a signalled change ends INBOX_EMPTY, and nothing ends INBOX_EXHAUSTED. */
typedef enum { INBOX_EMPTY, INBOX_READY, INBOX_EXHAUSTED } InboxState;
InboxState table_queue_inbox_state(const TableQueue *queue);
/* This worker wants no more rows. Calling it again does nothing. */
void table_queue_stop(TableQueue *queue);
