/* space_views.c: Oracle's views of tablespaces and of the segments in them. */
#include "coordinator/views/dictionary/space_views.h"

#include "coordinator/ddl/tablespaces/tablespace.h"
#include "coordinator/views/dictionary/partition_views.h"
#include "coordinator/views/owners.h"

enum { BLOCK_BYTES = 8192 }; /* Oracle's usual block, which scripts multiply by */

static void put_declared(RowWriter *writer, uint64_t number)
{
    enum { UNLIMITED = 2147483645 }; /* as Oracle shows it */
    put_exact_if(writer, number != 0, number > INT64_MAX ? UNLIMITED : number);
}

static void put_storage(RowWriter *writer, const StorageClause *storage)
{
    put_declared(writer, storage->initial_bytes);
    put_declared(writer, storage->next_bytes);
    put_declared(writer, storage->min_extents);
    put_declared(writer, storage->max_extents);
}

void put_attributes(RowWriter *writer, const SegmentAttributes *attributes)
{
    put_text(writer, attributes->says_nologging ? "NO" : "YES");
    put_storage(writer, &attributes->storage);
}

void put_tablespace(RowWriter *writer, const char *own, const SegmentAttributes *inherited)
{
    put_name(writer, tablespace_or(own, inherited->tablespace));
}

static const ViewColumn segment_columns[] = {
    {"owner", TYPE_TEXT},        {"segment_name", TYPE_TEXT},    {"partition_name", TYPE_TEXT},
    {"segment_type", TYPE_TEXT}, {"tablespace_name", TYPE_TEXT}, {"bytes", TYPE_BIGINT},
    {"blocks", TYPE_BIGINT},     {"extents", TYPE_BIGINT},
};

static void put_segments(Session *session, RowWriter *writer, const Table *table, const Table *rows,
                         bool has_owner)
{
    const bool is_index = rows->index != NULL;
    const PartitionSegmentList segments = is_index ? index_segments(writer->arena, table, rows)
                                                   : partition_segments(writer->arena, table);
    FOR_EACH (segment, &segments) {
        uint64_t bytes = 0;
        FOR_EACH (extent, &segment->extents)
            bytes += extent_disk_bytes(extent);
        if (has_owner)
            put_owner(writer, session, table->name);
        put_name(writer, is_index ? rows->index->name : table->name);
        put_name(writer, segment->partition.name);
        put_text(writer, arena_format(writer->arena, "%s%s", is_index ? "INDEX" : "TABLE",
                                      segment->partition.name != NULL ? " PARTITION" : ""));
        put_tablespace(writer, segment->partition.tablespace,
                       is_index ? &rows->index->attributes : &table->definition->attributes);
        put_exact(writer, bytes);
        put_exact(writer, (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
        put_exact(writer, segment->extents.count);
    }
}

static Status put_table_segments(Session *session, RowWriter *writer, const Table *table,
                                 bool has_owner, Error *err)
{
    (void)err;
    put_segments(session, writer, table, table, has_owner);
    FOR_EACH (index, &table->indexes)
        if (!(*index)->index->is_unusable)
            put_segments(session, writer, table, *index, has_owner);
    return STATUS_OK;
}

DEFINE_OWNED_SCANS(segments, put_table_segments)

static const ViewColumn tablespace_columns[] = {
    {"tablespace_name", TYPE_TEXT}, {"block_size", TYPE_BIGINT},  {"initial_extent", TYPE_BIGINT},
    {"next_extent", TYPE_BIGINT},   {"min_extents", TYPE_BIGINT}, {"max_extents", TYPE_BIGINT},
    {"min_extlen", TYPE_BIGINT},
};

static Status scan_tablespaces(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    const TablespaceList tablespaces = tablespaces_list(session->transaction, writer->arena);
    FOR_EACH (tablespace, &tablespaces) {
        put_name(writer, tablespace->name);
        put_exact(writer, BLOCK_BYTES);
        put_storage(writer, &tablespace->storage);
        put_declared(writer, tablespace->minimum_extent_bytes);
    }
    return STATUS_OK;
}

static const ViewColumn file_columns[] = {
    {"file_name", TYPE_TEXT}, {"file_id", TYPE_BIGINT},      {"tablespace_name", TYPE_TEXT},
    {"bytes", TYPE_BIGINT},   {"autoextensible", TYPE_TEXT},
};

static Status scan_files(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    const char *own_directory = database_directory(session->instance->database);
    const TablespaceList tablespaces = tablespaces_list(session->transaction, writer->arena);
    size_t count = 0;
    FOR_EACH (tablespace, &tablespaces) {
        FOR_EACH (directory, &tablespace->directories) {
            put_text(writer, directory->path != NULL ? directory->path : own_directory);
            put_exact(writer, ++count);
            put_name(writer, tablespace->name);
            put_declared(writer, directory->size_bytes);
            put_text(writer, directory->extends ? "YES" : "NO");
        }
    }
    return STATUS_OK;
}

static const SystemView views[] = {
    OWNED_VIEWS(segments, segment_columns,
                "The space of each table, usable index, or partition of either."),
    {"user_tablespaces", tablespace_columns, COUNT_OF(tablespace_columns), scan_tablespaces,
     "Each tablespace."},
    {"dba_tablespaces", tablespace_columns, COUNT_OF(tablespace_columns), scan_tablespaces,
     "Each tablespace."},
    {"dba_data_files", file_columns, COUNT_OF(file_columns), scan_files,
     "Each directory of a tablespace, with its size as declared."},
};

const ViewFamily space_views = {views, COUNT_OF(views)};
