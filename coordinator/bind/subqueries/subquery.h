/* subquery.h: turns subqueries into joins on top of the scope's rows. Each function gives an
 * expression over the joined rows. */
#pragma once
#include "coordinator/bind/expressions/expression.h"

/* What is asked of an EXISTS or ANY. `use` applies to the value after any negation. */
typedef struct Test {
    TruthUse use;
    bool is_negated;
} Test;

MUST_CHECK Status bind_scalar_subquery(Binder *binder, Scope *scope, const AstExpr *tree,
                                       const Expr **out);
MUST_CHECK Status bind_exists(Binder *binder, Scope *scope, const AstExpr *tree, Test test,
                              const Expr **out);
/* In quantified.c. */
MUST_CHECK Status bind_any(Binder *binder, Scope *scope, const AstExpr *tree, Test test,
                           const Expr **out);

/* The steps that they share. */

typedef struct Subquery {
    PlanNode *node;
    ExprList values; /* its select list, over the columns of `node` and those outside */
    Rows *outer;
    bool is_correlated; /* with `outer` */
    int32_t position;
    const Branch *branch; /* outer rows that do not take it need no value; may be NULL */
} Subquery;

/* `operands` are what its values will be compared with. */
MUST_CHECK Status subquery_bind(Binder *binder, Scope *scope, const AstExpr *tree,
                                const ExprList *operands, Subquery *out);

/* The same for a query that is bound already. */
Subquery subquery_of(Binder *binder, const Scope *scope, const Relation *relation,
                     const ExprList *operands, int32_t position);
/* For one that may have at most one row: makes its values good on the outer rows. */
MUST_CHECK Status subquery_join_row(Binder *binder, Subquery *subquery);
/* The same, and gives its one value. */
MUST_CHECK Status subquery_join_scalar(Binder *binder, Subquery *subquery, const Expr **out);

/* Moves the projections at the top of its plan into its values. */
MUST_CHECK Status subquery_lift_values(Binder *binder, Subquery *subquery);

/* Whether the shape of its plan shows that it never has more than one row. */
bool subquery_has_one_row(const Subquery *subquery);
/* For such a subquery: makes its values good on the outer rows, wherever *has_row is true. */
MUST_CHECK Status subquery_join_one_row(Binder *binder, Subquery *subquery, const Expr **has_row);

/* Whether the subquery has a row that meets the condition. Where the test lets it drop outer rows,
 * the answer is a constant that holds for those that are left. */
MUST_CHECK Status subquery_join_exists(Binder *binder, const Subquery *subquery,
                                       const Expr *condition, Test test, const Expr **out);
