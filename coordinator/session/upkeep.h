/* upkeep.h: tidies the tables that a session changes, without being asked. */
#pragma once
#include "coordinator/session/session_state.h"

/* Remembers the table until the transaction ends. */
void upkeep_note_change(Session *session, const char *table_name);
/* After a statement has changed the table: writes the transaction's own loose rows to a file, if
 * they are many. */
MUST_CHECK Status upkeep_after_change(Session *session, Arena *arena, const char *table_name,
                                      Error *err);
/* While the session has no transaction. The commit stands, whatever becomes of this. */
void upkeep_after_commit(Session *session);
