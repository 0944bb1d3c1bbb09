/* integrity.h: checks the rules that span rows, once a statement has made its changes, and again at
 * a commit that others have overtaken. */
#pragma once
#include "coordinator/session/session_state.h"

/* Of the changes to the table since the savepoint. */
MUST_CHECK Status integrity_check_statement(Session *session, Arena *arena, const char *table_name,
                                            size_t savepoint, Error *err);
/* A CommitCheck. */
MUST_CHECK Status integrity_check_commit(void *session, Error *err);
