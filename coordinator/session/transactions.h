/* transactions.h: how a session's statements make up transactions. */
#pragma once
#include "coordinator/session/session_state.h"

/* Before a statement. `is_control` is for those that begin or end transactions themselves. */
MUST_CHECK Status transactions_enter(Session *session, bool is_control, Error *err);
/* Before a statement changes the database. Fails in a read-only transaction. */
MUST_CHECK Status transactions_allow_write(Session *session, Error *err);
MUST_CHECK Status transactions_refuse_if_failed(const Session *session, Error *err);
/* Ends the transaction, on failure too. */
MUST_CHECK Status transactions_commit(Session *session, Error *err);
void transactions_roll_back(Session *session);
/* For a statement that commits transactions of its own: leaves the session without one. It fails
 * after BEGIN, and with changes that are not committed. */
MUST_CHECK Status transactions_step_outside(Session *session, const char *statement, Error *err);

/* Whether the next statement is the first to write in a transaction that nobody asked for. */
bool transactions_are_unstarted(const Session *session);
/* Whether such a statement should run again, on a new snapshot, after that many attempts have ended
 * in this failure. If so it first pauses, so that rivals do not meet again. */
bool transactions_await_retry(const Session *session, const Error *failure, unsigned attempt_count);
