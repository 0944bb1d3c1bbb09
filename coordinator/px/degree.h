/* degree.h: how many servers a statement gets, and on which workers. */
#pragma once
#include "coordinator/px/directives.h"
#include "coordinator/px/dispatch.h"
#include "coordinator/settings.h"

enum {
    DEGREE_MAX = 65536,
    DEGREE_MAX_PER_CORE = 64 /* a larger request is lowered to this */
};

typedef struct Degree {
    uint32_t dop;
    bool is_serial;   /* a DOP of 1 may still run on a server, where the data is cached */
    const char *note; /* why, as the plan's Note says it */
} Degree;

/* Marks the directives that it follows. */
Degree degree_choose(const Plan *plan, const ClusterWorkerList *workers, const Settings *settings,
                     DirectiveList *directives);

/* Fills plan->workers with `dop` servers in all, in proportion to the workers' cores. No worker
 * gets a second server before each has one. */
void degree_spread(Plan *plan, const ClusterWorkerList *workers, uint32_t dop);
