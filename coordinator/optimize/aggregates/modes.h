/* modes.h: mode() by two levels of grouping. The binder's mode lists a group's values, and one
 * server counts each list. Where groups are few, it is faster and smaller for all servers to group
 * by the value too, and then to take the value with the greatest count. */
#pragma once
#include "coordinator/optimize/context.h"

bool aggregate_is_mode(const Aggregate *aggregate);

/* Marks as DISTINCT the node's modes that gain by it, and adds their arguments to the others. */
void choose_counted_modes(Optimizer *optimizer, PlanNode *node, ExprList *distinct_arguments);

/* Makes `lower` count each value, and changes the mode to rank those counts. Returns what gives
 * its old column: a list of just the winner. */
Assignment rank_by_count(Optimizer *optimizer, PlanNode *lower, Aggregate *mode);
