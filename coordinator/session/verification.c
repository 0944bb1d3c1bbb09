#include "coordinator/session/verification.h"

#include "coordinator/px/dfo.h"

#include <stdlib.h>

enum { PIECE_BYTES = 32 << 20 };

typedef struct Collector {
    Arena *arena;
    Verification *verification;
} Collector;

static FilePieceList cut_files(Arena *arena, Database *database, VerifyDepth depth,
                               Verification *totals)
{
    const FileIdList files = database_list_files(database, arena);
    totals->file_count = files.count;
    FilePieceList pieces = {0};
    FOR_EACH (id, &files) {
        const uint64_t size =
            depth == VERIFY_CHUNKS ? file_check_size(arena, database_directory(database), *id) : 0;
        totals->bytes += size;
        uint64_t offset = 0;
        do {
            const uint64_t length = MIN(size - offset, (uint64_t)PIECE_BYTES);
            LIST_APPEND(arena, &pieces, (FilePiece){*id, offset, length});
            offset += length;
        } while (offset < size);
    }
    return pieces;
}

static PlanNode *add_step(Plan *plan, PlanKind kind, PlanNode *input, ColumnId output)
{
    PlanNode *node = plan_node_new(plan, kind, input, NULL);
    LIST_APPEND(plan->arena, &node->outputs, output);
    return node;
}

static Plan plan_check(Arena *arena, Instance *instance, FilePieceList pieces)
{
    const Settings settings = instance_settings(instance);
    Plan plan = {.arena = arena, .options = settings_run_options(&settings)};
    FOR_EACH (worker, cluster_workers(instance->cluster))
        LIST_APPEND(arena, &plan.workers, (PlanWorker){worker->rank, worker->cpus});
    const ColumnId fault = plan_add_column(&plan, NULL, type_of(TYPE_TEXT));
    PlanNode *check = add_step(&plan, PLAN_CHECK, NULL, fault);
    check->check = pieces;
    PlanNode *send = add_step(&plan, PLAN_SEND, check, fault);
    send->send.distribution = DISTRIBUTE_QC_RANDOM;
    plan.root = add_step(&plan, PLAN_RESULT, add_step(&plan, PLAN_RECEIVE, send, fault), fault);
    dfo_finish_plan(&plan);
    return plan;
}

static Status collect_faults(void *context, const Batch *batch, bool *is_done, Error *err)
{
    Collector *collector = context;
    *is_done = false;
    for (size_t row = 0; row < batch->row_count; row++) {
        const Text bytes = vector_value(&batch->columns[0], row).text;
        FileFault fault;
        if (bytes.length != sizeof fault)
            return error_set(err, SQLSTATE_PROTOCOL_VIOLATION, "a worker's finding is malformed");
        memcpy(&fault, bytes.bytes, sizeof fault);
        LIST_APPEND(collector->arena, &collector->verification->faults, fault);
    }
    return STATUS_OK;
}

static int compare_faults(const void *left, const void *right)
{
    const uint64_t first = ((const FileFault *)left)->file_id;
    const uint64_t second = ((const FileFault *)right)->file_id;
    return (first > second) - (first < second);
}

static void keep_one_fault_per_file(Verification *verification)
{
    FileFault *faults = verification->faults.items;
    if (verification->faults.count == 0)
        return;
    qsort(faults, verification->faults.count, sizeof *faults, compare_faults);
    size_t kept = 1;
    for (size_t index = 1; index < verification->faults.count; index++)
        if (faults[index].file_id != faults[kept - 1].file_id)
            faults[kept++] = faults[index];
    verification->faults.count = kept;
}

Status verification_run(Instance *instance, VerifyDepth depth, Arena *arena, Verification *out,
                        Error *err)
{
    *out = (Verification){0};
    const Plan plan = plan_check(arena, instance, cut_files(arena, instance->database, depth, out));
    out->worker_count = plan.workers.count;
    FOR_EACH (worker, &plan.workers)
        out->server_count += worker->server_count;
    Collector collector = {arena, out};
    const RunRequest request = {.plan = &plan, .consume = collect_faults, .context = &collector};
    RunStatistics statistics;
    TRY(cluster_run(instance->cluster, &request, arena, &statistics, err));
    keep_one_fault_per_file(out);
    return STATUS_OK;
}
