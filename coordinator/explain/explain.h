/* explain.h: a plan in the form of Oracle's DBMS_XPLAN. */
#pragma once
#include "coordinator/explain/plan_table.h"
#include "coordinator/px/parallelize.h"

typedef struct ExplainRequest {
    const Plan *plan;
    const ParallelReport *parallel;
    const char *statement; /* such as "SELECT STATEMENT" */
    bool creates_table;
    const RunStatistics *statistics; /* NULL if the plan has not run */
    uint64_t planning_ns, execution_ns;
    NameList advice; /* laid out, with its heading */
} ExplainRequest;

/* In the plan's arena. */
PlanTable explain_table(const ExplainRequest *request);
/* The lines of the report, in the plan's arena. */
NameList explain_plan(const ExplainRequest *request);
