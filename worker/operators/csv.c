/* Reads CSV files on every server of every worker.
 *
 * The ranges are taken in waves, small enough that a wave's second reading finds it in the page
 * cache. Each worker has a consecutive share of a wave, which its servers take range by range:
 *
 *     summarise the share   ->   all workers exchange reports   ->   parse the share
 *
 * A report gives the share's transitions, from which every worker derives the same exact states.
 * It also tells of a failure in the wave before. That waits for the exchange so that the error is
 * the first in the input, whichever server came upon its own sooner. */
#include "storage/csv/csv_reader.h"
#include "worker/exchange/all_gather.h"
#include "worker/execution.h"

enum {
    WAVE_RANGES_PER_SERVER = 16,
    RANGE_MIN_BYTES = 256 * 1024,
    RANGE_MAX_BYTES = 48 * 1024 * 1024,
    /* Extents of fewer rows are for testing, and bring ranges of about a record per row. */
    TINY_EXTENT_ROWS = 4096,
    TINY_RECORD_BYTES = 16,
    TINY_MOST_RANGES = 2048
};

#define NO_RANGE SIZE_MAX

typedef struct Report {
    uint64_t failed_range;
    bool is_done; /* the worker wants no more rows */
    CsvTransition transitions[];
} Report;

typedef struct Share {
    size_t first, count;
} Share;

typedef struct CsvScanState {
    CsvRangeList ranges;
    CsvColumn *columns;
    const size_t *positions;
    size_t server_count; /* over all workers */
    atomic_size_t summaries_taken, parses_taken, failed_range;
    atomic_bool is_done;
    /* Written by server 0 between the barriers, apart from each server's transitions. */
    Report *report;
    CsvState *first_states; /* of the ranges in the share */
    CsvState state;         /* after the waves so far */
    size_t first_failed_range;
    bool are_all_done;
} CsvScanState;

typedef struct CsvLocal {
    CsvReader *reader;
    size_t failed_range;
    Error error;
} CsvLocal;

static uint64_t choose_range_bytes(const Operator *op, size_t server_count)
{
    uint64_t bytes = 0;
    FOR_EACH (file, &op->node->csv.files)
        bytes += file->bytes;
    const uint64_t extent_rows = op->plan->options.extent_rows;
    if (extent_rows < TINY_EXTENT_ROWS)
        return MAX(extent_rows * TINY_RECORD_BYTES, bytes / TINY_MOST_RANGES + 1);
    /* Every server gets the same number of ranges. */
    const uint64_t share = bytes / server_count + 1;
    const uint64_t range_bytes = share / (share / RANGE_MAX_BYTES + 1) + 1;
    return MAX(range_bytes, (uint64_t)RANGE_MIN_BYTES);
}

static void prepare(Operator *op)
{
    CsvScanState *scan = op->state;
    const CsvNode *node = &op->node->csv;
    const ScanReaders workers = operator_workers(op);
    for (size_t index = 0; index < workers.worker_count; index++)
        scan->server_count += workers.workers[index].server_count;
    assert(scan->server_count > 0);
    scan->ranges = csv_split_files(op->arena, node, choose_range_bytes(op, scan->server_count));
    scan->positions = operator_output_positions(op, &node->columns);
    scan->columns = ARENA_ARRAY(op->arena, CsvColumn, node->columns.count);
    for (size_t index = 0; index < node->columns.count; index++) {
        const PlanColumn *column = &op->plan->columns.items[node->columns.items[index]];
        scan->columns[index] = (CsvColumn){column->name != NULL ? column->name : "", column->type,
                                           node->is_required.items[index]};
    }
    const size_t wave_ranges = WAVE_RANGES_PER_SERVER * scan->server_count;
    scan->report =
        arena_allocate_zeroed(op->arena, sizeof(Report) + wave_ranges * sizeof(CsvTransition));
    scan->first_states = ARENA_ARRAY(op->arena, CsvState, wave_ranges);
    atomic_init(&scan->failed_range, NO_RANGE);
}

/* This worker's part of the wave that starts at range `first`, which may be past the last. */
static Share own_share(const Operator *op, size_t first)
{
    const CsvScanState *scan = op->state;
    const ScanReaders workers = operator_workers(op);
    const size_t count = MIN(scan->ranges.count - MIN(first, scan->ranges.count),
                             WAVE_RANGES_PER_SERVER * scan->server_count);
    size_t servers_before = 0;
    for (size_t index = 0; index < workers.own_index; index++)
        servers_before += workers.workers[index].server_count;
    const size_t servers_through = servers_before + workers.workers[workers.own_index].server_count;
    const size_t begin = (count * servers_before + scan->server_count - 1) / scan->server_count;
    const size_t end = (count * servers_through + scan->server_count - 1) / scan->server_count;
    return (Share){first + begin, end - begin};
}

static Status summarise_share(Operator *op, Share share, Error *err)
{
    CsvScanState *scan = op->state;
    size_t index;
    while ((index = atomic_fetch_add(&scan->summaries_taken, 1)) < share.count &&
           atomic_load(&scan->failed_range) == NO_RANGE) {
        TRY(statement_check(op->statement, err));
        TRY(csv_summarise_range(&op->node->csv.options, scan->ranges.items[share.first + index],
                                &scan->report->transitions[index], err));
    }
    return STATUS_OK;
}

