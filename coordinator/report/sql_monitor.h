/* sql_monitor.h: the package DBMS_SQL_MONITOR. */
#pragma once
#include "coordinator/session/session.h"

/* Appends the lines that a call of REPORT_SQL_MONITOR gives. */
MUST_CHECK Status sql_monitor_report(const Session *session, Arena *arena, const AstStatement *tree,
                                     NameList *out, Error *err);
