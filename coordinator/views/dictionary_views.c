/* dictionary_views.c: Oracle's views of tables, indexes and segments. */
#include "coordinator/views/owners.h"
#include "coordinator/views/partition_views.h"
#include "coordinator/views/view.h"
#include "storage/transaction.h"

enum { BLOCK_BYTES = 8192 }; /* Oracle's usual block, which scripts multiply by */

static void put_degree(RowWriter *writer, uint32_t degree)
{
    put_text(writer, degree == TABLE_DEGREE_DEFAULT ? "DEFAULT"
                                                    : arena_format(writer->arena, "%u", degree));
}

static const ViewColumn table_columns[] = {
    {"owner", TYPE_TEXT},      {"table_name", TYPE_TEXT},         {"tablespace_name", TYPE_TEXT},
    {"degree", TYPE_TEXT},     {"instances", TYPE_TEXT},          {"partitioned", TYPE_TEXT},
    {"num_rows", TYPE_BIGINT}, {"last_analyzed", TYPE_TIMESTAMP},
};

static void put_table(RowWriter *writer, const Table *table)
{
    put_name(writer, table->name);
    put_null(writer);
    put_degree(writer, table->degree);
    put_degree(writer, table->degree == TABLE_DEGREE_DEFAULT ? TABLE_DEGREE_DEFAULT : 1);
    put_text(writer, table_partitioning(table) != NULL ? "YES" : "NO");
    put_exact(writer, table->row_count);
    if (table->analyzed_at == 0)
        put_null(writer);
    else
        put_exact(writer, table->analyzed_at);
}

static const ViewColumn segment_columns[] = {
    {"owner", TYPE_TEXT},        {"segment_name", TYPE_TEXT},    {"partition_name", TYPE_TEXT},
    {"segment_type", TYPE_TEXT}, {"tablespace_name", TYPE_TEXT}, {"bytes", TYPE_BIGINT},
    {"blocks", TYPE_BIGINT},     {"extents", TYPE_BIGINT},
};

static void put_name_or_null(RowWriter *writer, const char *name)
{
    if (name != NULL)
        put_name(writer, name);
    else
        put_null(writer);
}

static void put_segment(RowWriter *writer, const Table *table, const PartitionSegment *segment)
{
    uint64_t bytes = 0;
    FOR_EACH (extent, &segment->extents)
        bytes += extent_disk_bytes(extent);
    put_name(writer, table->name);
    put_name_or_null(writer, segment->partition.name);
    put_text(writer, segment->partition.name != NULL ? "TABLE PARTITION" : "TABLE");
    put_name_or_null(writer, segment->partition.tablespace);
    put_exact(writer, bytes);
    put_exact(writer, (bytes + BLOCK_BYTES - 1) / BLOCK_BYTES);
    put_exact(writer, segment->extents.count);
}

static Status put_each_table(Session *session, RowWriter *writer, bool has_owner,
                             void (*put_row)(RowWriter *, const Table *))
{
    const TableList tables = list_owned_tables(session, writer->arena, has_owner);
    FOR_EACH (table, &tables) {
        if (has_owner)
            put_owner(writer, session, (*table)->name);
        put_row(writer, *table);
    }
    return STATUS_OK;
}

static Status scan_user_tables(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    return put_each_table(session, writer, false, put_table);
}

static Status scan_all_tables(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    return put_each_table(session, writer, true, put_table);
}

static Status scan_segments(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    const TableList tables = list_owned_tables(session, writer->arena, true);
    FOR_EACH (table, &tables) {
        const PartitionSegmentList segments = partition_segments(writer->arena, *table);
        FOR_EACH (segment, &segments) {
            put_owner(writer, session, (*table)->name);
            put_segment(writer, *table, segment);
        }
    }
    return STATUS_OK;
}

static const ViewColumn index_columns[] = {
    {"owner", TYPE_TEXT},      {"index_name", TYPE_TEXT},         {"table_name", TYPE_TEXT},
    {"uniqueness", TYPE_TEXT}, {"tablespace_name", TYPE_TEXT},    {"status", TYPE_TEXT},
    {"degree", TYPE_TEXT},     {"instances", TYPE_TEXT},          {"partitioned", TYPE_TEXT},
    {"num_rows", TYPE_BIGINT}, {"last_analyzed", TYPE_TIMESTAMP},
};

/* No table has an index. */
static Status scan_indexes(Session *session, RowWriter *writer, Error *err)
{
    (void)session;
    (void)writer;
    (void)err;
    return STATUS_OK;
}

/* A USER_ view leaves out the first column, the owner. */
static const SystemView views[] = {
    {"user_tables", table_columns + 1, COUNT_OF(table_columns) - 1, scan_user_tables},
    {"all_tables", table_columns, COUNT_OF(table_columns), scan_all_tables},
    {"dba_tables", table_columns, COUNT_OF(table_columns), scan_all_tables},
    {"user_indexes", index_columns + 1, COUNT_OF(index_columns) - 1, scan_indexes},
    {"all_indexes", index_columns, COUNT_OF(index_columns), scan_indexes},
    {"dba_indexes", index_columns, COUNT_OF(index_columns), scan_indexes},
    {"dba_segments", segment_columns, COUNT_OF(segment_columns), scan_segments},
};

const ViewFamily dictionary_views = {views, COUNT_OF(views)};
