/* row_id.h: the columns of a scan that its table does not list. They are added on demand. */
#pragma once
#include "coordinator/bind/scope.h"

/* To be told of each table that FROM names, and of each subtree that is replaced by a copy. */
void row_ids_note_scan(Binder *binder, const AstTable *tree, PlanNode *scan);
void row_ids_forget_scans(Binder *binder, const PlanNode *subtree);

/* For a name that no column has: looks for a table whose ROWID it means, as scope_find_column. */
const Scope *scope_find_row_id(Binder *binder, const Scope *scope, const AstExpr *reference,
                               Lookup *out);
