/* producer.h: one server's side of a send. It gathers rows per destination until they fill a
 * message, and waits for the credit to pass them on. A zeroed Producer may be destroyed. */
#pragma once
#include "proto/statistics.h"
#include "worker/exchange/compressor.h"
#include "worker/exchange/table_queue.h"
#include "worker/operator.h"

typedef struct Outlet Outlet;

typedef struct Producer {
    Operator *send;
    Server *server;
    TableQueue *queue;
    const PeerLink *link;
    size_t consumer_count;
    Outlet *outlets; /* one per consuming worker, and after those one for all of them */
    size_t message_bytes;
    size_t gathered_bytes, counted_bytes; /* in the outlets; and as the link last heard it */
    bool is_finishing;
    Compressor compressor;
    int64_t compression_allowance_ns;
    Arena scratch; /* for one message */
    QueueStatistics statistics;
    uint64_t opened_at_ns;
} Producer;

void producer_open(Producer *producer, Operator *send, Server *server, TableQueue *queue);
void producer_destroy(Producer *producer);

/* Makes a batch fit to be added, in the arena, and returns the bytes that a row takes on average.
 */
size_t producer_prepare_batch(Arena *arena, Batch *batch);
/* Whether the batch is of groups that need not leave this worker. */
bool producer_has_whole_groups(const Producer *producer, const Batch *batch);
/* `outlet` is a consumer, or consumer_count for all. */
MUST_CHECK Status producer_add(Producer *producer, size_t outlet, const Batch *batch,
                               size_t row_bytes, Error *err);
/* Passes on the rest, ends this server's stream and records its statistics. */
MUST_CHECK Status producer_finish(Producer *producer, Error *err);
