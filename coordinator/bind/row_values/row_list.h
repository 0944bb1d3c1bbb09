/* row_list.h: `(a, b) IN ((1, 2), ...)` with many rows, which is better a join than an OR. */
#pragma once
#include "coordinator/bind/scope.h"

/* The same test written with ANY and VALUES, if that is worth it and means the same; or the tree.
 */
RETURNS_NONNULL const AstExpr *row_list_as_subquery(Binder *binder, Scope *scope,
                                                    const AstExpr *tree);
