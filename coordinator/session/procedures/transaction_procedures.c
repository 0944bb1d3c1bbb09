/* transaction_procedures.c: BEGIN, COMMIT, ROLLBACK, savepoints and transaction modes. */
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/transactions.h"
#include "storage/transactions/transaction.h"

/* The weaker levels get snapshot isolation too, as the standard allows. */
static Status read_modes(const char *modes, bool *is_read_only, Error *err)
{
    static const char *const known[] = {"read only",
                                        "read write",
                                        "isolation level repeatable read",
                                        "isolation level read committed",
                                        "isolation level read uncommitted",
                                        "not deferrable",
                                        "deferrable"};
    while (modes != NULL && *modes != '\0') {
        size_t mode = 0;
        while (mode < COUNT_OF(known) && !text_starts_with(text_of(modes), text_of(known[mode])))
            mode++;
        if (mode == COUNT_OF(known))
            return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                             "the transaction mode \"%s\" is not supported", modes);
        if (mode < 2)
            *is_read_only = mode == 0;
        modes += strlen(known[mode]);
        modes += *modes == ' ';
    }
    return STATUS_OK;
}

static Status run_set_transaction(ProcedureCall *call, Error *err)
{
    TRY(transactions_refuse_if_failed(call->session, err));
    return read_modes(call->arguments[0], &call->session->is_read_only, err);
}

static Status run_set_characteristics(ProcedureCall *call, Error *err)
{
    return read_modes(call->arguments[0], &call->session->is_read_only_by_default, err);
}

static Status run_begin(ProcedureCall *call, Error *err)
{
    TRY(run_set_transaction(call, err));
    call->session->transaction_state = TRANSACTION_OPEN;
    call->session->follows_autocommitted_write = false;
    return STATUS_OK;
}

static Status run_commit(ProcedureCall *call, Error *err)
{
    call->session->follows_autocommitted_write = false;
    if (call->session->transaction_state != TRANSACTION_FAILED)
        return transactions_commit(call->session, err);
    transactions_roll_back(call->session);
    *call->tag = (CommandTag){.text = "ROLLBACK"};
    return STATUS_OK;
}

/* Clients send the END of BEGIN procedure(); END; as a statement of its own. */
static Status run_end(ProcedureCall *call, Error *err)
{
    if (!call->session->is_in_block)
        return run_commit(call, err);
    *call->tag = (CommandTag){.text = "END"};
    return STATUS_OK;
}

static Status run_rollback(ProcedureCall *call, Error *err)
{
    Session *session = call->session;
    const bool is_too_late =
        session->follows_autocommitted_write && session->transaction_state == TRANSACTION_IDLE;
    session->follows_autocommitted_write = false;
    transactions_roll_back(session);
    if (!is_too_late)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_NO_ACTIVE_TRANSACTION,
               "ROLLBACK cannot undo the last change, which has been committed");
    return error_hint(err, "Say BEGIN or SET AUTOCOMMIT OFF before changes that may be undone.");
}

static Status run_savepoint(ProcedureCall *call, Error *err)
{
    Session *session = call->session;
    if (session->transaction_state == TRANSACTION_IDLE)
        return error_set(err, SQLSTATE_NO_ACTIVE_TRANSACTION, "a savepoint needs BEGIN first");
    const char *name;
    TRY(procedure_argument(call, 0, &name, err));
    LIST_APPEND(&session->transaction_arena, &session->savepoints,
                (Savepoint){arena_format(&session->transaction_arena, "%s", name),
                            transaction_savepoint(session->transaction)});
    return STATUS_OK;
}

/* Forgets the savepoints after the named one. */
static Status return_to_savepoint(ProcedureCall *call, Error *err)
{
    SavepointList *savepoints = &call->session->savepoints;
    const char *name;
    TRY(procedure_argument(call, 0, &name, err));
    size_t count = savepoints->count;
    while (count > 0 && strcmp(savepoints->items[count - 1].name, name) != 0)
        count--;
    if (count == 0)
        return error_set(err, SQLSTATE_INVALID_SAVEPOINT, "savepoint \"%s\" does not exist", name);
    savepoints->count = count;
    return STATUS_OK;
}

static Status run_release(ProcedureCall *call, Error *err)
{
    TRY(return_to_savepoint(call, err));
    call->session->savepoints.count--;
    return STATUS_OK;
}

static Status run_rollback_to(ProcedureCall *call, Error *err)
{
    Session *session = call->session;
    TRY(return_to_savepoint(call, err));
    transaction_rollback_to(session->transaction,
                            session->savepoints.items[session->savepoints.count - 1].mark);
    session->transaction_state = TRANSACTION_OPEN;
    return STATUS_OK;
}

static Status run_set_autocommit(ProcedureCall *call, Error *err)
{
    TRY(transactions_refuse_if_failed(call->session, err));
    call->session->is_autocommit_off = strcmp(call->arguments[0], "off") == 0;
    return STATUS_OK;
}

static const Procedure rows[] = {
    {"begin", "BEGIN", run_begin, {"modes"}, .controls_transaction = true},
    {"commit", "COMMIT", run_commit, .controls_transaction = true},
    {"end", "COMMIT", run_end, .controls_transaction = true},
    {"release", "RELEASE", run_release, {"name"}, .required_count = 1},
    {"rollback", "ROLLBACK", run_rollback, .controls_transaction = true},
    {"rollback to", "ROLLBACK", run_rollback_to, {"name"}, 1, .controls_transaction = true},
    {"savepoint", "SAVEPOINT", run_savepoint, {"name"}, .required_count = 1},
    {"set autocommit", "SET", run_set_autocommit, {"value"}, 1, .controls_transaction = true},
    {"set characteristics", "SET", run_set_characteristics, {"modes"}, .required_count = 1},
    {"set transaction", "SET", run_set_transaction, {"modes"}, .controls_transaction = true},
};

const ProcedureFamily transaction_procedures = {rows, COUNT_OF(rows)};
