/* sieve.h: applies a node's conditions and join filters to batches, in the order that the rows
 * seen so far show to be cheapest. Each server has its own. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/execution.h"

typedef struct Sieve Sieve;

/* Waits for the join filters. *out lives as long as the server's arena. */
MUST_CHECK Status sieve_create(const Operator *op, Server *server, const ColumnList *layout,
                               Sieve **out, Error *err);

/* For a source that reads a column only once some row needs it. The function is called before each
 * test of a column, and puts that column into the batch being sieved. */
typedef Status ColumnSupplier(void *context, size_t position, Error *err);
void sieve_set_supplier(Sieve *sieve, ColumnSupplier *supply, void *context);

/* Says that the coming batches lie within these bounds, one per column of the layout, so tests that
 * must pass are skipped. Returns false if no row can pass. */
bool sieve_expect(Sieve *sieve, const ValueBounds *bounds);

/* Whether every row within those bounds passes. */
bool sieve_passes_all(const Sieve *sieve);

/* The rows of a batch that have passed: all, or the marked ones, or the listed ones. */
typedef struct Survivors {
    size_t count;
    uint8_t *marks; /* NULL for all; out of date once they are listed */
    bool is_listed;
    uint32_t *rows; /* has room for the batch and SELECTION_SLACK more */
} Survivors;

/* *survivors comes with its `rows`, and with `marks` if only some rows are to be tested. */
MUST_CHECK Status sieve_apply(Sieve *sieve, const Batch *batch, Arena *scratch,
                              Survivors *survivors, Error *err);
/* Unless all the batch's rows have passed, fills in `rows`. */
void survivors_list(Survivors *survivors, size_t row_count);
