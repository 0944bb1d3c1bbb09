/* Blocks are numbered run after run. A *place* is a position in the order of their fences, in which
 * the number breaks ties. */
#include "worker/sort/run_merge.h"

#include "common/memory.h"

typedef struct MergedRun {
    const RunBlock *blocks;
    size_t first_number, block_count;
} MergedRun;

struct RunMerge {
    const SortShape *shape;
    MergedRun *runs;
    size_t run_count, block_count;
    const KeyColumn *fences; /* by number */
    const uint32_t *numbers; /* by place */
    uint32_t *places;        /* by number */
    size_t *weights_before;  /* by place, and one more */
};

/* Texts stay where the runs have them. */
static void append_fences(RowBuffer *all, const SpilledRun *run, Arena *scratch)
{
    Batch fences = row_buffer_view(run->fences, scratch);
    for (Vector *key = fences.columns; key < fences.columns + fences.column_count; key++) {
        if (key->form != FORM_CODED)
            continue;
        const uint8_t *nulls = key->nulls;
        *key = vector_of_texts(vector_texts(scratch, key, fences.row_count));
        key->nulls = nulls;
    }
    batch_mark_stable(&fences);
    row_buffer_append(all, &fences);
}

static KeyColumn copy_key_column(Arena *arena, KeyColumn column, size_t count)
{
    column.values = arena_copy(arena, column.values, count * column.width);
    if (column.nulls != NULL)
        column.nulls = arena_copy(arena, column.nulls, count);
    return column;
}

/* A column for each key, and then the blocks' numbers. */
static KeyColumn *gather_fences(Arena *arena, const RunMerge *merge, const SpilledRun *runs)
{
    const SortKeyList *keys = merge->shape->keys.list;
    const size_t count = merge->block_count;
    Arena scratch = {0};
    RowBuffer *all = row_buffer_create(keys->count);
    for (size_t run = 0; run < merge->run_count; run++)
        append_fences(all, &runs[run], &scratch);
    const Batch view = row_buffer_view(all, &scratch);
    KeyColumn *columns = ARENA_ARRAY(arena, KeyColumn, keys->count + 1);
    for (size_t key = 0; key < keys->count; key++)
        columns[key] = copy_key_column(
            arena, key_column_of(&scratch, keys->items[key], &view.columns[key], count), count);
    row_buffer_destroy(all);
    arena_destroy(&scratch);

    uint32_t *numbers = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t number = 0; number < count; number++)
        numbers[number] = (uint32_t)number;
    columns[keys->count] =
        (KeyColumn){.values = numbers, .class = CLASS_EXACT, .width = sizeof *numbers};
    return columns;
}

static void order_fences(Arena *arena, RunMerge *merge)
{
    const size_t count = merge->block_count;
    const SortJob job = {.keys = merge->fences,
                         .key_count = merge->shape->keys.list->count + 1,
                         .row_count = count,
                         .order = ARENA_ARRAY(arena, uint32_t, count),
                         .end_wanted = count};
    RunSorter sorter = {0};
    run_sorter_sort(&sorter, &job);
    run_sorter_destroy(&sorter);
    merge->numbers = job.order;
    merge->places = ARENA_ARRAY(arena, uint32_t, count);
    for (size_t place = 0; place < count; place++)
        merge->places[job.order[place]] = (uint32_t)place;
}

static void add_up_weights(Arena *arena, RunMerge *merge)
{
    size_t *sums = merge->weights_before = ARENA_ZEROED(arena, size_t, merge->block_count + 1);
    for (const MergedRun *run = merge->runs; run < merge->runs + merge->run_count; run++)
        for (size_t block = 0; block < run->block_count; block++)
            sums[merge->places[run->first_number + block] + 1] = run->blocks[block].weight;
    for (size_t place = 0; place < merge->block_count; place++)
        sums[place + 1] += sums[place];
}

RunMerge *run_merge_create(Arena *arena, const SortShape *shape, const SpilledRun *runs,
                           size_t run_count)
{
    RunMerge *merge = ARENA_NEW(arena, RunMerge);
    *merge = (RunMerge){
        .shape = shape, .runs = ARENA_ARRAY(arena, MergedRun, run_count), .run_count = run_count};
    for (size_t run = 0; run < run_count; run++) {
        merge->runs[run] = (MergedRun){spilled_run_blocks(&runs[run]), merge->block_count,
                                       spilled_run_block_count(&runs[run])};
        merge->block_count += merge->runs[run].block_count;
    }
    merge->fences = gather_fences(arena, merge, runs);
    order_fences(arena, merge);
    add_up_weights(arena, merge);
    return merge;
}

static size_t weight_between(const RunMerge *merge, size_t first_place, size_t end_place)
{
    return merge->weights_before[end_place] - merge->weights_before[first_place];
}

