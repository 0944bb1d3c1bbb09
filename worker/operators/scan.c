/* scan.c: reads a table's granules. It sieves a window of rows at a time, and collects the numbers
 * of the survivors until they fill a batch, so a selective scan does not emit tiny batches. The
 * columns go up as they lie in the extent, with those row numbers. */
#include "worker/operators/scan.h"

#include "common/kernels/movement.h"
#include "proto/external_scan.h"
#include "storage/table.h"
#include "worker/exchange/lending.h"
#include "worker/index/index_search.h"
#include "worker/operators/late_columns.h"
#include "worker/operators/partition_filter.h"
#include "worker/operators/scan_summary.h"
#include "worker/operators/sieve.h"

enum {
    BATCHES_PER_WINDOW = 4,
    SLICE_ROWS = 1 << 14,
    SPARSEST_MARKS = 3 /* with fewer than one row in this many, fetching them is cheaper */
};

typedef struct Scan {
    GranuleQueue *granules;
    Lending *lending;        /* NULL for a sample, or if an index finds the rows */
    const RowSet *only_rows; /* those that the plan or an index names; NULL for all */
    const size_t *positions;
    size_t window_rows;
    SummaryUse summary_use;
} Scan;

typedef struct ScanLocal {
    ExtentReader *reader;
    Sieve *sieve;
    ValueBounds *bounds;
    Batch extent;
    LateColumns *late;
    /* Whether some of its rows are deleted, and its ids if the sets must be asked about them. */
    bool has_deleted;
    Vector ids;
    bool are_ids_consecutive; /* then they start at first_id, and `ids` is not read */
    RowId first_id;
    uint32_t *window_rows, *pending_rows;
    size_t pending_count;
    size_t uncounted_rows; /* of the granule at hand */
    size_t extent_number;  /* likewise */
} ScanLocal;

static void scan_prepare(Operator *op)
{
    Scan *scan = op->state;
    const ScanNode *node = &op->node->scan;
    scan->only_rows = node->only_rows;
    if (node->access == NULL) {
        scan->granules =
            granule_queue_for_scan(op->arena, op->plan, op->node, operator_workers(op));
        if (op->is_sample)
            granule_queue_thin(scan->granules);
        else
            scan->lending = lending_create(op->arena, op, scan->granules, &node->extents);
    }
    scan->positions = operator_output_positions(op, &node->columns);
    scan->summary_use = scan_summary_use(op);
    scan->window_rows =
        MIN((size_t)op->plan->options.batch_rows * BATCHES_PER_WINDOW, (size_t)BATCH_MAX_ROWS);
}

static Status emit_pending(Operator *op, Server *server, Flow *flow, Error *err)
{
    const Scan *scan = op->state;
    ScanLocal *local = operator_local(op, server->index);
    const Batch survivors = batch_select(operator_scratch(op, server), &local->extent,
                                         local->pending_rows, local->pending_count);
    local->pending_count = 0;
    return operator_emit_from(op, server, &survivors, scan->positions, flow, err);
}

static uint8_t *mark_absent(const ScanLocal *local, Arena *scratch, const RowSet *set, size_t first,
                            size_t count)
{
    uint8_t *marks = ARENA_ARRAY(scratch, uint8_t, count);
    if (local->are_ids_consecutive) {
        row_set_mark_absent_range(set, local->first_id + (RowId)first, count, marks);
    } else {
        const Vector ids = vector_slice(&local->ids, first);
        row_set_mark_absent(set, vector_integers(scratch, &ids, count, sizeof(RowId)), count,
                            marks);
    }
    return marks;
}

/* The rows of a window that the scan may give, or NULL for all. */
static uint8_t *mark_visible(const Operator *op, const ScanLocal *local, Arena *scratch,
                             size_t first, size_t count)
{
    const RowSet *only_rows = ((const Scan *)op->state)->only_rows;
    if (!local->has_deleted && only_rows == NULL)
        return NULL;
    uint8_t *marks = mark_absent(local, scratch, &op->node->scan.store.deleted, first, count);
    if (only_rows != NULL)
        movement_kernels()->clear_marks(marks, mark_absent(local, scratch, only_rows, first, count),
                                        count);
    return marks;
}

