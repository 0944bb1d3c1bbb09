/* join_filters.h: where a filter on a column of a node's result may be applied instead. */
#pragma once
#include "coordinator/optimize/context.h"

/* The columns of that input by which its rows may be dropped, if the node's rows are wanted only
 * for some values of `column`, never for NULL. */
ColumnList filter_columns_in_input(Optimizer *optimizer, const PlanNode *node, ColumnId column,
                                   size_t input);

/* Whether such a filter gets down to a source of rows. */
bool filter_reaches_source(Optimizer *optimizer, const PlanNode *node, ColumnId column);

/* The exact column whose value the expression has, if there is one. */
bool filterable_column(const Expr *expr, ColumnId *column);
