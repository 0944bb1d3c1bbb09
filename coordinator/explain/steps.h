/* steps.h: a plan as the lines of Oracle's plan table. */
#pragma once
#include "proto/plan.h"

/* No text is NULL. */
typedef struct Step {
    size_t depth;
    const char *operation, *name;
    const char *queue, *in_out, *distribution;
    const char *partition_start, *partition_stop;
    const PlanNode *node;
    /* False for a line such as a granule iterator, whose work is counted in that of `node`. */
    bool is_operator;
    NameList predicates;
} Step;
typedef LIST(Step) StepList;

/* In the plan's arena. `statement` names the first line. Projections are left out, as Oracle has
 * none, unless the plan is timed. */
StepList plan_steps(const Plan *plan, const char *statement, bool creates_table);
