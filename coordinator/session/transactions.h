/* transactions.h: how a session's statements make up transactions. */
#pragma once
#include "coordinator/session/session_state.h"

/* Before a statement. `is_control` is for those that begin or end transactions themselves. */
MUST_CHECK Status transactions_enter(Session *session, bool is_control, Error *err);
/* Before a statement changes the database. Fails in a read-only transaction. */
MUST_CHECK Status transactions_allow_write(Session *session, Error *err);
void transactions_roll_back(Session *session);