static bool may_have_any(const ScanLocal *local, const RowSet *set, size_t first, size_t count)
{
    if (local->are_ids_consecutive)
        return row_set_count_between(set, local->first_id + (RowId)first,
                                     local->first_id + (RowId)(first + count) - 1) > 0;
    const Vector ids = vector_slice(&local->ids, first);
    assert(ids.rows == NULL && ids.shift == 0 && ids.width <= sizeof(RowId));
    int64_t least;
    int64_t most;
    movement_kernels()->find_range[width_index(ids.width)](ids.values, count, &least, &most);
    return row_set_count_between(set, ids.base + least, ids.base + most) > 0;
}

/* Those of the window that starts at row `first`. Unless all, they are in local->window_rows. */
static Status emit_survivors(Operator *op, Server *server, const Batch *window, size_t first,
                             size_t count, Flow *flow, Error *err)
{
    const Scan *scan = op->state;
    ScanLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    if (count == window->row_count) {
        TRY(emit_pending(op, server, flow, err));
        return operator_emit_from(op, server, window, scan->positions, flow, err);
    }
    if (local->pending_count == 0 && 2 * count >= op->plan->options.batch_rows) {
        const Batch survivors = batch_select(scratch, window, local->window_rows, count);
        return operator_emit_from(op, server, &survivors, scan->positions, flow, err);
    }
    Vector numbers =
        vector_of_exact(local->window_rows, sizeof(uint32_t), first, first + window->row_count);
    numbers.base = (int64_t)first;
    vector_copy_integers(&numbers, count, sizeof(uint32_t),
                         local->pending_rows + local->pending_count);
    local->pending_count += count;
    if (2 * local->pending_count >= op->plan->options.batch_rows)
        return emit_pending(op, server, flow, err);
    return operator_emit_nothing(op, flow, err);
}

static Status scan_window(Operator *op, Server *server, size_t first, size_t row_count, Flow *flow,
                          Error *err)
{
    const Scan *scan = op->state;
    ScanLocal *local = operator_local(op, server->index);
    if (scan->only_rows != NULL && !may_have_any(local, scan->only_rows, first, row_count))
        return STATUS_OK;
    Arena *scratch = operator_scratch(op, server);
    arena_reset(scratch);
    const Batch window = batch_slice(scratch, &local->extent, first, row_count);
    Survivors survivors = {.marks = mark_visible(op, local, scratch, first, row_count),
                           .rows = local->window_rows};
    TRY(late_columns_sieve(local->late, &window, first, scratch, &survivors, err));
    const size_t count = survivors.count;
    if (op->node->outputs.count == 0) {
        const Batch counted = {.row_count = count, .sequence = window.sequence};
        return count > 0 ? operator_emit_from(op, server, &counted, scan->positions, flow, err)
                         : operator_emit_nothing(op, flow, err);
    }
    bool is_taken = false;
    if (!survivors.is_listed && count * SPARSEST_MARKS >= row_count)
        TRY(operator_offer_marked(op, server, &window, scan->positions, survivors.marks, count,
                                  &is_taken, err));
    if (is_taken)
        return operator_emit_nothing(op, flow, err);
    survivors_list(&survivors, row_count);
    return emit_survivors(op, server, &window, first, count, flow, err);
}

/* Reads the bounds, and says whether any row of the extent can pass. */
static Status open_extent(const Operator *op, ScanLocal *local, const Granule *granule,
                          bool *is_wanted, Error *err)
{
    const ScanNode *node = &op->node->scan;
    const ExtentRef *extent = &granule->extent;
    const uint64_t deleted_count =
        row_set_count_between(&node->store.deleted, extent->least_id, extent->most_id);
    local->has_deleted = deleted_count > 0;
    local->are_ids_consecutive = !extent_stores_ids(&node->store, extent);
    *is_wanted = !local->are_ids_consecutive || deleted_count < extent->row_count;
    extent_reader_seek(local->reader, extent, granule->may_cache);
    local->extent_number = extent->number;
    if (node->external != NULL)
        TRY(extent_reader_open_external(local->reader, err));
    for (size_t column = 0; *is_wanted && column < node->columns.count; column++)
        TRY(extent_reader_bounds(local->reader, node->ordinals.items[column],
                                 &local->bounds[column], err));
    *is_wanted = *is_wanted && sieve_expect(local->sieve, local->bounds);
    return STATUS_OK;
}

