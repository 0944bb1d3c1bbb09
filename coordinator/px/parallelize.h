/* parallelize.h: turns an optimized serial plan into one that can be dispatched. */
#pragma once
#include "coordinator/px/degree.h"

/* What the planner decided, for EXPLAIN. It lives in the plan's arena. */
typedef struct ParallelReport {
    Degree degree;
    DirectiveList directives;
} ParallelReport;

/* Fills in all of the plan but options.is_timed and a load's first_file_id. */
ParallelReport parallelize(Plan *plan, const HintList *hints, const ClusterWorkerList *workers,
                           const Settings *settings);
