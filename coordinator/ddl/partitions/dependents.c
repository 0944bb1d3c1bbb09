#include "coordinator/ddl/partitions/dependents.h"

#include "coordinator/ddl/constraints/references.h"
#include "coordinator/ddl/indexes/maintenance.h"
#include "partitioning/partitions/listing.h"

static const Table *rows_tagged(Command *command, const char *table_name, const TagList *tags)
{
    const Table *table = transaction_find_table(command->session->transaction, table_name);
    return table_restrict_to_extents(command->arena, table,
                                     partition_extents(command->arena, &table->extents, tags));
}

static Status follow_exchange(Command *command, const char *table_name, const TagList *tags,
                              Error *err)
{
    const Table *rows = rows_tagged(command, table_name, tags);
    return indexes_follow_partitions(command->session, command->arena, rows, tags, true, err);
}

/* Comes once every index is right, since the checks may use them. */
static Status check_constraints(Command *command, const char *table_name, const TagList *tags,
                                Error *err)
{
    const Table *rows = rows_tagged(command, table_name, tags);
    TRY(references_check_arrivals(command->session, command->arena, rows, err));
    return references_check_children(command->session, command->arena, rows->id, err);
}

/* Rows that move keep their ids and rows that go are deleted from every index, so only a local
 * index is left with wrong tags. */
static Status follow_move(Command *command, const char *table_name, const TagList *tags, Error *err)
{
    const Table *table = transaction_find_table(command->session->transaction, table_name);
    ExtentList moved = {0};
    FOR_EACH (extent, &table->extents)
        if (extent->file_id - command->files.first < command->files.count)
            LIST_APPEND(command->arena, &moved, *extent);
    return indexes_follow_partitions(command->session, command->arena,
                                     table_restrict_to_extents(command->arena, table, moved), tags,
                                     false, err);
}

Status update_dependents(Command *command, const char *table_name, const AstAlteration *tree,
                         const PartitionChange *change, Error *err)
{
    if (change->tags.count == 0 || tree->kind == AST_ALTER_MOVE)
        return STATUS_OK;
    if (change->fate != ROWS_EXCHANGE) {
        TRY(follow_move(command, table_name, &change->tags, err));
        if (change->fate == ROWS_MOVE)
            return STATUS_OK;
        return references_check_children(command->session, command->arena, command->bound.table->id,
                                         err);
    }
    const TagList untagged = {&(uint32_t){0}, 1, 1};
    TRY(follow_exchange(command, table_name, &change->tags, err));
    TRY(follow_exchange(command, tree->other_table.text, &untagged, err));
    TRY(check_constraints(command, table_name, &change->tags, err));
    return check_constraints(command, tree->other_table.text, &untagged, err);
}
