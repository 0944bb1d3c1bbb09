/* interval.h: date arithmetic. INTERVAL is not a type: adding one becomes calls of add_months,
 * add_days and add_microseconds. */
#pragma once
#include "coordinator/bind/scope.h"

/* Whether the operator adds an interval to a time, or subtracts one from it. */
bool is_interval_arithmetic(const AstExpr *tree);
MUST_CHECK Status bind_interval_arithmetic(Binder *binder, Scope *scope, const AstExpr *tree,
                                           const Expr **out);
MUST_CHECK Status refuse_lone_interval(Binder *binder, const AstExpr *tree);
