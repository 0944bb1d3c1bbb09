/* routing.h: chooses the worker for each row of a send, and gives the rows to a producer. */
#pragma once
#include "common/expressions/evaluator.h"
#include "partitioning/affinity.h"
#include "partitioning/partitions/router.h"
#include "partitioning/range_bounds.h"
#include "worker/exchange/pairing.h"
#include "worker/exchange/producer.h"

/* What a send's servers share. */
typedef struct Routing {
    const size_t *positions;       /* of the outputs in the input */
    const size_t *range_positions; /* likewise, of the range keys */
    const RangeBounds *bounds;     /* the send finds them before it routes a row */
    const Router *router;
    PartitionHomes partition_homes;
    const Pairing *pairing;
} Routing;

/* One server's. Its owner finishes and destroys the producer. */
typedef struct Dealer {
    const Routing *routing;
    Producer producer;
    Evaluator *hash_keys;
    uint32_t turn; /* of round-robin */
} Dealer;

Routing routing_prepare(const Operator *send, const Pairing *pairing);
void dealer_open(Dealer *dealer, const Routing *routing, Operator *send, Server *server,
                 TableQueue *queue);
/* Takes a batch of the send's input, and uses the send's scratch arena. */
MUST_CHECK Status dealer_route(Dealer *dealer, const Batch *input, Error *err);
