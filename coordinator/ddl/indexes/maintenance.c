#include "coordinator/ddl/indexes/maintenance.h"

#include "coordinator/ddl/indexes/entries.h"
#include "partitioning/partitions/listing.h"
#include "storage/catalog/definition.h"

static Status write_entries(Command *command, EditKind kind, Error *err)
{
    TableEdit edit = {.kind = kind};
    TRY(command_prepare(command, err));
    TRY(command_load(command, &edit.reports, err));
    return transaction_edit(command->session->transaction, command->arena,
                            command->bound.table_name, &edit, &command->row_count, err);
}

Status index_take_rows(Session *session, Arena *arena, const Table *rows,
                       const IndexDefinition *index, EditKind kind, Error *err)
{
    if (rows->extents.count == 0 || index->is_unusable)
        return STATUS_OK;
    Command command;
    command_begin_inner(&command, session, arena, command_bind_custom,
                        &(CustomPlan){bind_index_entries, &(EntrySource){rows, index}});
    const Status status = write_entries(&command, kind, err);
    command_end(&command);
    return status;
}

Status indexes_take_files(Session *session, Arena *arena, const char *table_name, FileRange files,
                          EditKind kind, Error *err)
{
    if (files.count == 0 ||
        transaction_find_definition(session->transaction, table_name)->indexes.count == 0)
        return STATUS_OK;
    const Table *table = transaction_find_table(session->transaction, table_name);
    ExtentList added = {0};
    FOR_EACH (extent, &table->extents)
        if (extent->file_id - files.first < files.count &&
            !extent_stores_ids(&table->store, extent))
            LIST_APPEND(arena, &added, *extent);
    const Table *rows = table_restrict_to_extents(arena, table, added);
    FOR_EACH (index, &table->definition->indexes)
        TRY(index_take_rows(session, arena, rows, index, kind, err));
    return STATUS_OK;
}

Status index_define(Session *session, Arena *arena, const char *table_name, const char *old_name,
                    const IndexDefinition *index, Error *err)
{
    TableDefinition definition =
        definition_copy(arena, transaction_find_definition(session->transaction, table_name));
    ConstraintDefinition *key =
        old_name != NULL ? definition_find_constraint(&definition, old_name) : NULL;
    if (key != NULL && constraint_is_key(key) && index != NULL)
        key->name = index->name;
    const IndexDefinitionList before = definition.indexes;
    definition.indexes = (IndexDefinitionList){0};
    bool is_new = index != NULL;
    FOR_EACH (other, &before) {
        const bool is_replaced = old_name != NULL && strcmp(other->name, old_name) == 0;
        is_new &= !is_replaced;
        if (!is_replaced || index != NULL)
            LIST_APPEND(arena, &definition.indexes, is_replaced ? *index : *other);
    }
    if (is_new)
        LIST_APPEND(arena, &definition.indexes, *index);
    return transaction_redefine_table(session->transaction, table_name, &definition, NULL, err);
}

/* Defines the index under a new id, and builds it unless it is unusable. */
static Status index_create(Session *session, Arena *arena, const char *table_name,
                           IndexDefinition index, Error *err)
{
    const Table *table = transaction_find_table(session->transaction, table_name);
    index.id = transaction_new_id(session->transaction);
    TRY(index_define(session, arena, table_name, index.name, &index, err));
    return index_take_rows(session, arena, table, &index, EDIT_EXCLUSIVE, err);
}

static Status drop_partitions(Session *session, Arena *arena, const Table *index,
                              const TagList *tags, Error *err)
{
    const TableEdit edit = {.kind = EDIT_EXCLUSIVE,
                            .index_id = index->id,
                            .removed = partition_extents(arena, &index->extents, tags)};
    uint64_t row_count;
    return transaction_edit(session->transaction, arena, index->definition->name, &edit, &row_count,
                            err);
}

Status indexes_follow_partitions(Session *session, Arena *arena, const Table *rows,
                                 const TagList *tags, bool are_rows_new, Error *err)
{
    const Table *table = transaction_find_table(session->transaction, rows->name);
    FOR_EACH (index, &table->indexes) {
        const IndexDefinition *definition = (*index)->index;
        if (definition->is_local) {
            TRY(drop_partitions(session, arena, *index, tags, err));
            TRY(index_take_rows(session, arena, rows, definition, EDIT_EXCLUSIVE, err));
        } else if (are_rows_new) {
            TRY(index_create(session, arena, table->name, *definition, err));
        }
    }
    return STATUS_OK;
}
