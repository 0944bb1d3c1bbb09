#include "partitioning/granules.h"

#include "common/hash.h"
#include "common/vectors/vector.h"
#include "partitioning/affinity.h"
#include "partitioning/partitions/listing.h"
#include "proto/external_scan.h"

#include <stdatomic.h>

enum {
    SMALLEST_GRANULE_ROWS = 2 * BATCH_ROWS,
    /* A granule is at most this fraction of a server's part of what is left. */
    TAIL_SHARE = 2,
    /* A sample has a run from one granule in four, within these limits. */
    GRANULES_PER_RUN = 4,
    FEWEST_SAMPLED_RUNS = 4,
    MOST_SAMPLED_RUNS = 16,
    SAMPLED_RUN_ROWS = 512
};

typedef LIST(Granule) GranuleList;

struct GranuleQueue {
    GranuleList granules;
    uint64_t row_count, cacheable_rows;
    ExtentList foreign_extents;
    atomic_size_t next;
};

/* This worker's part of a scan: at most one piece of each extent, so there is always room. */
typedef struct Share {
    Granule *pieces;
    size_t count;
    uint64_t row_count;
} Share;

static void add_piece(Share *share, const ExtentList *extents, size_t position,
                      uint64_t rows_before, uint32_t first_row, uint32_t row_count, bool may_cache)
{
    share->pieces[share->count++] = (Granule){.extent = extents->items[position],
                                              .position = position,
                                              .first_row = first_row,
                                              .row_count = row_count,
                                              .sequence = rows_before + first_row,
                                              .may_cache = may_cache};
    share->row_count += row_count;
}

/* Bins whose room follows the readers' servers, and adds up to exactly `rows`. */
static AffinityBin *reader_bins(Arena *arena, ScanReaders readers, uint64_t rows)
{
    uint64_t servers_left = 0;
    for (size_t reader = 0; reader < readers.worker_count; reader++)
        servers_left += readers.workers[reader].server_count;
    AffinityBin *bins = ARENA_ARRAY(arena, AffinityBin, readers.worker_count);
    for (size_t reader = 0; reader < readers.worker_count; reader++) {
        const PlanWorker *worker = &readers.workers[reader];
        const uint64_t room = rows * worker->server_count / servers_left;
        bins[reader] = (AffinityBin){worker->rank, (int64_t)room};
        rows -= room;
        servers_left -= worker->server_count;
    }
    return bins;
}

/* Extents go to the readers by affinity, and those left over are cut to fill every bin exactly. */
static void share_small_table(Arena *arena, const ExtentList *extents, ScanReaders readers,
                              Share *share)
{
    AffinityBin *bins = reader_bins(arena, readers, extents_row_count(extents));
    const uint32_t *places = affinity_place(arena, extents, bins, readers.worker_count);
    /* The rows left over are numbered from 0, and this worker takes one range of them. */
    int64_t own_first = 0;
    for (size_t reader = 0; reader < readers.own_index; reader++)
        own_first += bins[reader].room;
    const int64_t own_end = own_first + bins[readers.own_index].room;

    int64_t left_over = 0;
    uint64_t rows_before = 0;
    for (size_t index = 0; index < extents->count; index++) {
        const ExtentRef extent = extents->items[index];
        if (places[index] == readers.own_index) {
            add_piece(share, extents, index, rows_before, 0, extent.row_count, true);
        } else if (places[index] == NO_BIN) {
            const int64_t first = MAX(own_first - left_over, 0);
            const int64_t end = MIN(own_end - left_over, (int64_t)extent.row_count);
            if (first < end)
                add_piece(share, extents, index, rows_before, (uint32_t)first,
                          (uint32_t)(end - first), true);
            left_over += extent.row_count;
        }
        rows_before += extent.row_count;
    }
}

static uint32_t *homes_of_partitions(Arena *arena, const PartitionScheme *scheme,
                                     const ExtentList *extents, PartitionHomes homes)
{
    uint32_t *places = partition_numbers(arena, scheme, extents);
    for (size_t index = 0; index < extents->count; index++)
        places[index] = partition_home(homes, places[index]);
    return places;
}

/* With fewer partitions than workers, some workers would be home to nothing. */
static bool has_homes_by_partition(const PartitionScheme *scheme, size_t home_count)
{
    return scheme != NULL && scheme->method == PARTITION_BY_HASH &&
           scheme->partitions.count >= home_count;
}

