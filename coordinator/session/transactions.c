/* A session's transaction is TRANSACTION_IDLE until BEGIN, but even then has a snapshot while a
 * statement or a batch runs. The snapshot is taken by the first statement that may need it. */
#include "coordinator/session/transactions.h"

#include "common/clock.h"
#include "common/hash.h"
#include "coordinator/ddl/integrity.h"
#include "coordinator/session/procedures/procedure.h"
#include "coordinator/session/session_settings.h"
#include "coordinator/session/temporary.h"
#include "coordinator/session/upkeep.h"
#include "storage/transactions/transaction.h"

enum { MOST_ATTEMPTS = 12, FIRST_PAUSE_NS = 100 * 1000 };

static void forget_transaction(Session *session)
{
    session->transaction = NULL;
    session->transaction_state = TRANSACTION_IDLE;
    session->transaction_start = 0;
    session->has_written = false;
    session->is_read_only = session->is_read_only_by_default;
    session->savepoints = (SavepointList){0};
    session->changed_tables = (NameList){0};
    arena_reset(&session->transaction_arena);
    session_forget_local_settings(session);
}

void transactions_roll_back(Session *session)
{
    if (session->transaction != NULL)
        transaction_rollback(session->transaction);
    forget_transaction(session);
}

static Status check_overtaken(void *context, Error *err)
{
    Session *session = context;
    const Status status = integrity_check_commit(session, err);
    session->has_lost_race =
        status != STATUS_OK && (err->sqlstate == SQLSTATE_UNIQUE_VIOLATION ||
                                err->sqlstate == SQLSTATE_FOREIGN_KEY_VIOLATION);
    return status;
}

static Status commit(Session *session, Error *err)
{
    if (temporary_before_commit(session, err) != STATUS_OK) {
        transactions_roll_back(session);
        return STATUS_FAILED;
    }
    if (session->transaction != NULL)
        transaction_on_overtaken(session->transaction, check_overtaken, session);
    const Status status =
        session->transaction != NULL ? transaction_commit(session->transaction, err) : STATUS_OK;
    if (status == STATUS_OK)
        upkeep_after_commit(session);
    forget_transaction(session);
    return status;
}

static void take_snapshot(Session *session)
{
    if (session->transaction == NULL)
        session->transaction =
            transaction_begin_with(session->instance->database, &session->temporary);
}

static Status refuse_if_failed(const Session *session, Error *err)
{
    if (session->transaction_state != TRANSACTION_FAILED)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_IN_FAILED_TRANSACTION, "the transaction has failed");
    return error_hint(err, "End it with ROLLBACK, or go back with ROLLBACK TO SAVEPOINT.");
}

Status transactions_enter(Session *session, bool is_control, Error *err)
{
    session->has_lost_race = false;
    if (session->transaction_start == 0)
        session->transaction_start = clock_wall_us();
    if (is_control)
        return STATUS_OK;
    TRY(refuse_if_failed(session, err));
    if (session->is_autocommit_off)
        session->transaction_state = TRANSACTION_OPEN;
    take_snapshot(session);
    return STATUS_OK;
}

Status transactions_allow_write(Session *session, Error *err)
{
    TRY(database_check_writable(session->instance->database, err));
    if (session->is_read_only)
        return error_set(err, SQLSTATE_READ_ONLY_TRANSACTION, "the transaction is read-only");
    session->has_written = true;
    return STATUS_OK;
}

Status transactions_step_outside(Session *session, const char *statement, Error *err)
{
    if (session->has_written ||
        (session->transaction_state != TRANSACTION_IDLE && !session->is_autocommit_off)) {
        error_fill(err, 0, SQLSTATE_ACTIVE_TRANSACTION, "%s cannot run inside a transaction",
                   statement);
        return error_hint(err, "It commits as it goes. Say COMMIT first.");
    }
    TRY(transactions_allow_write(session, err));
    transactions_roll_back(session);
    return STATUS_OK;
}

bool transactions_are_unstarted(const Session *session)
{
    return session->transaction_state == TRANSACTION_IDLE && !session->is_autocommit_off &&
           !session->has_written;
}

bool transactions_await_retry(const Session *session, const Error *failure, unsigned attempt_count)
{
    const bool is_conflict =
        failure->sqlstate == SQLSTATE_SERIALIZATION_FAILURE || session->has_lost_race;
    if (!is_conflict || attempt_count >= MOST_ATTEMPTS)
        return false;
    const uint64_t pause_ns = hash_integer(clock_now_ns()) % (FIRST_PAUSE_NS << attempt_count);
    nanosleep(&(struct timespec){.tv_nsec = (long)pause_ns}, NULL);
    return true;
}

Status session_end_batch(Session *session, Error *err)
{
    if (session->transaction_state != TRANSACTION_IDLE)
        return STATUS_OK;
    const bool has_written = session->has_written;
    TRY(commit(session, err));
    session->follows_autocommitted_write |= has_written;
    return STATUS_OK;
}

void session_fail(Session *session)
{
    if (session->transaction_state == TRANSACTION_IDLE)
        transactions_roll_back(session);
    else
        session->transaction_state = TRANSACTION_FAILED;
}

TransactionState session_transaction_state(const Session *session)
{
    return session->transaction_state;
}

bool session_has_uncommitted_writes(const Session *session)
{
    return session->has_written;
}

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
    TRY(refuse_if_failed(call->session, err));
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
        return commit(call->session, err);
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
    TRY(refuse_if_failed(call->session, err));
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
