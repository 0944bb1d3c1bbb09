#include "coordinator/ddl/integrity.h"

#include "coordinator/ddl/constraints/references.h"
#include "coordinator/ddl/indexes/uniqueness.h"

Status integrity_check_statement(Session *session, Arena *arena, const char *table_name,
                                 size_t savepoint, Error *err)
{
    /* The outline costs less, and rules out a table without unique keys. */
    if (!uniqueness_needs_check(transaction_outline_table(session->transaction, arena, table_name)))
        return STATUS_OK;
    const Table *table = transaction_find_table(session->transaction, table_name);
    if (!uniqueness_needs_check(table))
        return STATUS_OK;
    const RowChangesList all = transaction_row_changes(session->transaction, arena, savepoint);
    FOR_EACH (changes, &all)
        if (changes->table_id == table->id)
            TRY(uniqueness_check(session, arena, table, &changes->added, err));
    return STATUS_OK;
}

static Status check_overtaken(Session *session, Arena *arena, Error *err)
{
    Transaction *transaction = session->transaction;
    const RowChangesList all = transaction_row_changes(transaction, arena, 0);
    FOR_EACH (changes, &all) {
        const Table *table = transaction_was_overtaken_on(transaction, changes->table_id)
                                 ? transaction_find_table_by_id(transaction, changes->table_id)
                                 : NULL;
        if (table != NULL && uniqueness_needs_check(table))
            TRY(uniqueness_check(session, arena, table, &changes->added, err));
        TRY(references_check_commit(session, arena, changes, err));
    }
    return STATUS_OK;
}

Status integrity_check_commit(void *session, Error *err)
{
    if (!transaction_changes_keys(((Session *)session)->transaction))
        return STATUS_OK;
    Arena arena = {0};
    const Status status = check_overtaken(session, &arena, err);
    arena_destroy(&arena);
    return status;
}
