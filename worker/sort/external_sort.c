#include "worker/sort/external_sort.h"

enum {
    /* However small the work area, runs and slices grow with the input up to this weight. That
     * keeps their number down. */
    ASSURED_WEIGHT = 1 << 20,
    ASSURED_INPUT_SHARE = 16,
    /* A slice is as light as it can be, for the processor's cache, while it outweighs by this much
     * the blocks that it shares with its neighbours. */
    SLICE_TO_OVERLAP_RATIO = 8,
    LEAST_AIMED_SLICE_WEIGHT = 4 << 20
};

typedef struct Spiller {
    SpillFile *file;
    LIST(SpilledRun) runs;
    size_t spilled_weight, run_memory;
    WorkClaim claim;
    Arena arena;
    char padding[128]; /* keeps two servers off one cache line */
} Spiller;

struct ExternalSort {
    Operator *op;
    SortShape shape;
    size_t most_rows;
    WorkArea *area;
    Spiller *spillers; /* by server */
    atomic_bool has_spilled;
    atomic_size_t servers_gone;
    MergePlan plan; /* in the first spiller's arena */
};

ExternalSort *external_sort_create(Operator *op, SortShape shape, size_t most_rows)
{
    ExternalSort *sort = ARENA_NEW(op->arena, ExternalSort);
    *sort = (ExternalSort){.op = op,
                           .shape = shape,
                           .most_rows = most_rows,
                           .area = work_area_create(op),
                           .spillers = ARENA_ZEROED(op->arena, Spiller, op->team_size)};
    return sort;
}

void external_sort_destroy(ExternalSort *sort)
{
    for (size_t index = 0; index < sort->op->team_size; index++) {
        Spiller *spiller = &sort->spillers[index];
        FOR_EACH (run, &spiller->runs)
            spilled_run_destroy(run);
        spill_file_destroy(spiller->file);
        arena_destroy(&spiller->arena);
        work_area_claim(sort->area, &spiller->claim, (WorkClaim){0});
        *spiller = (Spiller){0};
    }
}

WorkClaim external_sort_weigh(const ExternalSort *sort, const RowBuffer *buffer)
{
    /* The buffer is copied when it grows or is merged, but not while it is sorted. */
    const size_t copy_bytes = row_buffer_bytes(buffer);
    const size_t scratch_bytes = row_buffer_row_count(buffer) * sort->shape.row_scratch_bytes;
    return (WorkClaim){row_buffer_memory(buffer), MAX(copy_bytes, scratch_bytes)};
}

/* What the server may use for one slice, and should put in one run at least. */
static size_t own_weight(const ExternalSort *sort, const Spiller *spiller)
{
    const size_t share = work_area_share(sort->area);
    const size_t of_runs = MIN(spiller->run_memory * sort->op->team_size, share / 2);
    const size_t assured =
        MIN(spiller->spilled_weight / ASSURED_INPUT_SHARE, (size_t)ASSURED_WEIGHT);
    return MAX((share - of_runs) / (sort->op->team_size + 1), assured);
}

static void record(ExternalSort *sort, Spiller *spiller, WorkClaim claim)
{
    claim.allocated += spiller->run_memory;
    work_area_claim(sort->area, &spiller->claim, claim);
}

bool external_sort_claim(ExternalSort *sort, const Server *server, WorkClaim claim)
{
    Spiller *spiller = &sort->spillers[server->index];
    record(sort, spiller, claim);
    return work_area_is_over(sort->area, 0) &&
           claim.allocated + claim.promised >= own_weight(sort, spiller);
}

static RunOutput output_of(const ExternalSort *sort, Server *server)
{
    Spiller *spiller = &sort->spillers[server->index];
    if (spiller->file == NULL)
        spiller->file = spill_file_create(sort->op);
    return (RunOutput){&sort->shape, spiller->file, server, own_weight(sort, spiller)};
}

static SpilledRun *start_run(Spiller *spiller)
{
    LIST_APPEND(&spiller->arena, &spiller->runs, (SpilledRun){0});
    return &spiller->runs.items[spiller->runs.count - 1];
}

Status external_sort_spill(ExternalSort *sort, Server *server, RowBuffer **buffer, Error *err)
{
    Spiller *spiller = &sort->spillers[server->index];
    if (row_buffer_row_count(*buffer) == 0)
        return STATUS_OK;
    atomic_store(&sort->has_spilled, true);
    const WorkClaim claim = external_sort_weigh(sort, *buffer);
    spiller->spilled_weight += row_buffer_bytes(*buffer) + claim.promised;
    const RunOutput output = output_of(sort, server);
    record(sort, spiller, (WorkClaim){.allocated = claim.allocated + claim.promised});
    SpilledRun *run = start_run(spiller);
    TRY(spilled_run_append(run, &output, *buffer, sort->most_rows, err));
    spiller->run_memory += spilled_run_memory(run);
    row_buffer_destroy(*buffer);
    *buffer = row_buffer_create(sort->shape.column_count);
    record(sort, spiller, (WorkClaim){0});
    return STATUS_OK;
}

Status external_sort_add(ExternalSort *sort, Server *server, RowBuffer **buffer, const Batch *rows,
                         Error *err)
{
    row_buffer_append(*buffer, rows);
    if (external_sort_claim(sort, server, external_sort_weigh(sort, *buffer)) ||
        row_buffer_row_count(*buffer) > ROW_BUFFER_MAX_ROWS / 2)
        return external_sort_spill(sort, server, buffer, err);
    return STATUS_OK;
}

