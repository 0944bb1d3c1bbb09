#include "worker/operators/partitioned_load.h"

#include "worker/operators/partition_sorter.h"

struct PartitionedLoad {
    Operator *op;
    const Router *router;
    PartitionWriter **writers; /* by server */
    PartitionSorter *sorter;
};

PartitionedLoad *partitioned_load_create(Operator *op, const TableWriterOptions *options)
{
    const PartitionScheme *scheme = op->node->load.partitioning;
    if (scheme == NULL || op->node->load.index_id != 0)
        return NULL;
    PartitionedLoad *load = ARENA_NEW(op->arena, PartitionedLoad);
    load->op = op;
    load->router = router_create(op->arena, scheme);
    load->writers = ARENA_ARRAY(op->arena, PartitionWriter *, op->team_size);
    TableWriterOptions own = *options;
    for (size_t server = 0; server < op->team_size; server++, own.file_id++)
        load->writers[server] = partition_writer_create(&own);
    load->sorter = partition_sorter_create(op, load->writers, options);
    return load;
}

void partitioned_load_destroy(PartitionedLoad *load)
{
    if (load == NULL)
        return;
    partition_sorter_destroy(load->sorter);
    for (size_t server = 0; server < load->op->team_size; server++)
        partition_writer_destroy(load->writers[server]);
}

static Status refuse_row(Arena *scratch, const LoadNode *node, const Batch *keys, size_t row,
                         Error *err)
{
    Value values[MOST_PARTITION_KEYS];
    for (size_t key = 0; key < keys->column_count; key++)
        values[key] = vector_value(&keys->columns[key], row);
    uint32_t tag;
    return partition_admit(scratch, node->partitioning, node->table_name, values,
                           node->only_partition, &tag, err);
}

Status partitioned_load_route(const Router *router, const LoadNode *node, Arena *scratch,
                              const Batch *rows, uint32_t *tags, Error *err)
{
    const PartitionScheme *scheme = node->partitioning;
    size_t positions[MOST_PARTITION_KEYS];
    for (size_t key = 0; key < scheme->keys.count; key++)
        positions[key] = scheme->keys.items[key].ordinal;
    const Batch keys = batch_project(scratch, rows, positions, scheme->keys.count);
    router_route(router, scratch, keys.columns, rows->row_count, tags);
    for (size_t row = 0; row < rows->row_count; row++) {
        const uint32_t number = tags[row];
        tags[row] = partition_tag(scheme, number);
        if (number == NO_PARTITION ||
            (node->only_partition != 0 && tags[row] != node->only_partition))
            return refuse_row(scratch, node, &keys, row, err);
    }
    return STATUS_OK;
}

Status partitioned_load_append(PartitionedLoad *load, Server *server, const Batch *rows, Error *err)
{
    const LoadNode *node = &load->op->node->load;
    Arena *scratch = operator_scratch(load->op, server);
    uint32_t *tags = ARENA_ARRAY(scratch, uint32_t, rows->row_count);
    TRY(partitioned_load_route(load->router, node, scratch, rows, tags, err));
    if (node->only_validates)
        return STATUS_OK;
    return partition_sorter_append(load->sorter, server, rows, tags, err);
}

Status partitioned_load_finish(PartitionedLoad *load, Server *server, LoadReport *report,
                               Error *err)
{
    TRY(partition_writer_end_input(load->writers[server->index], &server->arena, report, err));
    TRY(partition_sorter_finish(load->sorter, server, err));
    return partition_writer_finish(load->writers, load->op->team_size, server->index,
                                   &server->arena, report, err);
}
