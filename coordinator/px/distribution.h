/* distribution.h: cuts a serial plan into DFOs. Rows move between workers only: a worker's servers
 * share each join table, aggregate, sort and limit, so one worker needs no queue but the last. */
#pragma once
#include "coordinator/px/directives.h"
#include "coordinator/settings.h"

/* Adds the table queues for plan->workers, but leaves teams and numbers to dfo.h. */
void distribute_plan(Plan *plan, DirectiveList *directives, JoinDistribution forced,
                     bool loads_serially);
