/* parallel_request.h: all that the parallel planner knows beside the plan. */
#pragma once
#include "coordinator/px/dispatch.h"
#include "coordinator/settings.h"
#include "coordinator/sql/hints.h"

/* In MB/s; both are 0 until CALIBRATE_IO has run. */
typedef struct IoRates {
    double total, per_process;
} IoRates;

typedef struct ParallelRequest {
    const HintList *hints;
    const Settings *settings;
    ClusterWorkerList workers;  /* that it may use; if there is none, the plan is serial */
    const uint32_t *home_ranks; /* of the nodes that cache extents */
    size_t home_count;
    uint32_t granted_dop;         /* 0 unless admission has fixed it */
    const char *downgrade_reason; /* a clause; NULL for a lack of servers or nodes */
    IoRates io;
    /* For a plan with a PLAN_LOAD: what kind of statement it is, and its table's declared degree.
     */
    Operation load_operation;
    uint32_t target_degree;
    uint32_t operation_degree; /* as a BoundStatement's */
} ParallelRequest;
