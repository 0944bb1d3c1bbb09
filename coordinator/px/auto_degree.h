/* auto_degree.h: the DOP that a plan's estimated work deserves. */
#pragma once
#include "coordinator/px/parallel_request.h"

typedef struct AutoDegree {
    uint32_t dop;
    bool uses_server;   /* even at a DOP of 1 */
    const char *reason; /* empty, or a suffix for the Note */
} AutoDegree;

uint32_t default_degree(const ParallelRequest *request);
AutoDegree auto_degree(const Plan *plan, const ParallelRequest *request, bool must_be_parallel);