bool external_sort_has_spilled(const ExternalSort *sort)
{
    return atomic_load(&sort->has_spilled);
}

/* The most that a slice of these runs can share with the slice before it. */
static size_t overlap_of(const SpilledRun *runs, size_t count)
{
    size_t weight = 0;
    for (size_t run = 0; run < count; run++)
        weight += runs[run].heaviest_block;
    return weight;
}

static size_t choose_slice_weight(size_t overlap, size_t most_weight)
{
    return MIN(MAX(SLICE_TO_OVERLAP_RATIO * overlap, (size_t)LEAST_AIMED_SLICE_WEIGHT),
               most_weight);
}

static Status copy_slice(const RunMerge *merge, const Slice *slice, const RunOutput *output,
                         SpilledRun *merged, Error *err)
{
    RowBuffer *rows = row_buffer_create(output->shape->column_count);
    Status status = run_merge_read(merge, output->server, slice, rows, err);
    if (status == STATUS_OK)
        status = spilled_run_append(merged, output, rows, SIZE_MAX, err);
    row_buffer_destroy(rows);
    return status;
}

/* Replaces the server's `count` oldest runs by one, which becomes its newest. */
static Status combine_runs(Spiller *spiller, const RunOutput *output, size_t count, Error *err)
{
    SpilledRun *merged = start_run(spiller);
    SpilledRun *runs = spiller->runs.items;
    Arena arena = {0};
    const RunMerge *merge = run_merge_create(&arena, output->shape, runs, count);
    const size_t weight = choose_slice_weight(overlap_of(runs, count), output->merge_weight);
    const SliceList slices =
        run_merge_divide(merge, &arena, run_merge_everything(merge), weight, NO_WHOLE_KEYS);
    Status status = STATUS_OK;
    for (size_t index = 0; index < slices.count && status == STATUS_OK; index++)
        status = copy_slice(merge, &slices.items[index], output, merged, err);
    arena_destroy(&arena);
    spiller->run_memory += spilled_run_memory(merged);
    for (size_t run = 0; run < count; run++) {
        spiller->run_memory -= spilled_run_memory(&runs[run]);
        spilled_run_destroy(&runs[run]);
    }
    spiller->runs.count -= count;
    memmove(runs, runs + count, spiller->runs.count * sizeof *runs);
    return status;
}

/* Combines runs until a block of each of the team's fits in a slice. Without keys runs do not
 * overlap, and must keep the order in which they came. */
static Status reduce_runs(ExternalSort *sort, Server *server, Error *err)
{
    Spiller *spiller = &sort->spillers[server->index];
    const RunOutput output = output_of(sort, server);
    const size_t allowed = output.merge_weight / sort->op->team_size;
    record(sort, spiller, (WorkClaim){.promised = output.merge_weight});
    for (;;) {
        const SpilledRun *runs = spiller->runs.items;
        const size_t overlap = overlap_of(runs, spiller->runs.count);
        if (spiller->runs.count < 2 || sort->shape.keys.list->count == 0 || overlap <= allowed)
            return STATUS_OK;
        const size_t most_taken =
            MIN(overlap - allowed + runs[0].heaviest_block, output.merge_weight);
        size_t count = 2;
        for (size_t taken = overlap_of(runs, count);
             count < spiller->runs.count && taken < most_taken; count++)
            taken += runs[count].heaviest_block;
        TRY(combine_runs(spiller, &output, count, err));
    }
}

static void make_plan(ExternalSort *sort, size_t whole_keys)
{
    Arena *arena = &sort->spillers[0].arena;
    LIST(SpilledRun) runs = {0};
    size_t most_weight = 0;
    for (size_t index = 0; index < sort->op->team_size; index++) {
        LIST_EXTEND(arena, &runs, &sort->spillers[index].runs);
        most_weight = MAX(most_weight, own_weight(sort, &sort->spillers[index]));
    }
    MergePlan *plan = &sort->plan;
    plan->merge = run_merge_create(arena, &sort->shape, runs.items, runs.count);
    plan->slice_weight = choose_slice_weight(overlap_of(runs.items, runs.count), most_weight);
    plan->slices = run_merge_divide(plan->merge, arena, run_merge_everything(plan->merge),
                                    plan->slice_weight, whole_keys);
}

Status external_sort_plan(ExternalSort *sort, Server *server, size_t whole_keys,
                          const MergePlan **out, Error *err)
{
    Spiller *spiller = &sort->spillers[server->index];
    record(sort, spiller, (WorkClaim){0});
    TRY(operator_barrier(sort->op, server, err));
    TRY(reduce_runs(sort, server, err));
    TRY(operator_barrier(sort->op, server, err));
    if (server->index == 0)
        make_plan(sort, whole_keys);
    TRY(operator_barrier(sort->op, server, err));
    record(sort, spiller, (WorkClaim){.allocated = sort->plan.slice_weight});
    *out = &sort->plan;
    return STATUS_OK;
}

bool external_sort_leave(ExternalSort *sort)
{
    const bool is_last = atomic_fetch_add(&sort->servers_gone, 1) + 1 == sort->op->team_size;
    if (is_last)
        external_sort_destroy(sort);
    return is_last;
}