static Status read_ids(const Operator *op, ScanLocal *local, const ExtentRef *extent, Error *err)
{
    local->first_id = extent->least_id;
    if (local->are_ids_consecutive ||
        (!local->has_deleted && ((const Scan *)op->state)->only_rows == NULL))
        return STATUS_OK;
    return extent_reader_column(local->reader, ORDINAL_ROW_ID, CLASS_EXACT, &local->ids, err);
}

static Status scan_rows(Operator *op, Server *server, size_t first, size_t end, Flow *flow,
                        Error *err)
{
    const Scan *scan = op->state;
    ScanLocal *local = operator_local(op, server->index);
    late_columns_forget(local->late);
    for (; first < end && *flow != FLOW_DONE; first += scan->window_rows) {
        const size_t count = MIN(end - first, scan->window_rows);
        TRY(scan_window(op, server, first, count, flow, err));
        operator_count_work(op, server, count);
        local->uncounted_rows -= count;
    }
    return emit_pending(op, server, flow, err);
}

/* Each slice of a user's file is read as an extent of its own. Short ones stay in the processor's
 * cache, and leave more pages unread. */
static Status scan_slices(Operator *op, Server *server, const Granule *granule, Flow *flow,
                          Error *err)
{
    ScanLocal *local = operator_local(op, server->index);
    const uint32_t step =
        extent_reader_caches_external(local->reader) ? granule->row_count : SLICE_ROWS;
    for (uint32_t done = 0; done < granule->row_count && *flow != FLOW_DONE; done += step) {
        ExtentRef slice = granule->extent;
        slice.row_count = MIN(step, granule->row_count - done);
        slice.least_id += granule->first_row + done;
        slice.most_id = slice.least_id + slice.row_count - 1;
        extent_reader_seek(local->reader, &slice, granule->may_cache);
        TRY(extent_reader_open_external(local->reader, err));
        TRY(scan_rows(op, server, 0, slice.row_count, flow, err));
    }
    return STATUS_OK;
}

static Status scan_granule(Operator *op, Server *server, const Granule *granule, Flow *flow,
                           Error *err)
{
    const Scan *scan = op->state;
    ScanLocal *local = operator_local(op, server->index);
    bool is_wanted;
    TRY(open_extent(op, local, granule, &is_wanted, err));
    if (!is_wanted)
        return STATUS_OK;
    if (!local->has_deleted && scan->only_rows == NULL && sieve_passes_all(local->sieve) &&
        extent_reader_bounds_are_values(local->reader) &&
        scan_summary_covers(op, scan->summary_use, local->bounds, scan->positions,
                            granule->row_count))
        return scan_summary_emit(op, server, local->bounds, scan->positions, granule->row_count,
                                 flow, err);
    local->extent.sequence = granule->sequence;
    if (op->node->scan.external != NULL)
        return scan_slices(op, server, granule, flow, err);
    TRY(read_ids(op, local, &granule->extent, err));
    return scan_rows(op, server, granule->first_row,
                     (size_t)granule->first_row + granule->row_count, flow, err);
}

/* Only the extents with the rows that the index has found become granules. */
static Status search_index(Operator *op, Server *server, Error *err)
{
    Scan *scan = op->state;
    TRY(index_search(op, server, &scan->only_rows, err));
    PlanNode narrowed = *op->node;
    if (scan->only_rows != NULL) {
        narrowed.scan.extents =
            extents_with_any(&server->arena, &narrowed.scan.extents, scan->only_rows);
        scan->window_rows = MIN(scan->window_rows, (size_t)BATCH_ROWS);
    }
    ScanReaders readers = operator_workers(op);
    if (plan_scan_is_driven(op->node))
        readers = (ScanReaders){.workers = &readers.workers[readers.own_index], .worker_count = 1};
    scan->granules = granule_queue_for_scan(&server->arena, op->plan, &narrowed, readers);
    return STATUS_OK;
}

