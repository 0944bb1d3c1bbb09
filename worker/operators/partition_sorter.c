#include "worker/operators/partition_sorter.h"

#include "worker/sort/external_sort.h"

typedef struct Loader {
    PartitionSorter *sorter;
    Server *server;
    PartitionWriter *writer;
    RowBuffer *rows; /* with their tags last; NULL until the server sorts */
    Arena scratch;
} Loader;

struct PartitionSorter {
    Operator *op;
    SortKeyList key_list;
    size_t column_count; /* without the tag, and so its position */
    SortKeys keys;
    size_t crowded_bytes;
    ExternalSort *sort;
    Loader *loaders; /* by server */
    atomic_size_t slices_taken;
};

PartitionSorter *partition_sorter_create(Operator *op, PartitionWriter **writers,
                                         const TableWriterOptions *options)
{
    PartitionSorter *sorter = ARENA_NEW(op->arena, PartitionSorter);
    sorter->op = op;
    sorter->column_count = options->column_count;
    LIST_APPEND(op->arena, &sorter->key_list, (SortKey){0});
    sorter->keys = (SortKeys){&sorter->key_list, &sorter->column_count};
    const uint64_t cap = op->plan->options.work_area_limit_bytes;
    sorter->crowded_bytes = MIN(options->extent_bytes / 2, cap != 0 ? cap : SIZE_MAX);
    const SortShape shape = {sorter->keys, sorter->column_count + 1, RUN_SORTER_ROW_BYTES};
    sorter->sort = external_sort_create(op, shape, SIZE_MAX);
    sorter->loaders = ARENA_ARRAY(op->arena, Loader, op->team_size);
    for (size_t index = 0; index < op->team_size; index++)
        sorter->loaders[index] = (Loader){.sorter = sorter, .writer = writers[index]};
    return sorter;
}

void partition_sorter_destroy(PartitionSorter *sorter)
{
    external_sort_destroy(sorter->sort);
    for (size_t index = 0; index < sorter->op->team_size; index++) {
        row_buffer_destroy(sorter->loaders[index].rows);
        arena_destroy(&sorter->loaders[index].scratch);
    }
}

static Status add_rows(void *context, const Batch *rows, const uint32_t *tags, Error *err)
{
    Loader *loader = context;
    ExternalSort *sort = loader->sorter->sort;
    arena_reset(&loader->scratch);
    Batch tagged = *rows;
    tagged.columns = ARENA_ARRAY(&loader->scratch, Vector, ++tagged.column_count);
    memcpy(tagged.columns, rows->columns, rows->column_count * sizeof(Vector));
    tagged.columns[rows->column_count] = vector_of_exact(tags, sizeof *tags, INT32_MIN, INT32_MAX);
    return external_sort_add(sort, loader->server, &loader->rows, &tagged, err);
}

static Status start_sorting(Loader *loader, Server *server, Error *err)
{
    loader->server = server;
    loader->rows = row_buffer_create(loader->sorter->column_count + 1);
    return partition_writer_drain(loader->writer, add_rows, loader, err);
}

Status partition_sorter_append(PartitionSorter *sorter, Server *server, const Batch *rows,
                               const uint32_t *tags, Error *err)
{
    Loader *loader = &sorter->loaders[server->index];
    if (loader->rows == NULL && partition_writer_is_crowded(loader->writer, sorter->crowded_bytes))
        TRY(start_sorting(loader, server, err));
    return loader->rows != NULL ? add_rows(loader, rows, tags, err)
                                : partition_writer_append(loader->writer, rows, tags, err);
}

static Status write_slice(Loader *loader, const RunMerge *merge, const Slice *slice, Error *err)
{
    const PartitionSorter *sorter = loader->sorter;
    Arena *arena = &loader->scratch;
    arena_reset(arena);
    row_buffer_clear(loader->rows);
    TRY(run_merge_read(merge, loader->server, slice, loader->rows, err));
    Batch view = row_buffer_view(loader->rows, arena);
    if (view.row_count == 0)
        return STATUS_OK;
    RunSorter scratch = {0};
    const uint32_t *order = sort_view(arena, &scratch, sorter->keys, &view, 0, view.row_count);
    run_sorter_destroy(&scratch);
    const uint32_t *tags =
        vector_integers(arena, &view.columns[--view.column_count], view.row_count, sizeof *tags);
    for (size_t first = 0, end = 0; first < view.row_count; first = end) {
        while (end < view.row_count && tags[order[end]] == tags[order[first]])
            end++;
        const Batch rows = batch_select(arena, &view, order + first, end - first);
        TRY(partition_writer_write(loader->writer, tags[order[first]], &rows, err));
    }
    return STATUS_OK;
}

/* A partition that outweighs a slice is still written by one server, so it has one short extent. */
static Status write_partitions(Loader *loader, const MergePlan *plan, Slice partitions, Error *err)
{
    const SliceList slices = run_merge_divide(plan->merge, &loader->server->arena, partitions,
                                              plan->slice_weight, NO_WHOLE_KEYS);
    FOR_EACH (slice, &slices)
        TRY(write_slice(loader, plan->merge, slice, err));
    return STATUS_OK;
}

Status partition_sorter_finish(PartitionSorter *sorter, Server *server, Error *err)
{
    Loader *loader = &sorter->loaders[server->index];
    if (loader->rows != NULL)
        TRY(external_sort_spill(sorter->sort, server, &loader->rows, err));
    TRY(operator_barrier(sorter->op, server, err));
    if (!external_sort_has_spilled(sorter->sort))
        return STATUS_OK;
    if (loader->rows == NULL)
        TRY(start_sorting(loader, server, err));
    TRY(external_sort_spill(sorter->sort, server, &loader->rows, err));
    const MergePlan *plan = NULL;
    TRY(external_sort_plan(sorter->sort, server, 1, &plan, err));
    size_t next;
    while ((next = atomic_fetch_add(&sorter->slices_taken, 1)) < plan->slices.count)
        TRY(write_partitions(loader, plan, plan->slices.items[next], err));
    return STATUS_OK;
}
