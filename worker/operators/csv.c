/* Reads CSV files on every server of every worker.
 *
 * The granules are taken in waves, small enough that a wave's second reading finds it in the page
 * cache. Each worker has a consecutive share of a wave, which its servers take one by one:
 *
 *     summarise the share   ->   all workers exchange reports   ->   parse the share
 *
 * A report gives the share's transitions, from which every worker derives the same exact states.
 * It also tells of a failure in the wave before. That waits for the exchange so that the error is
 * the first in the input, whichever server came upon its own sooner. */
#include "common/memory.h"
#include "worker/exchange/all_gather.h"
#include "worker/execution.h"
#include "worker/operators/csv_granule.h"

enum {
    WAVE_GRANULES_PER_SERVER = 16,
    GRANULE_MIN_BYTES = 256 * 1024,
    GRANULE_MAX_BYTES = 48 * 1024 * 1024,
    /* Where order is not kept, smaller granules even out the servers' work. */
    UNORDERED_GRANULES_PER_SERVER = 8,
    UNORDERED_BLOCK_BYTES = 512 * 1024,
    BLOCK_BITS = 20,
    BLOCKS_MEMORY_SHARE = 16,
    /* Extents of fewer rows are for testing, and bring granules of about a record per row. */
    TINY_EXTENT_ROWS = 4096,
    TINY_RECORD_BYTES = 16,
    TINY_MOST_GRANULES = 2048
};

typedef struct Report {
    uint64_t failed_place;
    bool is_done; /* the worker wants no more rows */
    CsvTransition transitions[];
} Report;

typedef struct Share {
    size_t first, count;
} Share;

typedef struct CsvScanState {
    CsvReading reading;
    CsvGranuleList granules;
    CsvSharedFile *shared_files; /* by granule; NULL if none is shared */
    size_t server_count;         /* over all workers */
    atomic_size_t summaries_taken, parses_taken;
    /* Written by server 0 between the barriers, apart from each server's transitions. */
    Report *report;
    CsvState *first_states; /* of the granules in the share */
    CsvState state;         /* after the waves so far */
    uint64_t first_failed_place;
    bool are_all_done;
} CsvScanState;

/* A load ends an extent wherever another server's rows come between, so it needs long runs. */
static bool feeds_load(const Operator *op)
{
    while (op != NULL && op->node->kind != PLAN_LOAD && op->node->kind != PLAN_AGGREGATE)
        op = op->parent;
    return op != NULL && op->node->kind == PLAN_LOAD;
}

static uint64_t choose_granule_bytes(const Operator *op, size_t server_count)
{
    uint64_t bytes = 0;
    FOR_EACH (file, &op->node->csv.input->files)
        bytes += csv_file_weight(file);
    const uint64_t extent_rows = op->plan->options.extent_rows;
    if (extent_rows < TINY_EXTENT_ROWS)
        return MAX(extent_rows * TINY_RECORD_BYTES, bytes / TINY_MOST_GRANULES + 1);
    /* Every server gets the same number of granules. */
    const uint64_t share = bytes / server_count + 1;
    const uint64_t least_count = feeds_load(op) ? 1 : UNORDERED_GRANULES_PER_SERVER;
    const uint64_t granule_bytes = share / MAX(share / GRANULE_MAX_BYTES + 1, least_count) + 1;
    return MAX(granule_bytes, (uint64_t)GRANULE_MIN_BYTES);
}

static void prepare_shared_files(Operator *op, uint64_t granule_bytes)
{
    CsvScanState *scan = op->state;
    const size_t affordable = memory_limit() / BLOCKS_MEMORY_SHARE / MAX(op->team_size, (size_t)1);
    const size_t most = feeds_load(op) ? MAX(affordable, (size_t)UNORDERED_BLOCK_BYTES)
                                       : (size_t)UNORDERED_BLOCK_BYTES;
    scan->reading.block_bytes = MIN(granule_bytes, most);
    for (size_t index = 0; index < scan->granules.count; index++) {
        const CsvGranule *granule = &scan->granules.items[index];
        if (!granule->is_shared)
            continue;
        if (scan->shared_files == NULL)
            scan->shared_files = ARENA_ZEROED(op->arena, CsvSharedFile, scan->granules.count);
        scan->shared_files[index] =
            (CsvSharedFile){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .blocks = {.input = scan->reading.input, .file = granule->files}};
        scan->reading.block_bits = BLOCK_BITS;
    }
}

/* The plan's types have the session's time zone. */
static const CsvInput *input_with_plan_types(const Operator *op)
{
    const CsvNode *node = &op->node->csv;
    CsvInput *input = arena_copy(op->arena, node->input, sizeof *input);
    input->columns = (CsvColumnList){0};
    LIST_EXTEND(op->arena, &input->columns, &node->input->columns);
    for (size_t index = 0; index < input->columns.count; index++)
        input->columns.items[index].type = plan_column_type(op->plan, node->columns.items[index]);
    return input;
}

static void prepare_reading(Operator *op, CsvReading *reading)
{
    const CsvNode *node = &op->node->csv;
    reading->input = node->input;
    reading->positions = operator_output_positions(op, &node->columns);
    atomic_init(&reading->failed_place, CSV_NO_PLACE);
    if (node->purpose != CSV_GIVES_ROWS)
        return;
    reading->input = input_with_plan_types(op);
    reading->is_wanted = ARENA_ZEROED(op->arena, bool, node->columns.count);
    for (size_t index = 0; index < op->node->outputs.count; index++)
        reading->is_wanted[reading->positions[index]] = true;
}

