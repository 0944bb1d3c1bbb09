/* sieve.h: applies a node's conditions and join filters to batches, in the order that the rows
 * seen so far show to be cheapest. Each server has its own. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/execution.h"

typedef struct Sieve Sieve;

/* Waits for the join filters. *out lives as long as the server's arena. */
MUST_CHECK Status sieve_create(const Operator *op, Server *server, const ColumnList *layout,
                               Sieve **out, Error *err);

/* Says that the coming batches lie within these bounds, one per column of the layout, so tests that
 * must pass are skipped. Returns false if no row can pass. */
bool sieve_expect(Sieve *sieve, const ValueBounds *bounds);

/* Sets *count to the number of rows that pass. Unless that is all of them, their numbers are
 * written to `rows`, which has room for the batch and SELECTION_SLACK more. If `candidates` is
 * given, only the rows that it marks are tested. */
MUST_CHECK Status sieve_apply(Sieve *sieve, const Batch *batch, uint8_t *candidates, Arena *scratch,
                              uint32_t *rows, size_t *count, Error *err);
