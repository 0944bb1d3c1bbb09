/* draws.h: random values. Each is a column of its own, computed by a projection that the optimizer
 * neither copies, moves nor merges (plan_node_is_volatile). So however often rewrites repeat the
 * expression around it, a row has one value. */
#pragma once
#include "coordinator/bind/scope.h"

/* If the call is a draw, replaces it by its column. */
void name_draw(Binder *binder, Scope *scope, const AstExpr *tree, const Expr **call);
