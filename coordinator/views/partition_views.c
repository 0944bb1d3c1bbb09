/* Oracle's views of partitioned tables and their partitions. */
#include "coordinator/views/partition_views.h"

#include "common/types/calendar.h"
#include "common/types/format.h"
#include "coordinator/views/owners.h"
#include "partitioning/affinity.h"
#include "partitioning/partitions/listing.h"
#include "storage/transaction.h"

PartitionSegmentList partition_segments(Arena *arena, const Table *table)
{
    PartitionSegmentList segments = {0};
    const PartitionScheme *scheme = table->definition->partitioning;
    if (scheme == NULL) {
        LIST_APPEND(arena, &segments, (PartitionSegment){.extents = table->extents});
        return segments;
    }
    const PartitionList partitions = partitions_list(arena, scheme, &table->extents);
    segments.items = ARENA_ZEROED(arena, PartitionSegment, partitions.count);
    FOR_EACH (partition, &partitions)
        segments.items[segments.count++].partition = *partition;
    segments.capacity = segments.count;
    const uint32_t *places = partition_places(arena, &partitions, &table->extents);
    for (size_t index = 0; index < table->extents.count; index++)
        LIST_APPEND(arena, &segments.items[places[index]].extents, table->extents.items[index]);
    return segments;
}

static const ViewColumn partition_columns[] = {
    {"table_owner", TYPE_TEXT},          {"table_name", TYPE_TEXT}, {"partition_name", TYPE_TEXT},
    {"partition_position", TYPE_BIGINT}, {"high_value", TYPE_TEXT}, {"tablespace_name", TYPE_TEXT},
    {"num_rows", TYPE_BIGINT},           {"interval", TYPE_TEXT},
};

static Status put_row_count(Session *session, RowWriter *writer, const Table *table,
                            const ExtentList *extents, Error *err)
{
    RowSet ids = {0};
    if (table->store.deleted.count > 0)
        TRY(transaction_read_ids(session->transaction, writer->arena, table, extents, &ids, err));
    const RowSet deleted = row_set_intersection(writer->arena, &ids, &table->store.deleted);
    put_exact(writer, extents_row_count(extents) - deleted.count);
    return STATUS_OK;
}

static Status put_partitions(Session *session, RowWriter *writer, const Table *table,
                             bool has_owner, Error *err)
{
    const PartitionScheme *scheme = table->definition->partitioning;
    const PartitionSegmentList segments = partition_segments(writer->arena, table);
    for (size_t place = 0; place < segments.count; place++) {
        const Partition *partition = &segments.items[place].partition;
        if (has_owner)
            put_owner(writer, session, table->name);
        put_name(writer, table->name);
        put_name(writer, partition->name);
        put_exact(writer, place + 1);
        put_text(writer, partition_values_text(writer->arena, scheme, partition));
        if (partition->tablespace != NULL)
            put_name(writer, partition->tablespace);
        else
            put_null(writer);
        TRY(put_row_count(session, writer, table, &segments.items[place].extents, err));
        put_text(writer, place < scheme->partitions.count ? "NO" : "YES");
    }
    return STATUS_OK;
}

static const ViewColumn table_columns[] = {
    {"owner", TYPE_TEXT},
    {"table_name", TYPE_TEXT},
    {"partitioning_type", TYPE_TEXT},
    {"partition_count", TYPE_BIGINT},
    {"partitioning_key_count", TYPE_BIGINT},
    {"interval", TYPE_TEXT},
};

static const char *number_text(Arena *arena, uint8_t scale, Int128 number)
{
    const Type type = {TYPE_DECIMAL, DECIMAL_MAX_DIGITS, scale, .trims_zeros = true};
    char space[FORMAT_MAX_BYTES];
    const Text text = format_value(type, (Value){.exact = number}, space);
    return arena_string(arena, text.bytes, text.length);
}

static const char *interval_text(Arena *arena, const PartitionScheme *scheme)
{
    enum { MICROSECOND_SCALE = 6 };
    const Type key = scheme->keys.items[0].type;
    const Int128 width = scheme->interval.width;
    if (width == 0)
        return NULL;
    if (scheme->interval.is_in_months)
        return arena_format(arena, "NUMTOYMINTERVAL(%s, 'MONTH')", number_text(arena, 0, width));
    if (key.id != TYPE_DATE && key.id != TYPE_TIMESTAMP)
        return number_text(arena, key.scale, width);
    const int64_t day = key.id == TYPE_DATE ? 1 : MICROSECONDS_PER_DAY;
    if (width % day == 0)
        return arena_format(arena, "NUMTODSINTERVAL(%s, 'DAY')",
                            number_text(arena, 0, width / day));
    return arena_format(arena, "NUMTODSINTERVAL(%s, 'SECOND')",
                        number_text(arena, MICROSECOND_SCALE, width));
}

static Status put_table(Session *session, RowWriter *writer, const Table *table, bool has_owner,
                        Error *err)
{
    (void)err;
    const PartitionScheme *scheme = table->definition->partitioning;
    if (has_owner)
        put_owner(writer, session, table->name);
    put_name(writer, table->name);
    put_text(writer, partition_method_name(scheme->method));
    put_exact(writer, partitions_list(writer->arena, scheme, &table->extents).count);
    put_exact(writer, scheme->keys.count);
    put_text(writer, interval_text(writer->arena, scheme));
    return STATUS_OK;
}

typedef Status TableRows(Session *session, RowWriter *writer, const Table *table, bool has_owner,
                         Error *err);

static Status scan_partitioned(Session *session, RowWriter *writer, TableRows *put_rows,
                               bool has_owner, Error *err)
{
    const TableList tables = list_owned_tables(session, writer->arena, has_owner);
    FOR_EACH (table, &tables)
        if ((*table)->definition->partitioning != NULL)
            TRY(put_rows(session, writer, *table, has_owner, err));
    return STATUS_OK;
}

static Status scan_user_partitions(Session *session, RowWriter *writer, Error *err)
{
    return scan_partitioned(session, writer, put_partitions, false, err);
}

static Status scan_all_partitions(Session *session, RowWriter *writer, Error *err)
{
    return scan_partitioned(session, writer, put_partitions, true, err);
}

static Status scan_user_tables(Session *session, RowWriter *writer, Error *err)
{
    return scan_partitioned(session, writer, put_table, false, err);
}

static Status scan_all_tables(Session *session, RowWriter *writer, Error *err)
{
    return scan_partitioned(session, writer, put_table, true, err);
}

/* A USER_ view leaves out the first column, the owner. */
static const SystemView views[] = {
    {"user_tab_partitions", partition_columns + 1, COUNT_OF(partition_columns) - 1,
     scan_user_partitions},
    {"all_tab_partitions", partition_columns, COUNT_OF(partition_columns), scan_all_partitions},
    {"dba_tab_partitions", partition_columns, COUNT_OF(partition_columns), scan_all_partitions},
    {"user_part_tables", table_columns + 1, COUNT_OF(table_columns) - 1, scan_user_tables},
    {"all_part_tables", table_columns, COUNT_OF(table_columns), scan_all_tables},
    {"dba_part_tables", table_columns, COUNT_OF(table_columns), scan_all_tables},
};

const ViewFamily partition_views = {views, COUNT_OF(views)};
