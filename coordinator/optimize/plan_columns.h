/* plan_columns.h: which columns a node reads and defines, and how large their values are. */
#pragma once
#include "proto/plan.h"

/* Adds to *columns, without repeats, those that the node's own work reads: its conditions, filter
 * uses, keys, assignments, arguments and sources, but not the `outputs` that it only passes on. */
void plan_node_used_columns(Arena *arena, const PlanNode *node, ColumnList *columns);

/* Appends the columns that the node defines. */
void plan_node_defined_columns(Arena *arena, const PlanNode *node, ColumnList *columns);

/* Whether the subtree reads the last round of a recursion that lies above it. */
bool reads_working_rows(const PlanNode *node);

/* After optimize: about how many values the column has in the node's rows. At least 1. */
double estimate_distinct_count(const Plan *plan, const PlanNode *node, ColumnId column);

/* After optimize: about how many bytes a row of the column takes in a batch. */
double estimate_column_bytes(const Plan *plan, ColumnId column);
