/* scan.c: reads a table's granules. It sieves a window of rows at a time, and collects the numbers
 * of the survivors until they fill a batch, so a selective scan does not emit tiny batches. The
 * columns go up as they lie in the extent, with those row numbers. */
#include "common/kernels/movement.h"
#include "worker/operators/sieve.h"

enum { BATCHES_PER_WINDOW = 4 };

typedef struct Scan {
    GranuleQueue *granules;
    const size_t *positions;
    size_t window_rows;
} Scan;

typedef struct ScanLocal {
    ExtentReader *reader;
    Sieve *sieve;
    ValueBounds *bounds;
    Batch extent;
    uint32_t *window_rows, *pending_rows;
    size_t pending_count;
} ScanLocal;

static void scan_prepare(Operator *op)
{
    Scan *scan = op->state;
    const ScanNode *node = &op->node->scan;
    scan->granules = granule_queue_create(op->arena, &node->extents, op->plan->home_ranks.items,
                                          op->plan->home_ranks.count, operator_workers(op));
    scan->positions = operator_output_positions(op, &node->columns);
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

static Status scan_window(Operator *op, Server *server, size_t first, size_t row_count, Flow *flow,
                          Error *err)
{
    const Scan *scan = op->state;
    ScanLocal *local = operator_local(op, server->index);
    Arena *scratch = operator_scratch(op, server);
    arena_reset(scratch);
    const Batch window = batch_slice(scratch, &local->extent, first, row_count);
    size_t count;
    TRY(sieve_apply(local->sieve, &window, scratch, local->window_rows, &count, err));
    if (count == row_count) {
        TRY(emit_pending(op, server, flow, err));
        return operator_emit_from(op, server, &window, scan->positions, flow, err);
    }
    Vector numbers =
        vector_of_exact(local->window_rows, sizeof(uint32_t), first, first + row_count);
    numbers.base = (int64_t)first;
    vector_copy_integers(&numbers, count, sizeof(uint32_t),
                         local->pending_rows + local->pending_count);
    local->pending_count += count;
    if (2 * local->pending_count >= op->plan->options.batch_rows)
        return emit_pending(op, server, flow, err);
    return operator_emit_nothing(op, flow, err);
}

static Status scan_granule(Operator *op, Server *server, const Granule *granule, Flow *flow,
                           Error *err)
{
    const Scan *scan = op->state;
    const ScanNode *node = &op->node->scan;
    ScanLocal *local = operator_local(op, server->index);
    TRY(extent_reader_seek(local->reader, granule->extent, granule->may_cache, err));
    for (size_t column = 0; column < node->columns.count; column++)
        local->bounds[column] = extent_reader_bounds(local->reader, node->ordinals.items[column]);
    if (!sieve_expect(local->sieve, local->bounds))
        return STATUS_OK;
    for (size_t column = 0; column < node->columns.count; column++)
        TRY(extent_reader_column(local->reader, node->ordinals.items[column],
                                 &local->extent.columns[column], err));
    local->extent.sequence = granule->sequence;
    const size_t end = (size_t)granule->first_row + granule->row_count;
    for (size_t first = granule->first_row; first < end && *flow != FLOW_DONE;
         first += scan->window_rows)
        TRY(scan_window(op, server, first, MIN(end - first, scan->window_rows), flow, err));
    return emit_pending(op, server, flow, err);
}

static Status scan_produce(Operator *op, Server *server, Error *err)
{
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
    Granule granule;
    for (Flow flow = FLOW_NEED_INPUT;
         flow != FLOW_DONE && granule_queue_next(scan->granules, &granule);)
        TRY(scan_granule(op, server, &granule, &flow, err));
    return STATUS_OK;
}

static void scan_destroy(Operator *op)
{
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
