/* hazards.h: which expressions must not be moved to where more rows reach them. */
#pragma once
#include "coordinator/optimize/context.h"

/* Tells the optimizer the statistics of every column that the subtree scans. Returns the node. */
PlanNode *note_scan_statistics(Optimizer *optimizer, PlanNode *node);

/* As expr_can_fail, less the overflows that the tables' bounds rule out for every stored row. */
bool is_hazardous(Optimizer *optimizer, const Expr *expr);
