/* arrays.h: the syntax of arrays, and the aggregates that gather rows into one value. */
#pragma once
#include "coordinator/bind/scope.h"

MUST_CHECK Status bind_array(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out);
MUST_CHECK Status bind_any_element(Binder *binder, Scope *scope, const AstExpr *tree,
                                   const Expr **out);
/* `||` of two operands, of which at least one is an array. */
MUST_CHECK Status concatenate_arrays(Binder *binder, ExprList *operands, int32_t position,
                                     const Expr **out);
/* Appends the elements of a constant array, as constants. */
MUST_CHECK Status array_constants(Binder *binder, const Expr *array, int32_t position,
                                  ExprList *out);

/* In aggregates/lists.c. */

/* ARRAY(query). */
MUST_CHECK Status bind_array_subquery(Binder *binder, Scope *scope, const AstExpr *tree,
                                      const Expr **out);
/* An array's text does not sort as its elements do. */
MUST_CHECK Status require_order(Binder *binder, const Expr *value, int32_t position);
