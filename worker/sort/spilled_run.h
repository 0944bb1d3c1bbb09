/* spilled_run.h: sorted rows on disk, in blocks. The keys of each block's first row, its fence,
 * stay in memory, so any range of keys can be read without the rest. One server writes a run. */
#pragma once
#include "worker/sort/sort_keys.h"
#include "worker/spill/spill_file.h"

/* What is sorted. A *weight* is the memory that some rows take while they are read and sorted. */
typedef struct SortShape {
    SortKeys keys;
    size_t column_count;
    size_t row_scratch_bytes; /* what a row needs beside its values */
} SortShape;

typedef struct RunBlock {
    SpillBlock rows; /* of length 0 where the fence is the last row of what was appended */
    size_t weight;
} RunBlock;

/* A zeroed run is empty and ready. */
typedef struct SpilledRun {
    Buffer blocks;     /* RunBlock */
    RowBuffer *fences; /* a column per key */
    size_t heaviest_block;
} SpilledRun;

typedef struct RunOutput {
    const SortShape *shape;
    SpillFile *file;
    Server *server;
    size_t merge_weight; /* that one server will have for reading runs back */
} RunOutput;

/* Sorts the buffer and appends at most `most_rows` of its first rows, which must not sort before
 * any that the run has. The buffer may be empty. */
MUST_CHECK Status spilled_run_append(SpilledRun *run, const RunOutput *output,
                                     const RowBuffer *buffer, size_t most_rows, Error *err);

static inline size_t spilled_run_block_count(const SpilledRun *run)
{
    return run->blocks.length / sizeof(RunBlock);
}

static inline const RunBlock *spilled_run_blocks(const SpilledRun *run)
{
    return (const RunBlock *)run->blocks.bytes;
}

size_t spilled_run_memory(const SpilledRun *run);
void spilled_run_destroy(SpilledRun *run);
