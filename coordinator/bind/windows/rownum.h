/* rownum.h: Oracle's ROWNUM, which counts the rows that have passed WHERE. A column of that name
 * goes first. */
#pragma once
#include "coordinator/bind/scope.h"

/* Binds WHERE. Its terms on ROWNUM become a limit, since a row that fails one is not counted and
 * so every later row fails it too. */
MUST_CHECK Status bind_where(Binder *binder, Scope *scope, AstExpr *where);

/* Numbers the scope's rows and names the column, if a later clause has ROWNUM. */
void add_rownum(Binder *binder, Scope *scope, const AstSelect *select,
                const AstOrderList *order_by);