/* The reader that is each extent's home, or NO_BIN if its home does not read. */
static uint32_t *find_home_readers(Arena *arena, const PartitionScheme *scheme,
                                   const ExtentList *extents, const uint32_t *home_ranks,
                                   size_t home_count, ScanReaders readers)
{
    if (home_count == 0) /* every node is drained */
        return memset(ARENA_ARRAY(arena, uint32_t, extents->count), 0xff,
                      extents->count * sizeof(uint32_t));
    uint32_t *reader_of_home = ARENA_ARRAY(arena, uint32_t, home_count);
    for (size_t home = 0; home < home_count; home++) {
        reader_of_home[home] = NO_BIN;
        for (uint32_t reader = 0; reader < readers.worker_count; reader++)
            if (readers.workers[reader].rank == home_ranks[home])
                reader_of_home[home] = reader;
    }
    uint32_t *places =
        has_homes_by_partition(scheme, home_count)
            ? homes_of_partitions(arena, scheme, extents,
                                  affinity_partition_homes(arena, scheme, home_ranks, home_count))
            : affinity_homes(arena, extents, home_ranks, home_count);
    for (size_t index = 0; index < extents->count; index++)
        places[index] = reader_of_home[places[index]];
    return places;
}

static size_t least_busy_reader(ScanReaders readers, const uint64_t *rows)
{
    size_t least = 0;
    for (size_t reader = 1; reader < readers.worker_count; reader++)
        if (rows[reader] * readers.workers[least].server_count <
            rows[least] * readers.workers[reader].server_count)
            least = reader;
    return least;
}

/* Each reader takes the extents that it is home to, and the others go where there is least work. */
static void share_large_table(Arena *arena, const ExtentList *extents, const uint32_t *home_readers,
                              ScanReaders readers, Share *share)
{
    uint64_t *rows = ARENA_ZEROED(arena, uint64_t, readers.worker_count);
    for (size_t index = 0; index < extents->count; index++)
        if (home_readers[index] != NO_BIN)
            rows[home_readers[index]] += extents->items[index].row_count;
    uint64_t rows_before = 0;
    for (size_t index = 0; index < extents->count; index++) {
        const ExtentRef extent = extents->items[index];
        const bool is_at_home = home_readers[index] != NO_BIN;
        const size_t reader = is_at_home ? home_readers[index] : least_busy_reader(readers, rows);
        if (!is_at_home)
            rows[reader] += extent.row_count;
        if (reader == readers.own_index)
            add_piece(share, extents, index, rows_before, 0, extent.row_count, is_at_home);
        rows_before += extent.row_count;
    }
}

/* Granules shrink as the work runs out, so that the servers finish together. */
static void cut_granules(Arena *arena, const Share *share, size_t server_count, GranuleList *out)
{
    const size_t capacity = share->count + 16 * server_count;
    *out = (GranuleList){.items = ARENA_ARRAY(arena, Granule, capacity), .capacity = capacity};
    uint64_t rows_left = share->row_count;
    for (size_t index = 0; index < share->count; index++) {
        Granule rest = share->pieces[index];
        /* Every granule of an uncached extent reads all of it, or of its pages. */
        const bool may_cut =
            (rest.may_cache && !extent_is_external(&rest.extent)) || share->count < server_count;
        while (may_cut && (uint64_t)rest.row_count * TAIL_SHARE * server_count > rows_left) {
            const uint64_t even_rows = rows_left / (TAIL_SHARE * server_count);
            Granule granule = rest;
            granule.row_count =
                (uint32_t)MAX(even_rows - even_rows % BATCH_ROWS, (uint64_t)SMALLEST_GRANULE_ROWS);
            if (rest.row_count < granule.row_count + SMALLEST_GRANULE_ROWS / 2)
                break;
            LIST_APPEND(arena, out, granule);
            rest.first_row += granule.row_count;
            rest.sequence += granule.row_count;
            rest.row_count -= granule.row_count;
            rows_left -= granule.row_count;
        }
        LIST_APPEND(arena, out, rest);
        rows_left -= rest.row_count;
    }
}

static GranuleQueue *queue_share(Arena *arena, GranuleQueue *queue, const Share *share,
                                 ScanReaders readers)
{
    for (size_t index = 0; index < share->count; index++)
        if (share->pieces[index].may_cache)
            queue->cacheable_rows += share->pieces[index].row_count;
    queue->row_count = share->row_count;
    const size_t server_count = readers.workers[readers.own_index].server_count;
    if (server_count > 1)
        cut_granules(arena, share, server_count, &queue->granules);
    else
        queue->granules = (GranuleList){share->pieces, share->count, share->count};
    return queue;
}

