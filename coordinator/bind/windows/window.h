/* window.h: binds calls with OVER. */
#pragma once
#include "coordinator/bind/windows/steps.h"

/* Whether it has OVER, or is something that needs it. */
bool is_window_call(const AstExpr *tree);
MUST_CHECK Status bind_window_call(Binder *binder, Scope *scope, const AstExpr *tree,
                                   const Expr **out);
