#include "coordinator/dml/returning.h"

#include "coordinator/session/session_state.h"

typedef struct Returning {
    const AstStatement *query;
    BindCatalog catalog;
} Returning;

static Status bind_returning(Command *command, Error *err)
{
    const Returning *returning = command->context;
    return bind_statement(command->arena, &returning->catalog, returning->query, &command->bound,
                          err);
}

static Status find_changed_rows(const Command *command, size_t savepoint, const Table **out,
                                Error *err)
{
    Transaction *transaction = command->session->transaction;
    const Table *before = command->bound.table;
    const bool is_delete = command->bound.kind == BOUND_DELETE;
    RowSet *ids = ARENA_NEW(command->arena, RowSet);
    const RowChangesList tables = transaction_row_changes(transaction, command->arena, savepoint);
    FOR_EACH (changes, &tables)
        if (changes->table_id == before->id)
            *ids = is_delete ? changes->deleted : changes->added;
    if (ids->count != command->row_count)
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "RETURNING is not supported where a change cascades to its own table");
    const Table *table = is_delete ? before : transaction_find_table_by_id(transaction, before->id);
    *out = table_restrict_to_rows(command->arena, table, ids);
    return STATUS_OK;
}

Status run_returning(const Command *command, size_t savepoint, Error *err)
{
    const AstStatement *query = command->request->tree->dml.returning;
    Returning returning = {query, command_catalog(command)};
    returning.catalog.narrowed = query->dml.target;
    TRY(find_changed_rows(command, savepoint, &returning.catalog.narrowed_rows, err));
    Command inner;
    command_begin_inner(&inner, command->session, command->arena, bind_returning, &returning);
    inner.sink = command->sink;
    Status status = command_prepare(&inner, err);
    if (status == STATUS_OK)
        status = command_query(&inner, err);
    command_end(&inner);
    return status;
}
