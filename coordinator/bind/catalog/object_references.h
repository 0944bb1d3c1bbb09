/* object_references.h: casts to regclass, regtype, regnamespace and regproc, and to_regclass and
 * its like. pxq has no such types. A reference is the object's OID where it is compared, cast to a
 * number or given to a function of the catalog, and its name elsewhere. */
#pragma once
#include "coordinator/bind/scope.h"

bool is_object_reference(const AstExpr *tree);
MUST_CHECK Status bind_object_reference(Binder *binder, Scope *scope, const AstExpr *tree,
                                        bool wants_oid, const Expr **out);
/* As bind_expr, but a reference gives its OID. */
MUST_CHECK Status bind_operand(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **out);
/* Appends to *out. */
MUST_CHECK Status bind_operands(Binder *binder, Scope *scope, const AstExprList *trees,
                                ExprList *out);
