/* all_reduce.h: the workers that run an operator merge a value, each with a few others, so that
 * none handles everybody's. As with all_gather, one server per worker calls, and every worker of
 * operator_workers(op) makes the same calls for the operator. */
#pragma once
#include "worker/operator.h"

/* It must give the same bytes whichever of the two it merges into. */
typedef void Merger(void *into, const void *other);

/* Replaces `value` by the merger of every worker's. */
MUST_CHECK Status all_reduce(Operator *op, Server *server, void *value, size_t bytes, Merger *merge,
                             Error *err);
MUST_CHECK Status all_reduce_sum(Operator *op, Server *server, uint64_t *value, Error *err);

/* Sets the bits that any worker has set, of fewer than 2^32. A worker sends about twice the bitmap
 * at most, however many there are. */
MUST_CHECK Status all_reduce_bitmap(Operator *op, Server *server, uint64_t *words,
                                    size_t word_count, Error *err);

/* amounts[w] is this worker's amount for worker w. *own_total is the sum of those for this one. */
MUST_CHECK Status all_reduce_to_each(Operator *op, Server *server, const uint64_t *amounts,
                                     uint64_t *own_total, Error *err);
