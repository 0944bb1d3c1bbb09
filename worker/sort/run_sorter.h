/* run_sorter.h: one thread's sorting of row numbers. See README.md. */
#pragma once
#include "common/buffer.h"
#include "worker/sort/key_packing.h"

/* Several threads may work on one job, each at its own places in `order`. */
typedef struct SortJob {
    const KeyColumn *keys;
    size_t key_count, row_count;
    uint32_t *order; /* a row number for each place */
    /* Only these places need end up with the right rows, or with any. */
    size_t first_wanted, end_wanted;
} SortJob;

/* Places whose rows tie as far as the cursor. */
typedef struct Run {
    size_t first, count;
    KeyCursor cursor;
} Run;

static inline bool sort_job_wants(const SortJob *job, Run run)
{
    return run.first < job->end_wanted && run.first + run.count > job->first_wanted;
}

/* Scratch memory. A zeroed one is ready. */
typedef struct RunSorter {
    Buffer items, spare, rows;
    Buffer pending; /* Run */
} RunSorter;

/* The most scratch memory that a row of a run takes. */
enum { RUN_SORTER_ROW_BYTES = 2 * sizeof(uint64_t) + sizeof(uint32_t) + sizeof(Run) / 2 };

/* Does a whole job. */
void run_sorter_sort(RunSorter *sorter, const SortJob *job);

/* Fills the places of `bucket` from as many items, each a word above a row number of `row_bits`.
 * The bucket's cursor is what rows with equal words tie on. */
void run_sorter_sort_items(RunSorter *sorter, const SortJob *job, Run bucket, uint64_t *items,
                           unsigned row_bits);

void run_sorter_destroy(RunSorter *sorter);