static GranuleQueue *queue_extents(Arena *arena, const PartitionScheme *scheme,
                                   const ExtentList *extents, const uint32_t *home_ranks,
                                   size_t home_count, ScanReaders readers)
{
    Share share = {.pieces = ARENA_ARRAY(arena, Granule, extents->count)};
    GranuleQueue *queue = ARENA_NEW(arena, GranuleQueue);
    if (extents_row_count(extents) <= SMALL_TABLE_ROWS) {
        share_small_table(arena, extents, readers, &share);
    } else {
        const uint32_t *homes =
            find_home_readers(arena, scheme, extents, home_ranks, home_count, readers);
        share_large_table(arena, extents, homes, readers, &share);
        for (size_t index = 0; index < extents->count; index++)
            if (homes[index] != readers.own_index)
                LIST_APPEND(arena, &queue->foreign_extents, extents->items[index]);
    }
    return queue_share(arena, queue, &share, readers);
}

GranuleQueue *granule_queue_create(Arena *arena, const ExtentList *extents,
                                   const uint32_t *home_ranks, size_t home_count,
                                   ScanReaders readers)
{
    return queue_extents(arena, NULL, extents, home_ranks, home_count, readers);
}

/* Readers are chosen as a PARTITION (KEY) send chooses. If every worker reads, those of hash
 * partitions are their homes. */
static GranuleQueue *queue_partitions(Arena *arena, const Plan *plan, const ScanNode *scan,
                                      ScanReaders readers)
{
    const PartitionScheme *scheme = scan->partitions.scheme;
    const ExtentList *extents = &scan->extents;
    const uint32_t *owners = homes_of_partitions(
        arena, scheme, extents,
        affinity_partition_workers(arena, scheme, readers.workers, readers.worker_count));
    Share share = {.pieces = ARENA_ARRAY(arena, Granule, extents->count)};
    share_large_table(arena, extents, owners, readers, &share);
    const bool may_cache = readers.worker_count == plan->home_ranks.count ||
                           extents_row_count(extents) <= SMALL_TABLE_ROWS;
    for (size_t index = 0; index < share.count; index++)
        share.pieces[index].may_cache = may_cache;
    return queue_share(arena, ARENA_NEW(arena, GranuleQueue), &share, readers);
}

GranuleQueue *granule_queue_for_scan(Arena *arena, const Plan *plan, const PlanNode *scan,
                                     ScanReaders readers)
{
    if (scan->is_partition_wise && readers.worker_count > 1)
        return queue_partitions(arena, plan, &scan->scan, readers);
    return queue_extents(arena, scan->scan.partitions.scheme, &scan->scan.extents,
                         plan->home_ranks.items, plan->home_ranks.count, readers);
}

void granule_queue_thin(GranuleQueue *queue)
{
    GranuleList *granules = &queue->granules;
    const size_t wanted = MAX(granules->count / GRANULES_PER_RUN, (size_t)FEWEST_SAMPLED_RUNS);
    const size_t count = MIN(MIN(wanted, (size_t)MOST_SAMPLED_RUNS), granules->count);
    for (size_t index = 0; index < count; index++) {
        Granule run = granules->items[(2 * index + 1) * granules->count / (2 * count)];
        const uint32_t row_count = MIN(run.row_count, (uint32_t)SAMPLED_RUN_ROWS);
        run.first_row += hash_to_range(hash_integer(run.sequence), run.row_count - row_count + 1);
        run.row_count = row_count;
        granules->items[index] = run;
    }
    granules->count = count;
}

uint64_t granule_queue_row_count(const GranuleQueue *queue)
{
    return queue->row_count;
}

bool granule_queue_next(GranuleQueue *queue, Granule *out)
{
    const size_t index = atomic_fetch_add_explicit(&queue->next, 1, memory_order_relaxed);
    if (index >= queue->granules.count)
        return false;
    *out = queue->granules.items[index];
    return true;
}

uint64_t granule_queue_cacheable_rows(const GranuleQueue *queue)
{
    return queue->cacheable_rows;
}

ExtentList granule_queue_foreign_extents(const GranuleQueue *queue)
{
    return queue->foreign_extents;
}
