/* references.h: keeps foreign keys true as rows change.
 *
 * A statement's edit may set off actions, whose edits may set off more. They run in turn from a
 * queue, and only when it is empty is anything checked. No row is locked: a commit that others have
 * overtaken checks its changes again on top of theirs, so of two that clash the later one fails. */
#pragma once
#include "coordinator/session/command.h"

/* These two surround the staging of a command's edit, which began at the savepoint. */
MUST_CHECK Status references_before_edit(Command *command, Error *err);
MUST_CHECK Status references_after_edit(Command *command, size_t savepoint, Error *err);

/* For one table that an overtaken transaction has changed. */
MUST_CHECK Status references_check_commit(Session *session, Arena *arena, const RowChanges *changes,
                                          Error *err);

/* After DDL has put `rows` in a table by other means: checks all but their unique keys. */
MUST_CHECK Status references_check_arrivals(Session *session, Arena *arena, const Table *rows,
                                            Error *err);
/* After DDL has taken keys from a table by other means: checks all the rows that refer to it. */
MUST_CHECK Status references_check_children(Session *session, Arena *arena, uint32_t parent_id,
                                            Error *err);
