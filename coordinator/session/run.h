/* run.h: the path of a statement that goes through the binder, within the session's transaction. */
#pragma once
#include "coordinator/bind/binder.h"
#include "coordinator/session/session_state.h"

/* `request` has its tree. */
MUST_CHECK Status statement_run(Session *session, Arena *arena, const Request *request,
                                CommandTag *tag, Error *err);
/* As session_describe. */
MUST_CHECK Status statement_describe(Session *session, Arena *arena, const AstStatement *tree,
                                     Arguments *arguments, ResultColumns *columns, Error *err);

/* DROP TABLE CASCADE or TRUNCATE of the tables with these stored names, if there are any. */
MUST_CHECK Status statement_run_on_tables(Session *session, Arena *arena, AstStatementKind kind,
                                          const NameList *tables, Error *err);
