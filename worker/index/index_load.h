/* index_load.h: the part of a load that writes an index's entries, which come sorted. Each extent
 * stays sorted, since a server writes only rows that it received itself, in their order. */
#pragma once
#include "storage/extents/table_writer.h"
#include "worker/operator.h"

typedef struct IndexLoad IndexLoad;

/* NULL unless the operator loads an index. `options` are those of its first server. */
IndexLoad *index_load_create(Operator *op, const TableWriterOptions *options);
void index_load_destroy(IndexLoad *load); /* NULL is allowed */

MUST_CHECK Status index_load_append(IndexLoad *load, Server *server, const Batch *entries,
                                    Error *err);
/* Every server of the team calls it. */
MUST_CHECK Status index_load_finish(IndexLoad *load, Server *server, LoadReport *report,
                                    Error *err);
