/* dictionary_views.c: Oracle's views of tables and indexes. */
#include "coordinator/views/dictionary/space_views.h"
#include "coordinator/views/owners.h"

static void put_degree(RowWriter *writer, uint32_t degree)
{
    put_text(writer, degree == TABLE_DEGREE_DEFAULT
                         ? "DEFAULT"
                         : arena_format(writer->arena, "%u", MAX(degree, 1U)));
}

#define SHARED_COLUMNS                                                                            \
    {"tablespace_name", TYPE_TEXT}, {"degree", TYPE_TEXT}, {"instances", TYPE_TEXT},              \
        {"partitioned", TYPE_TEXT}, {"num_rows", TYPE_BIGINT}, {"last_analyzed", TYPE_TIMESTAMP}, \
        ATTRIBUTE_COLUMNS

/* `rows` is the table, or one of its indexes. */
static void put_shared(RowWriter *writer, const Table *table, const Table *rows)
{
    const IndexDefinition *index = rows->index;
    const SegmentAttributes *attributes =
        index != NULL ? &index->attributes : &table->definition->attributes;
    const uint32_t degree = index != NULL ? index->degree : table->degree;
    const bool is_partitioned = index != NULL ? index->is_local || index->partitioning != NULL
                                              : table_partitioning(table) != NULL;
    put_tablespace(writer, NULL, attributes);
    put_degree(writer, degree);
    put_degree(writer, degree == TABLE_DEGREE_DEFAULT ? TABLE_DEGREE_DEFAULT : 1);
    put_text(writer, is_partitioned ? "YES" : "NO");
    put_exact(writer, rows->row_count);
    put_exact_if(writer, table->analyzed_at != 0, table->analyzed_at);
    put_attributes(writer, attributes);
}

static const ViewColumn table_columns[] = {
    {"owner", TYPE_TEXT}, {"table_name", TYPE_TEXT}, SHARED_COLUMNS};

static Status put_table(Session *session, RowWriter *writer, const Table *table, bool has_owner,
                        Error *err)
{
    (void)err;
    if (has_owner)
        put_owner(writer, session, table->name);
    put_name(writer, table->name);
    put_shared(writer, table, table);
    return STATUS_OK;
}

static const ViewColumn index_columns[] = {{"owner", TYPE_TEXT},
                                           {"index_name", TYPE_TEXT},
                                           {"table_owner", TYPE_TEXT},
                                           {"table_name", TYPE_TEXT},
                                           {"uniqueness", TYPE_TEXT},
                                           {"status", TYPE_TEXT},
                                           SHARED_COLUMNS};

static Status put_indexes(Session *session, RowWriter *writer, const Table *table, bool has_owner,
                          Error *err)
{
    (void)err;
    FOR_EACH (entries, &table->indexes) {
        const IndexDefinition *index = (*entries)->index;
        if (has_owner)
            put_owner(writer, session, table->name);
        put_name(writer, index->name);
        put_owner(writer, session, table->name);
        put_name(writer, table->name);
        put_text(writer, index->is_unique ? "UNIQUE" : "NONUNIQUE");
        put_text(writer, index->is_unusable ? "UNUSABLE" : "VALID");
        put_shared(writer, table, *entries);
    }
    return STATUS_OK;
}

static const ViewColumn key_columns[] = {
    {"index_owner", TYPE_TEXT}, {"index_name", TYPE_TEXT},        {"table_name", TYPE_TEXT},
    {"column_name", TYPE_TEXT}, {"column_position", TYPE_BIGINT},
};

static Status put_keys(Session *session, RowWriter *writer, const Table *table, bool has_owner,
                       Error *err)
{
    (void)err;
    FOR_EACH (index, &table->definition->indexes) {
        for (size_t key = 0; key < index->columns.count; key++) {
            if (has_owner)
                put_owner(writer, session, table->name);
            put_name(writer, index->name);
            put_name(writer, table->name);
            put_name(writer, table->columns.items[index->columns.items[key]].name);
            put_exact(writer, key + 1);
        }
    }
    return STATUS_OK;
}

DEFINE_OWNED_SCANS(tables, put_table)
DEFINE_OWNED_SCANS(indexes, put_indexes)
DEFINE_OWNED_SCANS(ind_columns, put_keys)

static const SystemView views[] = {
    OWNED_VIEWS(tables, table_columns, "Each table."),
    OWNED_VIEWS(indexes, index_columns, "Each index."),
    OWNED_VIEWS(ind_columns, key_columns, "Each column of an index."),
};

const ViewFamily dictionary_views = {views, COUNT_OF(views)};
