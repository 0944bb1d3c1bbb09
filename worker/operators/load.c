/* load.c: each server writes the rows that reach it to a data file of its own, and at the end emits
 * its report. Nothing is visible until the coordinator commits those. */
#include "common/memory.h"
#include "common/object_name.h"
#include "storage/extents/table_writer.h"
#include "worker/change/changer.h"
#include "worker/execution.h"
#include "worker/index/index_load.h"
#include "worker/operators/partitioned_load.h"
#include "worker/operators/required.h"

/* The extents that a worker's servers are building may take up this fraction of its memory. */
enum { MEMORY_SHARE = 8, SMALLEST_EXTENT_BYTES = 256 * 1024 };

typedef struct Load {
    const size_t *positions;
    TableWriterOptions options;   /* for this worker's first server */
    Changer *changer;             /* NULL if it only inserts */
    PartitionedLoad *partitioned; /* if not NULL, it writes the rows */
    IndexLoad *index;             /* likewise */
} Load;

typedef struct LoadLocal {
    TableWriter *writer; /* NULL until a row comes */
} LoadLocal;

/* Every new row passes here, be it inserted or the new form of an updated one. */
static Status write_rows(Operator *op, Server *server, const Batch *rows, Error *err)
{
    const Load *load = op->state;
    LoadLocal *local = operator_local(op, server->index);
    if (load->index != NULL)
        return index_load_append(load->index, server, rows, err);
    for (size_t ordinal = 0; ordinal < rows->column_count; ordinal++)
        TRY(check_required(operator_scratch(op, server), &op->node->load, ordinal,
                           &rows->columns[ordinal], rows->row_count, err));
    if (load->partitioned != NULL)
        return partitioned_load_append(load->partitioned, server, rows, err);
    if (local->writer == NULL) {
        TableWriterOptions options = load->options;
        options.file_id += server->index;
        local->writer = table_writer_create(&options);
    }
    return table_writer_append(local->writer, rows, err);
}

static void load_prepare(Operator *op)
{
    Load *load = op->state;
    const LoadNode *node = &op->node->load;
    ColumnList sources = {0};
    Type *types = ARENA_ARRAY(op->arena, Type, node->columns.count);
    FOR_EACH (column, &node->columns) {
        types[sources.count] = column->type;
        LIST_APPEND(op->arena, &sources, column->source);
    }
    load->positions = column_positions(op->arena, &sources, &op->inputs[0]->node->outputs);

    const ScanReaders workers = operator_workers(op);
    uint64_t file_id = node->first_file_id;
    for (size_t worker = 0; worker < workers.own_index; worker++)
        file_id += workers.workers[worker].server_count;
    const StatementInfo *info = statement_info(op->statement);
    const size_t memory_share = memory_limit() / MEMORY_SHARE / MAX(op->team_size, 1);
    load->options = (TableWriterOptions){
        .directory = info->directory,
        .is_durable = info->is_durable && !object_is_temporary(node->table_name),
        .places = node->places,
        .file_id = file_id,
        .first_file_id = node->first_file_id,
        .types = types,
        .column_count = node->columns.count,
        .extent_rows = op->plan->options.extent_rows,
        .extent_bytes = MAX(memory_share, (size_t)SMALLEST_EXTENT_BYTES),
        .keeps_ids = node->keeps_ids,
        .may_stay_loose = node->may_stay_loose,
        .writes_nothing = node->only_validates,
        .seed = node->first_file_id,
        .has_peers = workers.worker_count > 1 || op->team_size > 1};
    load->partitioned = partitioned_load_create(op, &load->options);
    load->index = index_load_create(op, &load->options);
    if (node->change == NULL)
        return;
    const uint64_t patch_file_id =
        node->change->first_patch_file_id + file_id - node->first_file_id;
    load->changer = changer_create(
        (RowOutlet){op, write_rows, patch_file_id, load->options.extent_bytes}, load->positions);
}

static Status load_consume(Operator *op, Server *server, size_t turn, const Batch *batch,
                           Flow *flow, Error *err)
{
    (void)turn;
    *flow = FLOW_NEED_INPUT;
    const Load *load = op->state;
    TRY(check_conditions(operator_scratch(op, server), &op->node->load,
                         &op->inputs[0]->node->outputs, batch, err));
    if (load->changer != NULL)
        return changer_consume(load->changer, server, batch, err);
    const Batch rows = batch_project(operator_scratch(op, server), batch, load->positions,
                                     load->options.column_count);
    return write_rows(op, server, &rows, err);
}

static void close_writer(LoadLocal *local)
{
    table_writer_destroy(local->writer);
    local->writer = NULL;
}

static Status emit_report(Operator *op, Server *server, const LoadReport *report, Error *err)
{
    const Text packed = load_report_pack(&server->arena, report);
    Vector column = vector_of_texts(&packed);
    Flow flow = FLOW_NEED_INPUT;
    return operator_emit(
        op, server, &(Batch){.columns = &column, .column_count = 1, .row_count = 1}, &flow, err);
}

static Status report_changes(Operator *op, Server *server, Error *err)
{
    const Load *load = op->state;
    LoadReport report;
    TRY(changer_finish(load->changer, server, &report, err));
    return emit_report(op, server, &report, err);
}

static Status load_produce(Operator *op, Server *server, Error *err)
{
    TRY(operator_run_input(op, server, 0, err));
    if (op->node->load.change != NULL)
        TRY(report_changes(op, server, err));
    LoadLocal *local = operator_local(op, server->index);
    const Load *load = op->state;
    LoadReport report = {.index_id = op->node->load.index_id};
    if (load->index != NULL)
        TRY(index_load_finish(load->index, server, &report, err));
    else if (load->partitioned != NULL)
        TRY(partitioned_load_finish(load->partitioned, server, &report, err));
    else if (local->writer != NULL)
        TRY(table_writer_finish(local->writer, &server->arena, &report, err));
    if (report.row_count > 0)
        TRY(emit_report(op, server, &report, err));
    close_writer(local);
    return STATUS_OK;
}

static void load_destroy(Operator *op)
{
    const Load *load = op->state;
    changer_destroy(load->changer);
    partitioned_load_destroy(load->partitioned);
    index_load_destroy(load->index);
    for (size_t index = 0; index < op->team_size; index++)
        close_writer(operator_local(op, index));
}

const OperatorOps load_ops = {.state_bytes = sizeof(Load),
                              .local_bytes = sizeof(LoadLocal),
                              .prepare = load_prepare,
                              .produce = load_produce,
                              .consume = load_consume,
                              .destroy = load_destroy};