static void prepare(Operator *op)
{
    CsvScanState *scan = op->state;
    const ScanReaders workers = operator_workers(op);
    for (size_t index = 0; index < workers.worker_count; index++)
        scan->server_count += workers.workers[index].server_count;
    assert(scan->server_count > 0);
    prepare_reading(op, &scan->reading);
    const uint64_t granule_bytes = choose_granule_bytes(op, scan->server_count);
    scan->granules = csv_split_files(op->arena, scan->reading.input, granule_bytes);
    prepare_shared_files(op, granule_bytes);
    const size_t wave_granules = WAVE_GRANULES_PER_SERVER * scan->server_count;
    scan->report =
        arena_allocate_zeroed(op->arena, sizeof(Report) + wave_granules * sizeof(CsvTransition));
    scan->first_states = ARENA_ARRAY(op->arena, CsvState, wave_granules);
}

/* This worker's part of the wave that starts at granule `first`, which may be past the last. */
static Share own_share(const Operator *op, size_t first)
{
    const CsvScanState *scan = op->state;
    const ScanReaders workers = operator_workers(op);
    const size_t count = MIN(scan->granules.count - MIN(first, scan->granules.count),
                             WAVE_GRANULES_PER_SERVER * scan->server_count);
    size_t servers_before = 0;
    for (size_t index = 0; index < workers.own_index; index++)
        servers_before += workers.workers[index].server_count;
    const size_t servers_through = servers_before + workers.workers[workers.own_index].server_count;
    const size_t begin = (count * servers_before + scan->server_count - 1) / scan->server_count;
    const size_t end = (count * servers_through + scan->server_count - 1) / scan->server_count;
    return (Share){first + begin, end - begin};
}

static bool has_stopped(CsvReading *reading)
{
    return atomic_load(&reading->failed_place) != CSV_NO_PLACE;
}

static Status summarise_share(Operator *op, Share share, Error *err)
{
    CsvScanState *scan = op->state;
    size_t index;
    while ((index = atomic_fetch_add(&scan->summaries_taken, 1)) < share.count &&
           !has_stopped(&scan->reading)) {
        TRY(statement_check(op->statement, err));
        TRY(csv_summarise_granule(scan->reading.input, scan->granules.items[share.first + index],
                                  &scan->report->transitions[index], err));
    }
    return STATUS_OK;
}

static Status exchange_reports(Operator *op, Server *server, Share share, Error *err)
{
    CsvScanState *scan = op->state;
    scan->report->failed_place = atomic_load(&scan->reading.failed_place);
    scan->report->is_done = atomic_load(&scan->reading.is_done);
    const Text own = {(const char *)scan->report,
                      sizeof(Report) + share.count * sizeof(CsvTransition)};
    const Text *parts = NULL;
    TRY(all_gather(op, server, own, &parts, err));

    const ScanReaders workers = operator_workers(op);
    scan->first_failed_place = CSV_NO_PLACE;
    scan->are_all_done = true;
    for (size_t worker = 0; worker < workers.worker_count; worker++) {
        const Report *report = (const Report *)parts[worker].bytes;
        const size_t count = (parts[worker].length - sizeof(Report)) / sizeof(CsvTransition);
        scan->first_failed_place = MIN(scan->first_failed_place, report->failed_place);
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

static Status parse_granule(Operator *op, Server *server, Share share, size_t index, Error *err)
{
    CsvScanState *scan = op->state;
    const size_t number = share.first + index;
    if (scan->granules.items[number].is_shared)
        return csv_read_shared(op, server, &scan->reading, number, &scan->shared_files[number],
                               err);
    return csv_read_granule(op, server, &scan->reading, number, scan->granules.items[number],
                            scan->first_states[index], err);
}

/* A server that finds no granule left helps with shared files. For a load it takes only those that
 * come after its own, so that its rows stay in order. */
static Status parse_share(Operator *op, Server *server, Share share, Error *err)
{
    CsvScanState *scan = op->state;
    size_t first_to_help = 0;
    size_t index;
    while ((index = atomic_fetch_add(&scan->parses_taken, 1)) < share.count) {
        TRY(parse_granule(op, server, share, index, err));
        first_to_help = feeds_load(op) ? index : 0;
    }
    for (index = first_to_help; index < share.count; index++) {
        if (scan->granules.items[share.first + index].is_shared)
            TRY(parse_granule(op, server, share, index, err));
    }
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
    const CsvServer *own = operator_local(op, server->index);
    if (own->failed_place != scan->first_failed_place)
        return server_wait(server, WAIT_EXECUTION_MESSAGE, never, NULL, err);
    *err = own->error;
    csv_reader_locate_error(own->reader, err);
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
    csv_server_begin(op, server, &scan->reading);
    for (size_t first = 0;; first += WAVE_GRANULES_PER_SERVER * scan->server_count) {
        const Share share = own_share(op, first);
        TRY(settle_share(op, server, share, err));
        if (scan->first_failed_place != CSV_NO_PLACE)
            return report_failure(op, server, err);
        if (first >= scan->granules.count || scan->are_all_done)
            return csv_server_finish(op, server, &scan->reading, err);
        TRY(parse_share(op, server, share, err));
    }
}

static void destroy(Operator *op)
{
    const CsvScanState *scan = op->state;
    for (size_t index = 0; index < op->team_size; index++)
        csv_server_destroy(operator_local(op, index));
    for (size_t index = 0; scan->shared_files != NULL && index < scan->granules.count; index++)
        csv_blocks_close(&scan->shared_files[index].blocks);
}

const OperatorOps csv_ops = {
    .state_bytes = sizeof(CsvScanState),
    .local_bytes = sizeof(CsvServer),
    .prepare = prepare,
    .produce = produce,
    .destroy = destroy,
};
