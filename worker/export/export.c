/* export.c: the operator of COPY TO. README.md describes how its parts work together. */
#include "common/memory.h"
#include "worker/execution.h"
#include "worker/export/exporter.h"

enum {
    MEMORY_SHARE = 16, /* of the worker's limit, for each use of ExportJob.server_bytes */
    LEAST_SERVER_BYTES = 256 << 10,
    MOST_SERVER_BYTES = 64 << 20
};

typedef struct Export {
    ExportJob job;
    const ExporterOps *ops;
    void *exporter;
    const size_t *positions;
    bool keeps_order;
} Export;

typedef struct ExportLocal {
    int64_t row_count;
} ExportLocal;

const char *export_part_name(const ExportJob *job, Arena *arena)
{
    return arena_format(arena, "part-%05zu", operator_workers(job->op).own_index);
}

Status export_open_part(const ExportJob *job, Arena *arena, const char *part, OutputMode mode,
                        File *out, Error *err)
{
    return file_open_output(arena_format(arena, "%s/%s", job->node->path, part),
                            arena_format(arena, "%s/%s", job->node->name, part), mode, out, err);
}

/* The step that gave the rows their sequences. */
static const PlanNode *source_of_order(const PlanNode *node)
{
    do
        node = node->inputs.items[0];
    while (plan_treats_rows_alone(node) || node->kind == PLAN_LIMIT);
    return node;
}

static void prepare(Operator *op)
{
    if (op->team_size == 0)
        return;
    Export *export = op->state;
    const ExportNode *node = op->node->export;
    export->positions = column_positions(op->arena, &node->columns, &op->inputs[0]->node->outputs);
    Type *types = ARENA_ARRAY(op->arena, Type, node->columns.count);
    for (size_t column = 0; column < node->columns.count; column++)
        types[column] = plan_column_type(op->plan, node->columns.items[column]);
    const PlanNode *source = source_of_order(op->node);
    const size_t share = memory_limit() / MEMORY_SHARE / op->team_size;
    export->job = (ExportJob){
        .op = op,
        .node = node,
        .types = types,
        .encoders = ARENA_ARRAY(op->arena, Encoder *, op->team_size),
        .is_sorted = source->kind == PLAN_SORT,
        .server_bytes = MIN(MAX(share, (size_t)LEAST_SERVER_BYTES), (size_t)MOST_SERVER_BYTES)};
    for (size_t index = 0; index < op->team_size; index++)
        export->job.encoders[index] = encoder_create(node, types);
    const bool has_stored_order = source->inputs.count == 0 || source->kind == PLAN_UNION_ALL;
    export->keeps_order = export->job.is_sorted || (has_stored_order && node->key_count == 0);
    export->ops = node->key_count > 0    ? &partition_exporter_ops
                  : node->group_rows > 0 ? &group_exporter_ops
                                         : &line_exporter_ops;
    export->exporter = export->ops->create(&export->job);
}

static Status consume(Operator *op, Server *server, size_t turn, const Batch *batch, Flow *flow,
                      Error *err)
{
    (void)turn;
    *flow = FLOW_NEED_INPUT;
    const Export *export = op->state;
    ExportLocal *local = operator_local(op, server->index);
    local->row_count += (int64_t)batch->row_count;
    Batch rows = batch_project(operator_scratch(op, server), batch, export->positions,
                               export->job.node->columns.count);
    rows.sequence = export->keeps_order ? batch->sequence : 0;
    return export->ops->consume(export->exporter, server, &rows, err);
}

static Status produce(Operator *op, Server *server, Error *err)
{
    const Export *export = op->state;
    TRY(operator_run_input(op, server, 0, err));
    TRY(export->ops->finish(export->exporter, server, err));
    const ExportLocal *local = operator_local(op, server->index);
    Vector count = vector_constant(&server->arena, CLASS_EXACT, (Value){.exact = local->row_count});
    Flow flow = FLOW_NEED_INPUT;
    return operator_emit(op, server, &(Batch){.columns = &count, .column_count = 1, .row_count = 1},
                         &flow, err);
}

static void destroy(Operator *op)
{
    const Export *export = op->state;
    if (export->exporter != NULL)
        export->ops->destroy(export->exporter);
    for (size_t index = 0; index < op->team_size; index++)
        encoder_destroy(export->job.encoders[index]);
}

const OperatorOps export_ops = {.state_bytes = sizeof(Export),
                                .local_bytes = sizeof(ExportLocal),
                                .prepare = prepare,
                                .produce = produce,
                                .consume = consume,
                                .destroy = destroy};
