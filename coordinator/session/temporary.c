/* A table's clause is an entry in the temporary schema, named by the table's id. It therefore
 * survives a rename, and goes with a rollback or with the session. */
#include "coordinator/session/temporary.h"

#include "common/object_name.h"
#include "coordinator/session/run.h"
#include "storage/transactions/transaction.h"

#include <stdlib.h>

static const char drops[] = "drop";

void temporary_note_creation(Session *session, Arena *arena, const char *table_name,
                             AstOnCommit action)
{
    if (action != AST_ON_COMMIT_DELETE && action != AST_ON_COMMIT_DROP)
        return;
    const uint32_t id = transaction_find_table(session->transaction, table_name)->id;
    transaction_put_entry(session->transaction, ENTRY_ON_COMMIT,
                          object_name(arena, TEMPORARY_SCHEMA, arena_format(arena, "%u", id)),
                          action == AST_ON_COMMIT_DROP ? drops : "delete rows");
}

static Status apply_clauses(Session *session, Arena *arena, Error *err)
{
    Transaction *transaction = session->transaction;
    NameList entries = {0};
    NameList dropped = {0};
    NameList emptied = {0};
    transaction_list_entries(transaction, ENTRY_ON_COMMIT, arena, &entries);
    FOR_EACH (entry, &entries) {
        const uint32_t id = (uint32_t)strtoul(object_own_name(*entry), NULL, 10);
        const Table *table = transaction_find_table_by_id(transaction, id);
        if (table == NULL)
            transaction_put_entry(transaction, ENTRY_ON_COMMIT, *entry, NULL);
        else if (strcmp(transaction_find_entry(transaction, ENTRY_ON_COMMIT, *entry), drops) == 0)
            LIST_APPEND(arena, &dropped, table->name);
        else if (table->row_count > 0)
            LIST_APPEND(arena, &emptied, table->name);
    }
    TRY(statement_run_on_tables(session, arena, AST_STATEMENT_DROP_TABLE, &dropped, err));
    return statement_run_on_tables(session, arena, AST_STATEMENT_TRUNCATE, &emptied, err);
}

Status temporary_before_commit(Session *session, Error *err)
{
    if (!session->has_written || !transaction_has_temporary(session->transaction))
        return STATUS_OK;
    /* The transaction may have turned read-only after it wrote. */
    session->is_read_only = false;
    Arena arena = {0};
    const Status status = apply_clauses(session, &arena, err);
    arena_destroy(&arena);
    return status;
}
