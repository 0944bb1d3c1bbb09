/* expression.h: binds scalar expressions. Typing is left to common/expressions/build.h. */
#pragma once
#include "coordinator/bind/scope.h"

/* What will be done with a truth value. The less is asked, the cheaper a subquery's joins are. */
typedef enum {
    USE_VALUE,
    USE_CONDITION, /* NULL and FALSE are alike */
    USE_FILTER     /* and rows on which it is not true may be dropped at once */
} TruthUse;

MUST_CHECK Status bind_expr(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out);
/* Appends to *out. */
MUST_CHECK Status bind_exprs(Binder *binder, Scope *scope, const AstExprList *trees, ExprList *out);
/* Appends the fields of a row, or the value of anything else. */
MUST_CHECK Status bind_row(Binder *binder, Scope *scope, const AstExpr *tree, ExprList *out);

/* `construct` names what needs a BOOLEAN. */
MUST_CHECK Status bind_truth(Binder *binder, Scope *scope, const AstExpr *tree, TruthUse use,
                             const char *construct, const Expr **out);

/* Keeps those of scope->rows on which the tree is true. If `join` is given it is their top node,
 * and takes the terms that have no subquery as its conditions. */
MUST_CHECK Status bind_filter(Binder *binder, Scope *scope, const AstExpr *tree, PlanNode *join);

/* A column of the scope itself, as its expressions see it. */
MUST_CHECK Status bind_named_column(Binder *binder, const Scope *scope, const NamedColumn *named,
                                    int32_t position, const Expr **out);

/* Field by field. In row_values/comparison.c. */
MUST_CHECK Status compare_rows(Binder *binder, Comparison comparison, const ExprList *left,
                               const ExprList *right, int32_t position, const Expr **out);

/* As build_cast, but a constant that does not convert is an error at once. */
MUST_CHECK Status cast_eagerly(Binder *binder, const Expr *value, Type type, CastContext context,
                               int32_t position, const Expr **out);

/* As a BIGINT, for scope->clause. */
MUST_CHECK Status bind_integer(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out);
/* The same for *out, which is bound already. */
MUST_CHECK Status require_integer(Binder *binder, const Scope *scope, int32_t position,
                                  const Expr **out);
/* A BIGINT or NULL that is known before the statement runs. */
MUST_CHECK Status bind_constant_integer(Binder *binder, Scope *parent, const AstExpr *tree,
                                        const char *clause, Value *out);

MUST_CHECK Status bind_type(Binder *binder, const AstType *tree, Type *out);
/* A type as an option spells it, such as 'DECIMAL(9, 2)'. */
MUST_CHECK Status bind_type_text(Binder *binder, const char *text, int32_t position, Type *out);

/* In call.c. */
MUST_CHECK Status bind_function(Binder *binder, Scope *scope, const AstExpr *tree,
                                const Expr **out);
MUST_CHECK Status bind_operator(Binder *binder, Scope *scope, const AstExpr *tree,
                                const Expr **out);
