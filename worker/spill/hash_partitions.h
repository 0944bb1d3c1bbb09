/* hash_partitions.h: the rows that one server sets aside by the hash of their keys.
 *
 * They are held in memory, and charged to the step's work area, until the step says to spill. From
 * then on each partition is written whenever it has a block's worth. One server adds rows; after a
 * barrier, different servers may take different partitions. */
#pragma once
#include "common/vectors/row_buffer.h"
#include "worker/spill/spill_file.h"
#include "worker/spill/work_area.h"

typedef struct SpilledRows {
    SpillBlockList blocks;
    size_t row_count;
    size_t bytes; /* as row_buffer_bytes counts them */
} SpilledRows;

/* Where a server's partitions are charged and written. */
typedef struct SpillPlace {
    Server *server;
    size_t team_size;
    WorkArea *area;
    SpillFile *file;
} SpillPlace;

typedef struct HashPartitions HashPartitions;

/* A power of two near `wanted` for which the team's blocks stay large enough to be worth a write.
 */
size_t hash_partitions_affordable(const WorkArea *area, size_t team_size, size_t wanted);
/* Each row's partition among `count`, a power of two. The keys are the first columns. Each depth
 * divides the keys in a way of its own, so a partition can be split at the next. */
uint32_t *hash_partitions_route(Arena *arena, const Batch *rows, size_t key_count, unsigned depth,
                                size_t count);

RETURNS_NONNULL HashPartitions *hash_partitions_create(SpillPlace place, size_t count,
                                                       size_t column_count);
/* What it has written stays in the file. NULL is allowed. */
void hash_partitions_destroy(HashPartitions *partitions);

MUST_CHECK Status hash_partitions_add(HashPartitions *partitions, const Batch *rows,
                                      const uint32_t *targets, Arena *scratch, Error *err);
/* Writes the rows that are in memory, and frees it. */
MUST_CHECK Status hash_partitions_spill(HashPartitions *partitions, Error *err);
/* After the last rows: writes the rest if it is spilling, and else charges what it holds. */
MUST_CHECK Status hash_partitions_end(HashPartitions *partitions, Error *err);

size_t hash_partitions_count(const HashPartitions *partitions);
bool hash_partitions_are_spilling(const HashPartitions *partitions);
/* Charges their memory to the work area now. Adding rows does so every few batches. */
void hash_partitions_measure(HashPartitions *partitions);
/* What that last found. */
size_t hash_partitions_memory(const HashPartitions *partitions);
size_t hash_partitions_row_count(const HashPartitions *partitions, size_t index);
/* What one partition has allocated. */
size_t hash_partitions_held_bytes(const HashPartitions *partitions, size_t index);
const SpilledRows *hash_partitions_spilled(const HashPartitions *partitions, size_t index);

/* Is given at most BATCH_ROWS rows, which are valid during the call. */
typedef Status RowSink(void *context, const Batch *rows, Error *err);
/* Gives a partition's rows to the sink, and leaves it empty. `reader` is the calling server. */
MUST_CHECK Status hash_partitions_take(HashPartitions *partitions, size_t index, Server *reader,
                                       RowSink *sink, void *context, Error *err);
/* Gives the sink a batch of any size. */
MUST_CHECK Status rows_pour(const Batch *rows, Server *server, RowSink *sink, void *context,
                            Error *err);
/* How many of `count` rows, which take `bytes`, to pass on at a time: `most`, unless they are so
 * large, as lists may be, that each copy of them would burden the memory. */
size_t rows_per_slice(size_t count, size_t bytes, size_t most);