static Status exchange_reports(Operator *op, Server *server, Share share, Error *err)
{
    CsvScanState *scan = op->state;
    scan->report->failed_range = atomic_load(&scan->failed_range);
    scan->report->is_done = atomic_load(&scan->is_done);
    const Text own = {(const char *)scan->report,
                      sizeof(Report) + share.count * sizeof(CsvTransition)};
    const Text *parts = NULL;
    TRY(all_gather(op, server, own, &parts, err));

    const ScanReaders workers = operator_workers(op);
    scan->first_failed_range = NO_RANGE;
    scan->are_all_done = true;
    for (size_t worker = 0; worker < workers.worker_count; worker++) {
        const Report *report = (const Report *)parts[worker].bytes;
        const size_t count = (parts[worker].length - sizeof(Report)) / sizeof(CsvTransition);
        scan->first_failed_range = MIN(scan->first_failed_range, report->failed_range);
        scan->are_all_done &= report->is_done;
        for (size_t index = 0; index < count; index++) {
            if (worker == workers.own_index)
                scan->first_states[index] = scan->state;
            scan->state = report->transitions[index].next[scan->state];
        }
    }
    atomic_store(&scan->summaries_taken, 0);
    atomic_store(&scan->parses_taken, 0);
    return STATUS_OK;
}

static void defer_failure(CsvScanState *scan, CsvLocal *local, size_t range)
{
    local->failed_range = range;
    size_t first = atomic_load(&scan->failed_range);
    while (range < first && !atomic_compare_exchange_weak(&scan->failed_range, &first, range))
        continue;
}

static bool is_wanted(CsvScanState *scan, size_t range)
{
    return !atomic_load(&scan->is_done) && range < atomic_load(&scan->failed_range);
}

static Status parse_range(Operator *op, Server *server, size_t range, CsvState state, Error *err)
{
    CsvScanState *scan = op->state;
    CsvLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    TRY(csv_reader_open(local->reader, scan->ranges.items[range], state, err));
    while (is_wanted(scan, range)) {
        TRY(statement_check(op->statement, err));
        arena_reset(scratch);
        Batch batch;
        if (csv_reader_next(local->reader, scratch, &batch, &local->error) != STATUS_OK) {
            defer_failure(scan, local, range);
            break;
        }
        if (batch.row_count == 0)
            break;
        batch.sequence = range;
        Flow flow = FLOW_NEED_INPUT;
        TRY(operator_emit_from(op, server, &batch, scan->positions, &flow, err));
        if (flow == FLOW_DONE)
            atomic_store(&scan->is_done, true);
    }
    return STATUS_OK;
}

static Status parse_share(Operator *op, Server *server, Share share, Error *err)
{
    CsvScanState *scan = op->state;
    size_t index;
    while ((index = atomic_fetch_add(&scan->parses_taken, 1)) < share.count &&
           is_wanted(scan, share.first + index))
        TRY(parse_range(op, server, share.first + index, scan->first_states[index], err));
    return STATUS_OK;
}

static bool never(void *context)
{
    (void)context;
    return false;
}

/* The server that found the first failure ends the statement, and with it the others' wait. */
static Status report_failure(Operator *op, Server *server, Error *err)
{
    const CsvScanState *scan = op->state;
    const CsvLocal *local = operator_local(op, server->index);
    if (local->failed_range != scan->first_failed_range)
        return server_wait(server, WAIT_EXECUTION_MESSAGE, never, NULL, err);
    *err = local->error;
    csv_reader_locate_error(local->reader, err);
    return STATUS_FAILED;
}

static Status settle_share(Operator *op, Server *server, Share share, Error *err)
{
    TRY(summarise_share(op, share, err));
    TRY(operator_barrier(op, server, err));
    if (server->index == 0)
        TRY(exchange_reports(op, server, share, err));
    return operator_barrier(op, server, err);
}

static Status produce(Operator *op, Server *server, Error *err)
{
    const CsvScanState *scan = op->state;
    const CsvNode *node = &op->node->csv;
    CsvLocal *local = operator_local(op, server->index);
    local->reader = csv_reader_create(&node->options, scan->columns, node->columns.count);
    local->failed_range = NO_RANGE;
    for (size_t first = 0;; first += WAVE_RANGES_PER_SERVER * scan->server_count) {
        const Share share = own_share(op, first);
        TRY(settle_share(op, server, share, err));
        if (scan->first_failed_range != NO_RANGE)
            return report_failure(op, server, err);
        if (first >= scan->ranges.count || scan->are_all_done)
            return STATUS_OK;
        TRY(parse_share(op, server, share, err));
    }
}

static void destroy(Operator *op)
{
    for (size_t index = 0; index < op->team_size; index++) {
        const CsvLocal *local = operator_local(op, index);
        csv_reader_destroy(local->reader);
    }
}

const OperatorOps csv_ops = {
    .state_bytes = sizeof(CsvScanState),
    .local_bytes = sizeof(CsvLocal),
    .prepare = prepare,
    .produce = produce,
    .destroy = destroy,
};
