/* timeouts.h: statement_timeout. One thread, started on demand, cancels statements that are due. */
#pragma once
#include "coordinator/session/session_state.h"

MUST_CHECK Status timeout_start(Session *session, Error *err);
/* Returns whether the statement was cancelled for being late, and if so withdraws the request. */
bool timeout_stop(Session *session);

void watchdog_destroy(Instance *instance);
