/* outline.h: what is kept of one execution's plan beside its cursor. Executions share a cursor
 * although their estimates differ, and advice needs more of a plan than its table shows. */
#pragma once
#include "coordinator/explain/explain.h"

#define NO_STEP UINT32_MAX

typedef struct StepOutline {
    PlanKind kind;
    uint32_t parent_id; /* NO_STEP at a root */
    uint32_t top_id;    /* of its DFO */
    double estimated_rows;
    /* Its rows are those of a whole result: not of a partial aggregate, a queue or a recursion. */
    bool is_estimate_comparable;
    bool has_keys;             /* of a join */
    Distribution distribution; /* of a send */
    bool is_serial_send;       /* S->P */
    const char *method;        /* as in StepStatistics, once the run has ended */
} StepOutline;

typedef struct Outline {
    StepOutline *steps; /* by node id */
    uint32_t step_count;
    uint32_t wanted_dop, granted_dop;
    const char *downgrade_reason; /* a constant; NULL if it was not downgraded */
    bool changes_rows_serially;   /* DML whose query is parallel */
    DirectiveList unused_hints;   /* with their `text` and `reason` alone */
} Outline;

/* It lives in the arena, and does not refer to the plan. */
Outline outline_of(Arena *arena, const ExplainRequest *request, Operation operation);
