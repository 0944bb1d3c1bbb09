/* plan_lines.h: what the plan table says of each step. */
#pragma once
#include "coordinator/explain/explain.h"

/* All but the hint report and the Note, in the plan's arena. */
PlanTable plan_lines(const ExplainRequest *request);

/* It depends on the steps, their order and their tables, and not on conditions or the DOP. */
uint32_t plan_hash(const Plan *plan);
