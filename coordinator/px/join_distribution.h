/* join_distribution.h: brings the rows of a join that may match to the same worker. */
#pragma once
#include "coordinator/px/directives.h"
#include "coordinator/px/fragment.h"
#include "coordinator/settings.h"

/* Puts `join` over `inputs`, with table queues between as a hint, else `forced`, else the cost
 * decides. A method that would give wrong rows is never taken. */
Fragment distribute_join(Plan *plan, PlanNode *join, const Fragment inputs[2],
                         DirectiveList *directives, JoinDistribution forced);
