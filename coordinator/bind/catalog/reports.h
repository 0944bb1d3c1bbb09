/* reports.h: the functions of DBMS_XPLAN and DBMS_SQL_MONITOR, whose lines are made while the
 * statement is bound. */
#pragma once
#include "coordinator/bind/scope.h"

/* These may stand in FROM, and give a row for each line. */
bool is_report_function(const char *name);
/* `arguments` is NULL where the name has no parentheses after it. */
MUST_CHECK Status bind_report(Binder *binder, Scope *parent, AstName name,
                              const AstExprList *arguments, ViewRows *out);

/* These may also stand in an expression, and give one text. */
bool is_monitor_function(const char *name);
MUST_CHECK Status bind_report_text(Binder *binder, Scope *parent, const AstExpr *tree,
                                   const Expr **out);
/* Whether such a text is the statement's whole result. */
bool selects_only_report(const AstStatement *tree);
