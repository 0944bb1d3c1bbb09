/* compactor.h: remembers which tables have changed, and compacts them on a thread of its own, which
 * starts with the first change. Thread-safe.
 *
 * Once no statement has run for a moment, it does all that is owed, and gives way to the next
 * statement. While statements keep coming, it does only what is pressing, beside them. */
#pragma once
#include "coordinator/upkeep/compaction.h"

RETURNS_NONNULL Compactor *compactor_create(Instance *instance);
void compactor_destroy(Compactor *compactor); /* abandons what is owed */

/* After a commit. */
void compactor_note_change(Compactor *compactor, const char *table_name);
/* Around each statement. */
void compactor_enter_statement(Compactor *compactor);
void compactor_leave_statement(Compactor *compactor);

/* These two work on the caller's session, which must have no transaction. */
MUST_CHECK Status compactor_compact_now(Session *session, const char *table_name,
                                        Thoroughness thoroughness, Error *err);
/* Does what is owed, as far as it can, for a job that is about to end. */
void compactor_finish(Session *session);
