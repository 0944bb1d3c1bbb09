/* A session's transaction is TRANSACTION_IDLE until BEGIN, but even then has a snapshot while a
 * statement or a batch runs. The snapshot is taken by the first statement that may need it. */
#include "coordinator/session/transactions.h"

#include "common/clock.h"
#include "common/hash.h"
#include "coordinator/ddl/integrity.h"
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

Status transactions_commit(Session *session, Error *err)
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

Status transactions_refuse_if_failed(const Session *session, Error *err)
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
    TRY(transactions_refuse_if_failed(session, err));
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
    TRY(transactions_commit(session, err));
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
