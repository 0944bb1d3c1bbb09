/* constant_row.h: a plan whose result is one row that planning has already worked out. Clients send
 * these all the time, to test a connection or to read a setting, and handing one to an executor's
 * thread would cost more than all the rest of the statement. */
#pragma once
#include "coordinator/px/dispatch.h"

/* Gives the row in the arena, or false if the plan has something left to do or to measure. */
bool constant_row_find(const Plan *plan, Arena *arena, Batch *out);
/* As cluster_run, for that row. */
MUST_CHECK Status constant_row_give(const RunRequest *request, const Batch *row, Arena *arena,
                                    RunStatistics *statistics, Error *err);

/* The VALUES below a node that only adds constants to them, or NULL; and that node's values. */
const ValuesNode *constant_rows_source(const PlanNode *node);
Value constant_rows_value(const PlanNode *node, size_t row, ColumnId column);
