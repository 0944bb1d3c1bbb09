/* partition_sorter.h: the rows of a load into more partitions than its servers can hold rows for.
 * They go through an external sort by partition, so that extents are still whole. */
#pragma once
#include "worker/operator.h"
#include "worker/operators/partition_writer.h"

typedef struct PartitionSorter PartitionSorter;

/* In `prepare`. `writers` has one for each server. */
RETURNS_NONNULL PartitionSorter *partition_sorter_create(Operator *op, PartitionWriter **writers,
                                                         const TableWriterOptions *options);
void partition_sorter_destroy(PartitionSorter *sorter);

/* Gives the rows to the server's writer until that is crowded, and from then on sorts them. */
MUST_CHECK Status partition_sorter_append(PartitionSorter *sorter, Server *server,
                                          const Batch *rows, const uint32_t *tags, Error *err);

/* Every server calls it between the two steps that end its writer. It has their barrier. */
MUST_CHECK Status partition_sorter_finish(PartitionSorter *sorter, Server *server, Error *err);
