/* spill_file.h: bytes and batches that a step puts on disk, to read back before its statement ends.
 *
 * A step has one file per server, whatever the number of its partitions or runs. The file is in the
 * temporary directory and has no name, so nobody else can open it and no crash leaves it. It is
 * made on the first write. One server writes it; any may read what has been written. A full disk is
 * SQLSTATE 53100, and names the step. */
#pragma once
#include "worker/operator.h"

typedef struct SpillFile SpillFile;

typedef struct SpillBlock {
    const SpillFile *file;
    uint64_t offset, length;
    size_t column_count; /* of a batch */
} SpillBlock;
typedef LIST(SpillBlock) SpillBlockList;

/* Its writes are counted to the operator, and its waits to whichever server is passed. */
RETURNS_NONNULL SpillFile *spill_file_create(Operator *op);
void spill_file_destroy(SpillFile *file); /* NULL is allowed */

MUST_CHECK Status spill_write(SpillFile *file, Server *server, Text bytes, SpillBlock *out,
                              Error *err);
/* `bytes` has room for block.length. */
MUST_CHECK Status spill_read(SpillBlock block, Server *server, void *bytes, Error *err);
/* Gives the block's room back to the file system, if that can take it. */
void spill_discard(SpillBlock block);

/* A batch has at most BATCH_MAX_ROWS. Its columns stay narrow and coded, as they do in a table
 * queue. What is read lives in the arena. */
MUST_CHECK Status spill_write_batch(SpillFile *file, Server *server, const Batch *batch,
                                    SpillBlock *out, Error *err);
MUST_CHECK Status spill_read_batch(SpillBlock block, Server *server, Arena *arena, Batch *out,
                                   Error *err);
