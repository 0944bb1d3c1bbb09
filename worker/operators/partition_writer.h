/* partition_writer.h: sorts a server's rows by partition on their way to its table writer, so that
 * extents are whole although the rows come mixed. One thread uses a writer, except as noted. */
#pragma once
#include "storage/extents/table_writer.h"

typedef struct PartitionWriter PartitionWriter;

/* It holds about options->extent_bytes of rows. Beyond that it writes its largest partitions. */
RETURNS_NONNULL PartitionWriter *partition_writer_create(const TableWriterOptions *options);
void partition_writer_destroy(PartitionWriter *writer); /* NULL is allowed */

/* `tags` has each row's partition. */
MUST_CHECK Status partition_writer_append(PartitionWriter *writer, const Batch *rows,
                                          const uint32_t *tags, Error *err);

/* Whether it needs more than `bytes` for so many partitions that their extents would be short. */
bool partition_writer_is_crowded(const PartitionWriter *writer, size_t bytes);
/* Gives away the rows that it holds. */
typedef Status TaggedRowSink(void *context, const Batch *rows, const uint32_t *tags, Error *err);
MUST_CHECK Status partition_writer_drain(PartitionWriter *writer, TaggedRowSink *sink,
                                         void *context, Error *err);
/* Writes rows of one partition without holding them. */
MUST_CHECK Status partition_writer_write(PartitionWriter *writer, uint32_t tag, const Batch *rows,
                                         Error *err);

/* A team ends in two steps, with a barrier between them. First each server ends its input, and
 * reports its rows if they can stay loose. */
MUST_CHECK Status partition_writer_end_input(PartitionWriter *writer, Arena *arena,
                                             LoadReport *report, Error *err);
/* Then each writes what the whole team holds of some partitions, which thus get one short extent
 * and not one from each server. The report is as table_writer_finish leaves it. */
MUST_CHECK Status partition_writer_finish(PartitionWriter *const *team, size_t team_size,
                                          size_t own_index, Arena *arena, LoadReport *report,
                                          Error *err);
