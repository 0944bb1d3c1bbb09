/* Oracle's views of partitioned tables and their partitions. */
#include "coordinator/views/dictionary/partition_views.h"

#include "common/types/calendar.h"
#include "common/types/format.h"
#include "coordinator/views/dictionary/space_views.h"
#include "coordinator/views/owners.h"
#include "partitioning/affinity.h"
#include "partitioning/partitions/listing.h"
#include "storage/transactions/transaction.h"

/* `tagged` are the extents that say which interval partitions exist. */
static PartitionSegmentList divide(Arena *arena, const PartitionScheme *scheme,
                                   const ExtentList *tagged, const ExtentList *extents)
{
    PartitionSegmentList segments = {0};
    if (scheme == NULL) {
        LIST_APPEND(arena, &segments, (PartitionSegment){.extents = *extents});
        return segments;
    }
    const PartitionList partitions = partitions_list(arena, scheme, tagged);
    FOR_EACH (partition, &partitions)
        LIST_APPEND(arena, &segments, (PartitionSegment){.partition = *partition});
    const uint32_t *places = partition_places(arena, &partitions, extents);
    for (size_t index = 0; index < extents->count; index++)
        if (places[index] < segments.count)
            LIST_APPEND(arena, &segments.items[places[index]].extents, extents->items[index]);
    return segments;
}

PartitionSegmentList partition_segments(Arena *arena, const Table *table)
{
    return divide(arena, table->definition->partitioning, &table->extents, &table->extents);
}

static const PartitionScheme *index_scheme(const Table *table, const IndexDefinition *index)
{
    return index->is_local ? table->definition->partitioning : index->partitioning;
}

PartitionSegmentList index_segments(Arena *arena, const Table *table, const Table *entries)
{
    const IndexDefinition *index = entries->index;
    ExtentList extents = {0};
    /* A global index's loose entries are in no partition yet. */
    FOR_EACH (extent, &entries->extents)
        if (index->partitioning == NULL || extent->file_id != LOOSE_FILE_ID)
            LIST_APPEND(arena, &extents, *extent);
    ExtentList tagged = {0};
    LIST_EXTEND(arena, &tagged, &extents);
    if (index->is_local)
        LIST_EXTEND(arena, &tagged, &table->extents);
    const PartitionSegmentList segments =
        divide(arena, index_scheme(table, index), &tagged, &extents);
    if (index->is_local)
        FOR_EACH (segment, &segments)
            segment->partition.tablespace = NULL;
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
    for (size_t place = 0; scheme != NULL && place < segments.count; place++) {
        const Partition *partition = &segments.items[place].partition;
        if (has_owner)
            put_owner(writer, session, table->name);
        put_name(writer, table->name);
        put_name(writer, partition->name);
        put_exact(writer, place + 1);
        put_text(writer, partition_values_text(writer->arena, scheme, partition));
        put_tablespace(writer, partition->tablespace, &table->definition->attributes);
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
    if (scheme == NULL)
        return STATUS_OK;
    if (has_owner)
        put_owner(writer, session, table->name);
    put_name(writer, table->name);
    put_text(writer, partition_method_name(scheme->method));
    put_exact(writer, partitions_list(writer->arena, scheme, &table->extents).count);
    put_exact(writer, scheme->keys.count);
    put_text(writer, interval_text(writer->arena, scheme));
    return STATUS_OK;
}

static const ViewColumn index_columns[] = {
    {"index_owner", TYPE_TEXT},          {"index_name", TYPE_TEXT}, {"partition_name", TYPE_TEXT},
    {"partition_position", TYPE_BIGINT}, {"high_value", TYPE_TEXT}, {"tablespace_name", TYPE_TEXT},
    {"num_rows", TYPE_BIGINT},           {"status", TYPE_TEXT},
};

static Status put_index(Session *session, RowWriter *writer, const Table *table,
                        const Table *entries, bool has_owner, Error *err)
{
    const IndexDefinition *index = entries->index;
    const PartitionScheme *scheme = index_scheme(table, index);
    const PartitionSegmentList segments = index_segments(writer->arena, table, entries);
    for (size_t place = 0; scheme != NULL && place < segments.count; place++) {
        const Partition *partition = &segments.items[place].partition;
        if (has_owner)
            put_owner(writer, session, table->name);
        put_name(writer, index->name);
        put_name(writer, partition->name);
        put_exact(writer, place + 1);
        put_text(writer, partition_values_text(writer->arena, scheme, partition));
        put_tablespace(writer, partition->tablespace, &index->attributes);
        TRY(put_row_count(session, writer, entries, &segments.items[place].extents, err));
        put_text(writer, index->is_unusable ? "UNUSABLE" : "USABLE");
    }
    return STATUS_OK;
}

static Status put_indexes(Session *session, RowWriter *writer, const Table *table, bool has_owner,
                          Error *err)
{
    FOR_EACH (entries, &table->indexes)
        TRY(put_index(session, writer, table, *entries, has_owner, err));
    return STATUS_OK;
}

DEFINE_OWNED_SCANS(tab_partitions, put_partitions)
DEFINE_OWNED_SCANS(part_tables, put_table)
DEFINE_OWNED_SCANS(ind_partitions, put_indexes)

static const SystemView views[] = {
    OWNED_VIEWS(tab_partitions, partition_columns, "Each partition of a table."),
    OWNED_VIEWS(part_tables, table_columns, "Each partitioned table."),
    OWNED_VIEWS(ind_partitions, index_columns, "Each partition of an index."),
};

const ViewFamily partition_views = {views, COUNT_OF(views)};
