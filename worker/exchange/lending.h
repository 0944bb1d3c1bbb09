/* lending.h: gives a scan's servers their granules: first their worker's own, then those that a
 * slower worker lends. Thread-safe. README.md has the protocol. */
#pragma once
#include "worker/operator.h"

typedef struct Lending Lending;

/* For the scan's `prepare`. `extents` are those that the queue was made from, on every worker. It
 * lends nothing where the plan relies on which worker reads a row, or on the rows' order. */
RETURNS_NONNULL Lending *lending_create(Arena *arena, Operator *scan, GranuleQueue *own,
                                        const ExtentList *extents);
void lending_destroy(Lending *lending); /* NULL is allowed */

/* *has_granule is false at the end. A worker that `is_filling_cache` lends nothing, since it would
 * have to read those extents from the disk next time. */
MUST_CHECK Status lending_next(Lending *lending, Server *server, bool is_filling_cache,
                               Granule *out, bool *has_granule, Error *err);
/* For a server that leaves before the end, because no more rows are wanted. */
void lending_stop(Lending *lending);
