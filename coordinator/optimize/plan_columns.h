/* plan_columns.h: where a subtree's rows come from, and how many and how large a column's values
 * are. */
#pragma once
#include "proto/plan.h"

/* Whether the subtree reads the last round of a recursion that lies above it. */
bool reads_working_rows(const PlanNode *node);

/* After optimize: about how many values the column has in the node's rows. At least 1. */
double estimate_distinct_count(const Plan *plan, const PlanNode *node, ColumnId column);

/* After optimize: about how many bytes a row of the column takes in a batch. */
double estimate_column_bytes(const Plan *plan, ColumnId column);
