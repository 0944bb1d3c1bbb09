/* client_commands.h: the SQL statements that work on a connection's portals and prepared
 * statements: DECLARE, FETCH, MOVE, CLOSE, DEALLOCATE and DISCARD. */
#pragma once
#include "coordinator/pgwire/frontend.h"

bool client_command_matches(const AstStatement *tree);

/* As session_describe does for parameters. */
MUST_CHECK Status client_command_infer(Frontend *client, const AstStatement *tree,
                                       Arguments *arguments, Error *err);
/* If the statement is a FETCH, replaces *columns with those that its cursor has now. */
MUST_CHECK Status client_command_columns(Frontend *client, const AstStatement *tree,
                                         ResultColumns *columns, Error *err);
MUST_CHECK Status client_command_run(Frontend *client, const Job *job, CommandTag *tag, Error *err);
