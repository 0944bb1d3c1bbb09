#include "worker/window/spilled_window.h"

#include "common/memory.h"
#include "worker/window/neighbours.h"

/* The ends of all the parts stay in memory. */
enum { MOST_REACH = 4096 };

typedef struct Reader {
    const WindowShape *shape;
    const MergePlan *plan;
    Crew *crew;
    RowBuffer *rows;
    Arena kept; /* the totals of the parts that it has measured */
    Flow flow;
} Reader;

/* The partition that the team is computing in parts. */
typedef struct Division {
    Arena arena;
    SliceList slices;
    RowBuffer **ends; /* by slice */
    PartList parts;   /* by slice, and then with other workers' parts around them */
    size_t first_part;
    atomic_size_t measured, emitted; /* slices taken */
} Division;

struct SpilledWindow {
    Operator *op;
    Reader *readers; /* by server */
    Division division;
    atomic_size_t slices_taken;
};

SpilledWindow *spilled_window_create(Operator *op, const WindowShape *shape)
{
    SpilledWindow *window = ARENA_NEW(op->arena, SpilledWindow);
    window->op = op;
    window->readers = ARENA_ZEROED(op->arena, Reader, op->team_size);
    for (size_t index = 0; index < op->team_size; index++)
        window->readers[index].shape = shape;
    return window;
}

static void end_division(Division *division)
{
    for (size_t slice = 0; slice < division->slices.count; slice++)
        row_buffer_destroy(division->ends[slice]);
    arena_destroy(&division->arena);
    *division = (Division){0};
}

void spilled_window_destroy(SpilledWindow *window)
{
    end_division(&window->division);
    for (size_t index = 0; index < window->op->team_size; index++) {
        row_buffer_destroy(window->readers[index].rows);
        arena_destroy(&window->readers[index].kept);
    }
}

static bool may_divide(const WindowNode *node)
{
    return window_calls_reach(&node->calls) <= MOST_REACH;
}

static Status explain_failure(const Reader *reader, const Slice *slice, Error *err)
{
    if (err->sqlstate != SQLSTATE_OUT_OF_MEMORY || !slice->is_one_group)
        return STATUS_FAILED;
    const bool is_of_peers = may_divide(&reader->crew->op->node->window);
    error_fill(err, 0, SQLSTATE_OUT_OF_MEMORY, "%s not fit in memory",
               is_of_peers ? "the rows that tie in a window's order do"
                           : "a partition of a window does");
    error_fill_detail(err,
                      "A function or frame needs them all at once. That takes about %zu MB, and "
                      "memory_limit is %zu MB.",
                      (slice->weight >> 20) + 1, memory_limit() >> 20);
    return error_hint(err, is_of_peers ? "Raise memory_limit, add to ORDER BY, or use a ROWS frame."
                                       : "Raise memory_limit, or add to PARTITION BY.");
}

static Status read_sheet(Reader *reader, const Slice *slice, Sheet *out, Error *err)
{
    Crew *crew = reader->crew;
    /* A weight allows for the worst, and this is the best. */
    TRY(memory_admit(slice->weight / 2, err));
    reader->rows = row_buffer_create(reader->shape->layout->count);
    TRY(run_merge_read(reader->plan->merge, crew->server, slice, reader->rows, err));
    TRY(compute_order(crew, reader->shape, reader->rows, out, err));
    run_sorter_destroy(crew->sorter);
    return STATUS_OK;
}

static Status prepare_sheet(Reader *reader, const Slice *slice, Sheet *sheet, CallState **states,
                            Error *err)
{
    if (read_sheet(reader, slice, sheet, err) != STATUS_OK ||
        compute_states(reader->crew, reader->shape, sheet, states, err) != STATUS_OK)
        return explain_failure(reader, slice, err);
    return STATUS_OK;
}

static void drop_sheet(Reader *reader)
{
    row_buffer_destroy(reader->rows);
    reader->rows = NULL;
    arena_destroy(reader->crew->arena);
}

static Status emit_partitions(Reader *reader, const Slice *slice, Error *err)
{
    if (reader->flow == FLOW_DONE)
        return STATUS_OK;
    Sheet sheet;
    CallState *states = NULL;
    TRY(prepare_sheet(reader, slice, &sheet, &states, err));
    TRY(compute_rows(reader->crew, reader->shape, &sheet, states, NULL, &reader->flow, err));
    drop_sheet(reader);
    return STATUS_OK;
}

static void start_division(Division *division, const Reader *reader, const Slice *partition)
{
    const WindowNode *node = &reader->crew->op->node->window;
    Arena *arena = &division->arena;
    division->slices =
        run_merge_divide(reader->plan->merge, arena, *partition, reader->plan->slice_weight,
                         window_calls_need_peers(&node->calls) ? node->keys.count : NO_WHOLE_KEYS);
    division->ends = ARENA_ARRAY(arena, RowBuffer *, division->slices.count);
    for (size_t slice = 0; slice < division->slices.count; slice++) {
        division->ends[slice] = row_buffer_create(reader->shape->layout->count);
        LIST_APPEND(arena, &division->parts, (Part){0});
    }
}

