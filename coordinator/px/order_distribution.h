/* order_distribution.h: places the steps that depend on the order of their rows. */
#pragma once
#include "coordinator/px/fragment.h"

Fragment place_sort(Plan *plan, PlanNode *node, Fragment input, Goal goal);
Fragment place_window(Plan *plan, PlanNode *node, Fragment input, Goal goal);
Fragment place_limit(Plan *plan, PlanNode *node, Fragment input, Goal goal);
