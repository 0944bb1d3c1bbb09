/* parallelize.h: turns an optimized serial plan into one that can be dispatched. */
#pragma once
#include "coordinator/px/degree.h"

/* What the planner decided, for EXPLAIN. It lives in the plan's arena. */
typedef struct ParallelReport {
    Degree degree;
    DirectiveList directives;
    bool is_subject_to_queue;
} ParallelReport;

/* Fills in all of the plan but options.is_timed and a load's first_file_id. */
ParallelReport parallelize(Plan *plan, const ParallelRequest *request);
