/* temporary.h: the ON COMMIT clause of a session's temporary tables. */
#pragma once
#include "coordinator/session/session_state.h"

/* For a table that the transaction has just made. */
void temporary_note_creation(Session *session, Arena *arena, const char *table_name,
                             AstOnCommit action);
/* Empties or drops the tables that ask for it, as the transaction's last changes. */
MUST_CHECK Status temporary_before_commit(Session *session, Error *err);
