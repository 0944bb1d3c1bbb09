/* assignments.h: the values that SET, or the INSERT of a MERGE, gives to the target's columns.
 * Both functions make an array with a value of the column's type for each column. */
#pragma once
#include "coordinator/dml/target.h"

/* A column that is not assigned has NULL. */
MUST_CHECK Status bind_assignments(Binder *binder, Scope *scope, const Target *target,
                                   const AstAssignmentList *assignments, const Expr ***out);
/* A column that is not named has its default. */
MUST_CHECK Status bind_inserted_values(Binder *binder, Scope *scope, const Target *target,
                                       const AstMergeClause *clause, const Expr ***out);
