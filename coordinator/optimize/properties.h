/* properties.h: what is certain about a node's rows. Each answers on the safe side. */
#pragma once
#include "coordinator/optimize/context.h"

/* `expr` is over the columns that the node gives or, for a scan, reads. */
bool may_be_null_at(Optimizer *optimizer, const PlanNode *node, const Expr *expr);

/* Adds to *known the columns on which rows agree if they agree on those in it, NULL counting as a
 * value. Returns whether no two rows can agree. */
bool determine_columns(Optimizer *optimizer, const PlanNode *node, ColumnList *known);

/* Whether no left row can match two right rows. */
bool join_matches_once(Optimizer *optimizer, const PlanNode *join);
