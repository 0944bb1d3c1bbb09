/* series.h: the functions that give rows, such as generate_series and unnest. */
#pragma once
#include "coordinator/bind/scope.h"

bool is_series_call(const AstExpr *tree);
/* Whether it holds such a call, outside subqueries. */
bool has_series(const AstExpr *tree);
/* Whether it can be computed on repeated rows, which subqueries and windows do not see. */
bool may_follow_series(const AstExpr *tree);

/* In FROM, where it may be DuckDB's range too. */
MUST_CHECK Status bind_series(Binder *binder, Scope *parent, const AstTable *tree, Relation *out);

/* The series of one select list advance together: each row is repeated as often as its longest has
 * values, and the shorter ones end in NULLs. Zeroed, it holds none. */
typedef struct Lockstep {
    PlanNode *indexes;
    AssignmentList lengths; /* per row, of each series */
    AssignmentList arrays;  /* per row, those that are unnested */
    AssignmentList draws;   /* the random values of each repeated row */
} Lockstep;

MUST_CHECK Status bind_series_item(Binder *binder, Scope *scope, const AstExpr *call,
                                   const Expr **out);
/* Repeats the rows, once nothing more will be bound on them. */
PlanNode *repeat_rows(Binder *binder, const Lockstep *lockstep, PlanNode *rows);
