/* catalog_functions.h: PostgreSQL's functions of the session and the catalog. Each is an SQL
 * expression that the binder writes out, so workers need neither. */
#pragma once
#include "coordinator/bind/scope.h"

/* `tree` is a call. */
bool is_catalog_call(const Binder *binder, const AstExpr *tree);
MUST_CHECK Status bind_catalog_call(Binder *binder, Scope *scope, const AstExpr *tree,
                                    const Expr **out);
/* $n within such a function: its argument, or NULL if that was left out. */
MUST_CHECK Status bind_catalog_argument(Binder *binder, const AstExpr *tree, const Expr **out);
