/* parameters.h: $1, $2 and so on. With values, each is a constant. In a statement that is only
 * described each is a NULL, and one without a type takes that which its first use asks for. */
#pragma once
#include "coordinator/bind/binding.h"

/* Prepares the binder to infer the missing types of binder->arguments, in place. */
void parameters_start_inferring(Binder *binder);

MUST_CHECK Status bind_parameter(Binder *binder, const AstExpr *tree, const Expr **out);

/* These do nothing to any expression but a parameter whose type is still open. */
void infer_type(Binder *binder, const Expr *expr, Type type);
/* For expressions that are brought to one type. */
void infer_among(Binder *binder, const Expr *const *exprs, size_t count);
/* For the arguments of a function of the registry. */
void infer_in_call(Binder *binder, const char *name, const ExprList *arguments);
