/* outer_marks.h: Oracle's outer joins, in which WHERE marks the optional table's columns with (+).
 */
#pragma once
#include "coordinator/bind/scope.h"

bool is_outer_mark(const AstExpr *tree);
/* `tree` may be NULL. */
bool has_outer_mark(const AstExpr *tree);

/* Binds select->from, and takes the marked terms out of select->where to join it by. */
MUST_CHECK Status bind_marked_from(Binder *binder, Scope *parent, AstSelect *select, Relation *out);

MUST_CHECK Status bind_marked_column(Binder *binder, Scope *scope, const AstExpr *tree,
                                     const Expr **out);
