/* partitioned_load.h: the part of a load that routes rows to partitions, on one worker. */
#pragma once
#include "partitioning/partitions/router.h"
#include "storage/extents/table_writer.h"
#include "worker/execution.h"

typedef struct PartitionedLoad PartitionedLoad;

/* In `prepare`. The options are those of the worker's first server. NULL if it has no partitions.
 */
PartitionedLoad *partitioned_load_create(Operator *op, const TableWriterOptions *options);
void partitioned_load_destroy(PartitionedLoad *load); /* NULL is allowed */

/* `rows` has the load's columns. */
MUST_CHECK Status partitioned_load_append(PartitionedLoad *load, Server *server, const Batch *rows,
                                          Error *err);
/* Every server calls it when it has no more rows. The report is valid until the load is destroyed.
 */
MUST_CHECK Status partitioned_load_finish(PartitionedLoad *load, Server *server, LoadReport *report,
                                          Error *err);

/* Gives each row its tag under the node's scheme, or fails for one that has none. */
MUST_CHECK Status partitioned_load_route(const Router *router, const LoadNode *node, Arena *scratch,
                                         const Batch *rows, uint32_t *tags, Error *err);