static Status measure_part(Division *division, Reader *reader, size_t slice, Error *err)
{
    Crew *crew = reader->crew;
    Part *part = &division->parts.items[slice];
    Sheet sheet;
    CallState *states = NULL;
    TRY(prepare_sheet(reader, &division->slices.items[slice], &sheet, &states, err));
    TRY(part_measure(crew, &sheet, states, &reader->kept, &part->own, err));
    const Batch ends =
        part_ends_of(crew->arena, &sheet, window_calls_reach(&crew->op->node->window.calls));
    row_buffer_append(division->ends[slice], &ends);
    part->ends = row_buffer_view(division->ends[slice], &reader->kept);
    drop_sheet(reader);
    return STATUS_OK;
}

/* Shows the other workers this one's parts as one, and puts theirs around them. */
static Status add_neighbours(Division *division, Reader *reader, Error *err)
{
    Crew crew = *reader->crew;
    crew.arena = &division->arena;
    Totals own;
    TRY(parts_add_up(crew.op, crew.arena, &division->parts, &own, err));
    reader->rows = row_buffer_create(reader->shape->layout->count);
    parts_join_ends(&division->parts, window_calls_reach(&crew.op->node->window.calls), crew.arena,
                    reader->rows);
    const Batch ends = row_buffer_view(reader->rows, crew.arena);
    PartList workers = {0};
    TRY(neighbours_share_ends(&crew, own.rows, &ends, &workers, err));
    TRY(neighbours_share_totals(&crew, &own, &workers, err));
    drop_sheet(reader);

    PartList all = {0};
    division->first_part = operator_workers(crew.op).own_index;
    for (size_t worker = 0; worker < workers.count; worker++) {
        if (worker == division->first_part)
            LIST_EXTEND(crew.arena, &all, &division->parts);
        else
            LIST_APPEND(crew.arena, &all, workers.items[worker]);
    }
    division->parts = all;
    return STATUS_OK;
}

static Status emit_part(const Division *division, Reader *reader, size_t slice, Error *err)
{
    Crew *crew = reader->crew;
    const size_t index = division->first_part + slice;
    Sheet sheet;
    CallState *states = NULL;
    TRY(read_sheet(reader, &division->slices.items[slice], &sheet, err));
    TRY(part_borrow_rows(crew, &division->parts, index, reader->rows, &sheet, err));
    TRY(compute_states(crew, reader->shape, &sheet, &states, err));
    Evaluator *merger = part_take_totals(crew, &division->parts.items[index], &sheet);
    TRY(compute_rows(crew, reader->shape, &sheet, states, merger, &reader->flow, err));
    drop_sheet(reader);
    return STATUS_OK;
}

static Status measure_parts(Division *division, Reader *reader, Error *err)
{
    Operator *op = reader->crew->op;
    Server *server = reader->crew->server;
    size_t slice;
    while ((slice = atomic_fetch_add(&division->measured, 1)) < division->slices.count)
        TRY(measure_part(division, reader, slice, err));
    TRY(operator_barrier(op, server, err));
    if (server->index == 0 && op->node->window.spans_workers)
        TRY(add_neighbours(division, reader, err));
    if (server->index == 0)
        TRY(parts_accumulate(op, &division->arena, &division->parts, err));
    return operator_barrier(op, server, err);
}

static Status emit_in_parts(Division *division, Reader *reader, const Slice *partition, Error *err)
{
    Operator *op = reader->crew->op;
    Server *server = reader->crew->server;
    if (server->index == 0)
        start_division(division, reader, partition);
    TRY(operator_barrier(op, server, err));
    TRY(measure_parts(division, reader, err));
    size_t slice;
    while (reader->flow != FLOW_DONE &&
           (slice = atomic_fetch_add(&division->emitted, 1)) < division->slices.count)
        TRY(emit_part(division, reader, slice, err));
    TRY(operator_barrier(op, server, err));
    arena_destroy(&reader->kept);
    if (server->index == 0)
        end_division(division);
    return STATUS_OK;
}

static bool is_heavy(const MergePlan *plan, const Slice *slice)
{
    return slice->is_one_group && slice->weight > plan->slice_weight;
}

/* One that cannot be divided has the memory to itself, while the other servers wait. */
static Status emit_heavy_partition(SpilledWindow *window, Reader *reader, const Slice *partition,
                                   Error *err)
{
    Server *server = reader->crew->server;
    if (may_divide(&window->op->node->window))
        return emit_in_parts(&window->division, reader, partition, err);
    if (server->index == 0)
        TRY(emit_partitions(reader, partition, err));
    return operator_barrier(window->op, server, err);
}

Status spilled_window_run(SpilledWindow *window, ExternalSort *sort, Crew *crew, Error *err)
{
    const WindowNode *node = &window->op->node->window;
    Reader *reader = &window->readers[crew->server->index];
    reader->crew = crew;
    TRY(external_sort_plan(sort, crew->server, node->partition_count, &reader->plan, err));
    const MergePlan *plan = reader->plan;
    if (node->spans_workers) {
        const Slice everything = run_merge_everything(plan->merge);
        return emit_in_parts(&window->division, reader, &everything, err);
    }
    FOR_EACH (slice, &plan->slices)
        if (is_heavy(plan, slice))
            TRY(emit_heavy_partition(window, reader, slice, err));
    size_t next;
    while ((next = atomic_fetch_add(&window->slices_taken, 1)) < plan->slices.count)
        if (!is_heavy(plan, &plan->slices.items[next]))
            TRY(emit_partitions(reader, &plan->slices.items[next], err));
    return STATUS_OK;
}
