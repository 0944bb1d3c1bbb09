/* degree.h: how many servers a statement gets, and on which workers. */
#pragma once
#include "coordinator/px/directives.h"
#include "coordinator/px/parallel_request.h"

enum { DEGREE_MAX = 65536 };

typedef struct Degree {
    uint32_t dop;
    bool is_serial;      /* a DOP of 1 may still run on a server, where the data is cached */
    bool loads_serially; /* the coordinator writes what the servers find */
    uint32_t default_dop;
    uint32_t wanted_dop;          /* if it was downgraded */
    const char *downgrade_reason; /* a clause; NULL if it was not */
    NameList notes;               /* why, as the plan's Note says it */
} Degree;

/* Marks the directives that it follows, and the scans that stay serial in a parallel plan. */
Degree degree_choose(Plan *plan, const ParallelRequest *request, DirectiveList *directives);

/* Fills plan->workers with `dop` servers in all, in proportion to the workers' cores. No worker
 * gets a second server before each has one. */
void degree_spread(Plan *plan, const ClusterWorkerList *workers, uint32_t dop);
