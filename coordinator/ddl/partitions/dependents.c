#include "coordinator/ddl/partitions/dependents.h"

/* Rows that move keep their ids and rows that go are deleted from every index, so only a local
 * index is left with wrong tags. Exchanged rows are in no index of their new table. */
static Status rebuild_indexes(Command *command, const char *table_name,
                              const PartitionChange *change, Error *err)
{
    const TableDefinition *definition =
        transaction_find_definition(command->session->transaction, table_name);
    FOR_EACH (index, &definition->indexes)
        if (!index->is_unusable && (index->is_local || change->fate == ROWS_EXCHANGE))
            return error_set(
                err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                "a partition operation that must rebuild index \"%s\" is not supported",
                index->name);
    return STATUS_OK;
}

Status update_dependents(Command *command, const char *table_name, const AstAlteration *tree,
                         const PartitionChange *change, Error *err)
{
    if (change->tags.count == 0)
        return STATUS_OK;
    TRY(rebuild_indexes(command, table_name, change, err));
    if (change->fate == ROWS_EXCHANGE)
        return rebuild_indexes(command, tree->other_table.text, change, err);
    return STATUS_OK;
}
