/* granules.h: divides a scan among workers by affinity, and among a worker's servers on demand. */
#pragma once
#include "proto/plan.h"

/* Up to here, whole extents would make uneven shares, and a second cached copy costs little. */
enum { SMALL_TABLE_ROWS = 1 << 21 };

/* Who reads a scan. Every reader computes the same division from it, with no messages. */
typedef struct ScanReaders {
    const PlanWorker *workers; /* a serial or single-worker DFO has just one */
    size_t worker_count;
    size_t own_index;
} ScanReaders;

typedef struct Granule {
    ExtentRef extent;
    size_t position; /* of the extent, in the list that the queue was made from */
    uint32_t first_row, row_count;
    uint64_t sequence; /* the place of its first row in the table */
    bool may_cache;    /* this worker is the extent's home, or the table is small */
} Granule;

typedef struct GranuleQueue GranuleQueue;

/* This worker's granules, in table order. Over all the readers, each row is in exactly one.
 * `home_ranks` lists every active worker. The queue lives as long as the arena. */
RETURNS_NONNULL GranuleQueue *granule_queue_create(Arena *arena, const ExtentList *extents,
                                                   const uint32_t *home_ranks, size_t home_count,
                                                   ScanReaders readers);
/* The same for a plan's scan, which may be of a partitioned table. A hash partition has one home,
 * and a partition-wise scan gives each reader whole partitions. */
RETURNS_NONNULL GranuleQueue *granule_queue_for_scan(Arena *arena, const Plan *plan,
                                                     const PlanNode *scan, ScanReaders readers);
/* Leaves only a few short runs of rows, from all over the queue. */
void granule_queue_thin(GranuleQueue *queue);
/* Thread-safe. False when none is left. */
bool granule_queue_next(GranuleQueue *queue, Granule *out);
/* Of all its granules, taken or not. */
uint64_t granule_queue_row_count(const GranuleQueue *queue);
/* Those of its granules that may be cached. */
uint64_t granule_queue_cacheable_rows(const GranuleQueue *queue);
/* The extents of a large table that this worker is not home to. */
ExtentList granule_queue_foreign_extents(const GranuleQueue *queue);