static Status scan_granules(Operator *op, Server *server, Error *err)
{
    const Scan *scan = op->state;
    ScanLocal *local = operator_local(op, server->index);
    const bool *may_pass = partition_filter_extents(op, server);
    operator_begin_work(op, server,
                        server->index == 0 ? granule_queue_row_count(scan->granules) : 0);
    for (Flow flow = FLOW_NEED_INPUT; flow != FLOW_DONE;) {
        Granule granule;
        bool has_granule = false;
        if (scan->lending != NULL)
            TRY(lending_next(scan->lending, server, extent_reader_has_cached(local->reader),
                             &granule, &has_granule, err));
        else
            has_granule = granule_queue_next(scan->granules, &granule);
        if (!has_granule)
            return STATUS_OK;
        local->uncounted_rows = granule.row_count;
        if (may_pass == NULL || may_pass[granule.extent.number])
            TRY(scan_granule(op, server, &granule, &flow, err));
        if (flow != FLOW_DONE) /* rows that were skipped are done with too */
            operator_count_work(op, server, local->uncounted_rows);
    }
    if (scan->lending != NULL)
        lending_stop(scan->lending);
    return STATUS_OK;
}

static Status scan_produce(Operator *op, Server *server, Error *err)
{
    if (op->node->scan.access != NULL) {
        if (server->index == 0)
            TRY(search_index(op, server, err));
        TRY(operator_barrier(op, server, err));
    }
    const Scan *scan = op->state;
    const ColumnList *columns = &op->node->scan.columns;
    ScanLocal *local = operator_local(op, server->index);
    Arena *arena = &server->arena;
    const StatementInfo *info = statement_info(op->statement);
    const ScanProfile profile = {.node = &op->node->scan,
                                 .statement_id = info->id,
                                 .cacheable_rows = granule_queue_cacheable_rows(scan->granules),
                                 .prefers_direct = op->plan->options.prefers_direct_reads,
                                 .foreign_extents = granule_queue_foreign_extents(scan->granules)};
    local->reader = extent_reader_create(info->cache, &profile);
    local->bounds = ARENA_ARRAY(arena, ValueBounds, columns->count);
    local->extent.columns = ARENA_ARRAY(arena, Vector, columns->count);
    local->extent.column_count = columns->count;
    local->window_rows = ARENA_ARRAY(arena, uint32_t, scan->window_rows + SELECTION_SLACK);
    local->pending_rows =
        ARENA_ARRAY(arena, uint32_t, op->plan->options.batch_rows + scan->window_rows);
    TRY(sieve_create(op, server, columns, &local->sieve, err));
    local->late = late_columns_create(arena, op, scan->positions, local->reader, local->sieve,
                                      &local->extent);
    TRY(scan_granules(op, server, err));
    extent_reader_rest(local->reader);
    return STATUS_OK;
}

const char *scan_file_name(const Operator *op, const Server *server)
{
    const ScanLocal *local = operator_local(op, server->index);
    const ExternalScan *external = op->node->scan.external;
    if (external == NULL || external->gives_digests)
        return NULL;
    return external->files.items[external->places.items[local->extent_number].file].name;
}

static void scan_destroy(Operator *op)
{
    lending_destroy(((Scan *)op->state)->lending);
    for (size_t index = 0; index < op->team_size; index++) {
        const ScanLocal *local = operator_local(op, index);
        if (local->reader != NULL)
            extent_reader_destroy(local->reader);
    }
}

const OperatorOps scan_ops = {.state_bytes = sizeof(Scan),
                              .local_bytes = sizeof(ScanLocal),
                              .prepare = scan_prepare,
                              .produce = scan_produce,
                              .destroy = scan_destroy};
