/* expressions.h: defaults and CHECK conditions. The catalog keeps their text, and each statement
 * that needs one binds it again. */
#pragma once
#include "coordinator/bind/load.h"

/* The column's default, which it must have, as a value of its type. */
MUST_CHECK Status bind_stored_default(Binder *binder, const TableColumn *column, const Expr **out);
/* Gives the column this default, or none, if it suits. */
MUST_CHECK Status declare_default(Binder *binder, const AstStoredExpr *value, TableColumn *column);

/* Sets the condition and the columns of *check. */
MUST_CHECK Status declare_check(Binder *binder, const TableDefinition *definition,
                                const AstStoredExpr *condition, ConstraintDefinition *check);
/* Rewrites a condition on `definition` so that it names the columns as `renamed` does. */
MUST_CHECK Status respell_check(Binder *binder, const TableDefinition *definition,
                                const TableDefinition *renamed, const char **condition);

/* True for a row that breaks the constraint. `row` has one column for each of the table's. */
MUST_CHECK Status bind_violation(Binder *binder, const TableDefinition *definition,
                                 const ConstraintDefinition *check, const ColumnList *row,
                                 const Expr **out);
/* Has a load that make_load has just made of these rows refuse those that break a CHECK. */
MUST_CHECK Status add_load_checks(Binder *binder, const TableDefinition *definition,
                                  const NewRows *rows, PlanNode *load);
