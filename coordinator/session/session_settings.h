/* session_settings.h: where each of a session's parameters gets its value. The first of these
 * holds: SET LOCAL, SET, the client's start-up message, the instance. */
#pragma once
#include "coordinator/session/session_state.h"

/* As session_set, but only until the transaction ends. */
MUST_CHECK Status session_set_local(Session *session, const char *name, const char *value,
                                    Error *err);
void session_forget_local_settings(Session *session);

void session_reset_settings(Session *session);

/* Takes up what ALTER SYSTEM has changed. */
void session_follow_system(Session *session);
/* Gives up the session's own values of the parameter for the instance's. */
void session_adopt_system_value(Session *session, const Parameter *parameter);

MUST_CHECK Status parameter_check_scope(const Parameter *parameter, ParameterScope wanted,
                                        Error *err);
