/* reports.h: the table functions of DBMS_XPLAN, whose rows are made while the statement is bound.
 */
#pragma once
#include "coordinator/bind/scope.h"

bool is_report_function(const char *name);
/* `arguments` is NULL where the name has no parentheses after it. */
MUST_CHECK Status bind_report(Binder *binder, Scope *parent, AstName name,
                              const AstExprList *arguments, ViewRows *out);