Slice run_merge_everything(const RunMerge *merge)
{
    return (Slice){.start = {0, 0, CUT_BEFORE},
                   .end = {merge->block_count, 0, CUT_AFTER},
                   .weight = weight_between(merge, 0, merge->block_count),
                   .is_one_group = true};
}

static bool fences_tie(const RunMerge *merge, size_t place, size_t other_place, size_t key_count)
{
    return rows_compare(merge->fences, merge->numbers[place], merge->fences,
                        merge->numbers[other_place], key_count) == 0;
}

/* The cut before the rows that tie with the fence at `place` or, if that is where the slice starts,
 * the cut after them. */
static Cut cut_at_group(const RunMerge *merge, Cut start, size_t place, size_t key_count)
{
    size_t first = place;
    while (first > start.place && fences_tie(merge, first - 1, place, key_count))
        first--;
    if (first > start.place || start.side != CUT_BEFORE || start.key_count != key_count)
        return (Cut){first, key_count, CUT_BEFORE};
    size_t end = place + 1;
    while (end < merge->block_count && fences_tie(merge, end, place, key_count))
        end++;
    return (Cut){end, key_count, CUT_AFTER};
}

SliceList run_merge_divide(const RunMerge *merge, Arena *arena, Slice whole, size_t weight,
                           size_t whole_keys)
{
    SliceList slices = {0};
    for (Slice slice = {.start = whole.start};; slice.start = slice.end) {
        size_t place = slice.start.place + 1;
        while (place < whole.end.place &&
               weight_between(merge, slice.start.place, place + 1) <= weight)
            place++;
        const bool is_last = place >= whole.end.place;
        if (is_last)
            slice.end = whole.end;
        else if (whole_keys == NO_WHOLE_KEYS)
            slice.end = (Cut){place, merge->shape->keys.list->count, CUT_AMONG};
        else
            slice.end = cut_at_group(merge, slice.start, place, whole_keys);
        slice.is_one_group = !is_last && slice.end.side == CUT_AFTER;
        slice.weight = weight_between(merge, slice.start.place, slice.end.place);
        LIST_APPEND(arena, &slices, slice);
        if (is_last)
            return slices;
    }
}

/* How many of the run's fences are before the cut. */
static size_t count_blocks_before(const RunMerge *merge, const MergedRun *run, Cut cut)
{
    size_t low = 0;
    for (size_t high = run->block_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (merge->places[run->first_number + middle] < cut.place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How many of the rows of block `number` are before the cut. */
static size_t count_rows_before(const RunMerge *merge, const KeyColumn *keys, size_t row_count,
                                size_t number, Cut cut)
{
    const size_t fence = merge->numbers[cut.place - (cut.side == CUT_AFTER)];
    const bool are_ties_before = cut.side == CUT_AFTER || (cut.side == CUT_AMONG && number < fence);
    size_t low = 0;
    for (size_t high = row_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const int order = rows_compare(keys, middle, merge->fences, fence, cut.key_count);
        if (order < 0 || (order == 0 && are_ties_before))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Status read_run(const RunMerge *merge, const MergedRun *run, Server *server,
                       const Slice *slice, Arena *scratch, RowBuffer *out, Error *err)
{
    const size_t before_start = count_blocks_before(merge, run, slice->start);
    const size_t before_end = count_blocks_before(merge, run, slice->end);
    for (size_t block = MAX(before_start, (size_t)1) - 1; block < before_end; block++) {
        if (run->blocks[block].rows.length == 0)
            continue;
        arena_reset(scratch);
        Batch rows;
        TRY(spill_read_batch(run->blocks[block].rows, server, scratch, &rows, err));
        const bool crosses_start = block + 1 == before_start;
        const bool crosses_end = block + 1 == before_end;
        if (crosses_start || crosses_end) {
            const KeyColumn *keys = sort_keys_of_batch(scratch, merge->shape->keys, &rows);
            const size_t number = run->first_number + block;
            size_t first = 0;
            size_t end = rows.row_count;
            if (crosses_end)
                end = count_rows_before(merge, keys, end, number, slice->end);
            if (crosses_start)
                first = count_rows_before(merge, keys, end, number, slice->start);
            rows = batch_slice(scratch, &rows, first, end - first);
        }
        row_buffer_append(out, &rows);
        TRY(memory_admit(0, err));
    }
    return STATUS_OK;
}

Status run_merge_read(const RunMerge *merge, Server *server, const Slice *slice, RowBuffer *out,
                      Error *err)
{
    Arena scratch = {0};
    Status status = STATUS_OK;
    for (size_t run = 0; run < merge->run_count && status == STATUS_OK; run++)
        status = read_run(merge, &merge->runs[run], server, slice, &scratch, out, err);
    arena_destroy(&scratch);
    return status;
}
