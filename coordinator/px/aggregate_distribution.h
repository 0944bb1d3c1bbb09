/* aggregate_distribution.h: brings the rows of each group together, as late as pays. */
#pragma once
#include "coordinator/px/fragment.h"

Fragment place_aggregate(Plan *plan, PlanNode *node, Fragment input, Goal goal);
