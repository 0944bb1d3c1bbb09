/* user_functions.h: the functions of CREATE FUNCTION. The catalog keeps the statement, and each
 * call is replaced by the body, so the servers need nothing new. */
#pragma once
#include "coordinator/bind/scope.h"

/* For any call that is not of a built-in function. */
MUST_CHECK Status bind_user_call(Binder *binder, Scope *scope, const AstExpr *tree,
                                 const Expr **out);
/* A parameter in the body of binder->function. */
MUST_CHECK Status bind_function_parameter(Binder *binder, const AstExpr *tree, const Expr **out);

/* Fails if no call of the stored function could be bound. */
MUST_CHECK Status check_user_function(Arena *arena, const BindCatalog *catalog, const char *name,
                                      Error *err);
