/* nullability.h: proves that values are never NULL, from constraints, statistics and filters. */
#pragma once
#include "coordinator/bind/binding.h"

/* Whether the expression may be NULL on some row of the node. True where that cannot be told. */
bool may_be_null(Binder *binder, const PlanNode *node, const Expr *expr);
