/* conditions.h: rewrites of conditions that keep or widen the rows they accept. */
#pragma once
#include "coordinator/optimize/context.h"

/* Appends the terms of the condition's AND, with common factors taken out of each OR. */
void conditions_add(Optimizer *optimizer, ExprList *conditions, const Expr *condition);

/* The condition, with IS NULL settled wherever the node's rows hold no NULL. */
const Expr *condition_settle_null_tests(Optimizer *optimizer, const PlanNode *node,
                                        const Expr *condition);

/* What an OR of ANDs demands of `columns` alone, or NULL if nothing. It cannot fail. */
const Expr *condition_implied_for(Optimizer *optimizer, const Expr *condition,
                                  const ColumnList *columns);

bool conditions_contain(const ExprList *conditions, const Expr *condition);
