/* xplan.h: DBMS_XPLAN, and the plans that EXPLAIN PLAN stores for it. For a session's own thread.
 */
#pragma once
#include "coordinator/monitor/monitor.h"
#include "coordinator/sql/ast.h"

/* The session keeps the plan in place of any other with this id, which may be NULL. */
void xplan_store(SessionMonitor *session, const char *statement_id, const ExplainRequest *plan);
void xplan_forget(SessionMonitor *session);

/* Appends the lines that a call of DBMS_XPLAN.DISPLAY or DISPLAY_CURSOR gives. */
MUST_CHECK Status xplan_report(const SessionMonitor *session, Arena *arena,
                               const AstStatement *tree, NameList *out, Error *err);
