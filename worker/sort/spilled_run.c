#include "worker/sort/spilled_run.h"

enum {
    /* A merge reads one block of each run twice per slice, so blocks are a small part of a slice.
     */
    BLOCKS_PER_SLICE = 512,
    MOST_BLOCK_WEIGHT = 256 << 10,
    /* But a block outweighs what stays in memory for it, and a buffer makes a few at least. */
    BLOCK_TO_FENCE_RATIO = 256,
    LEAST_BLOCKS = 4,
    /* A row buffer's columns grow by doubling. */
    CAPACITY_FACTOR = 2
};

static size_t mean_key_bytes(SortKeys keys, const Batch *view)
{
    enum { SAMPLE_ROWS = 64 };
    size_t text_bytes = 0;
    for (size_t key = 0; key < keys.list->count; key++) {
        const Vector *column = &view->columns[keys.positions[key]];
        for (size_t turn = 0; column->form == FORM_VIEWS && turn < SAMPLE_ROWS; turn++)
            text_bytes +=
                ((const Text *)column->values)[turn * view->row_count / SAMPLE_ROWS].length;
    }
    return keys.list->count * sizeof(int64_t) + text_bytes / SAMPLE_ROWS;
}

static size_t choose_block_rows(const RunOutput *output, const RowBuffer *buffer, const Batch *view)
{
    const size_t row_weight = CAPACITY_FACTOR * row_buffer_bytes(buffer) / view->row_count +
                              output->shape->row_scratch_bytes;
    const size_t fence_bytes = sizeof(RunBlock) + mean_key_bytes(output->shape->keys, view);
    const size_t aimed = MIN(output->merge_weight / BLOCKS_PER_SLICE, (size_t)MOST_BLOCK_WEIGHT);
    const size_t least =
        MIN(BLOCK_TO_FENCE_RATIO * fence_bytes, output->merge_weight / LEAST_BLOCKS);
    return MIN(MAX(aimed, least) / row_weight + 1, (size_t)BATCH_MAX_ROWS);
}

static size_t weigh_block(const SortShape *shape, const Batch *rows, SpillBlock written)
{
    size_t row_bytes = 0;
    for (size_t column = 0; column < rows->column_count; column++)
        row_bytes += rows->columns[column].form == FORM_VIEWS ? sizeof(Text) : 0;
    return CAPACITY_FACTOR * (written.length + rows->row_count * row_bytes) +
           rows->row_count * shape->row_scratch_bytes;
}

static void add_block(SpilledRun *run, SortKeys keys, RunBlock block, const Batch *view,
                      const uint32_t *fence_row, Arena *scratch)
{
    const Batch all_keys = batch_project(scratch, view, keys.positions, keys.list->count);
    const Batch fence = batch_select(scratch, &all_keys, fence_row, 1);
    if (run->fences == NULL)
        run->fences = row_buffer_create(keys.list->count);
    row_buffer_append(run->fences, &fence);
    buffer_append(&run->blocks, &block, sizeof block);
    run->heaviest_block = MAX(run->heaviest_block, block.weight);
}

typedef struct SortedRows {
    Batch view;
    const uint32_t *order;
    size_t count, block_rows;
} SortedRows;

static Status write_blocks(SpilledRun *run, const RunOutput *output, const SortedRows *sorted,
                           Arena *scratch, Error *err)
{
    for (size_t first = 0; first < sorted->count; first += sorted->block_rows) {
        arena_reset(scratch);
        const Batch rows = batch_select(scratch, &sorted->view, sorted->order + first,
                                        MIN(sorted->count - first, sorted->block_rows));
        RunBlock block;
        TRY(spill_write_batch(output->file, output->server, &rows, &block.rows, err));
        block.weight = weigh_block(output->shape, &rows, block.rows);
        add_block(run, output->shape->keys, block, &sorted->view, sorted->order + first, scratch);
    }
    return STATUS_OK;
}

Status spilled_run_append(SpilledRun *run, const RunOutput *output, const RowBuffer *buffer,
                          size_t most_rows, Error *err)
{
    const SortKeys keys = output->shape->keys;
    if (row_buffer_row_count(buffer) == 0)
        return STATUS_OK;
    Arena arena = {0};
    Arena scratch = {0};
    RunSorter sorter = {0};
    SortedRows sorted = {.view = row_buffer_view(buffer, &arena)};
    sorted.count = MIN(sorted.view.row_count, most_rows);
    sorted.block_rows = choose_block_rows(output, buffer, &sorted.view);
    sorted.order = sort_view(&arena, &sorter, keys, &sorted.view, 0, sorted.count);
    run_sorter_destroy(&sorter);
    const Status status = write_blocks(run, output, &sorted, &scratch, err);
    /* Without it, every later slice would have to read the last block. */
    add_block(run, keys, (RunBlock){0}, &sorted.view, sorted.order + sorted.count - 1, &scratch);
    arena_destroy(&scratch);
    arena_destroy(&arena);
    return status;
}

size_t spilled_run_memory(const SpilledRun *run)
{
    return run->blocks.capacity + (run->fences != NULL ? row_buffer_memory(run->fences) : 0);
}

void spilled_run_destroy(SpilledRun *run)
{
    buffer_destroy(&run->blocks);
    row_buffer_destroy(run->fences);
    *run = (SpilledRun){0};
}
