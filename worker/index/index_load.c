#include "worker/index/index_load.h"

#include "worker/index/duplicates.h"
#include "worker/operators/partition_writer.h"
#include "worker/operators/partitioned_load.h"

typedef struct EntryWriter {
    TableWriter *plain;
    PartitionWriter *tagged; /* one of the two */
    DuplicateFinder duplicates;
} EntryWriter;

struct IndexLoad {
    Operator *op;
    const Router *router; /* of a global index that has partitions */
    EntryWriter *writers; /* by server */
};

IndexLoad *index_load_create(Operator *op, const TableWriterOptions *options)
{
    const LoadNode *node = &op->node->load;
    if (node->index_id == 0)
        return NULL;
    IndexLoad *load = ARENA_NEW(op->arena, IndexLoad);
    load->op = op;
    load->router = node->partitioning != NULL ? router_create(op->arena, node->partitioning) : NULL;
    load->writers = ARENA_ZEROED(op->arena, EntryWriter, op->team_size);
    TableWriterOptions own = *options;
    own.column_count -= node->has_tags;
    for (size_t server = 0; server < op->team_size; server++, own.file_id++) {
        EntryWriter *writer = &load->writers[server];
        if (node->has_tags || load->router != NULL)
            writer->tagged = partition_writer_create(&own);
        else
            writer->plain = table_writer_create(&own);
        writer->duplicates = (DuplicateFinder){.index_name = node->table_name,
                                               .keys = node->columns.items,
                                               .key_count = own.column_count - 1};
    }
    return load;
}

void index_load_destroy(IndexLoad *load)
{
    for (size_t server = 0; load != NULL && server < load->op->team_size; server++) {
        table_writer_destroy(load->writers[server].plain);
        partition_writer_destroy(load->writers[server].tagged);
        arena_destroy(&load->writers[server].duplicates.arena);
    }
}

Status index_load_append(IndexLoad *load, Server *server, const Batch *entries, Error *err)
{
    const LoadNode *node = &load->op->node->load;
    EntryWriter *writer = &load->writers[server->index];
    Arena *scratch = operator_scratch(load->op, server);
    /* A sort gives row numbers, and the keys are read more than once. */
    Batch rows = *entries;
    for (size_t key = 0; node->is_unique && key < writer->duplicates.key_count; key++)
        rows.columns[key] = vector_flatten(scratch, &rows.columns[key], rows.row_count);
    if (node->is_unique)
        TRY(duplicates_check(&writer->duplicates, scratch, &rows, err));
    if (writer->plain != NULL)
        return table_writer_append(writer->plain, &rows, err);

    uint32_t *tags = ARENA_ARRAY(scratch, uint32_t, rows.row_count);
    if (node->has_tags) {
        const int64_t *given = vector_integers(scratch, &rows.columns[--rows.column_count],
                                               rows.row_count, sizeof(int64_t));
        for (size_t row = 0; row < rows.row_count; row++)
            tags[row] = (uint32_t)given[row];
    } else {
        TRY(partitioned_load_route(load->router, node, scratch, &rows, tags, err));
    }
    return partition_writer_append(writer->tagged, &rows, tags, err);
}

Status index_load_finish(IndexLoad *load, Server *server, LoadReport *report, Error *err)
{
    EntryWriter *writer = &load->writers[server->index];
    TRY(operator_barrier(load->op, server, err));
    for (size_t other = 0; other < load->op->team_size; other++)
        if (other != server->index)
            TRY(duplicates_check_between(&writer->duplicates, &load->writers[other].duplicates,
                                         operator_scratch(load->op, server), err));
    if (writer->plain != NULL)
        return table_writer_finish(writer->plain, &server->arena, report, err);
    TRY(partition_writer_end_input(writer->tagged, &server->arena, report, err));
    return partition_writer_finish(&writer->tagged, 1, 0, &server->arena, report, err);
}
