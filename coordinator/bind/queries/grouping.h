/* grouping.h: a query's aggregate step, which gains an aggregate as each call is bound. */
#pragma once
#include "coordinator/bind/scope.h"

typedef struct WrittenKey {
    const AstExpr *tree;
    ColumnId column;
} WrittenKey;

struct Grouping {
    PlanNode *node;
    Scope *input;                  /* of the rows before they are grouped */
    LIST(WrittenKey) written_keys; /* those that are more than a column or a constant */
};

bool is_aggregate_call(const AstExpr *tree);
/* Whether the tree, outside its subqueries, aggregates the rows of this scope. */
bool has_own_aggregate(Scope *scope, const AstExpr *tree);
MUST_CHECK Status bind_aggregate(Binder *binder, Scope *scope, const AstExpr *tree,
                                 const Expr **out);

/* `tree` is how the key was written, or NULL. */
ColumnId grouping_add_key(Binder *binder, Grouping *grouping, const AstExpr *tree, const Expr *key);
/* The key that is this column of the input, if there is one. */
bool grouping_find_column(Binder *binder, const Grouping *grouping, ColumnId column, ColumnId *key);
/* The key that was written like this, or NULL if there is none or the scope is not grouped. */
const Expr *grouping_find_tree(Binder *binder, Scope *scope, const AstExpr *tree);
