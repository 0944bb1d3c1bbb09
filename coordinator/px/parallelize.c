#include "coordinator/px/parallelize.h"

#include "coordinator/px/dfo.h"
#include "coordinator/px/distribution.h"

ParallelReport parallelize(Plan *plan, const HintList *hints, const ClusterWorkerList *workers,
                           const Settings *settings)
{
    ParallelReport report = {.directives = directives_from_hints(plan, hints)};
    report.degree = degree_choose(plan, workers, settings, &report.directives);
    if (!report.degree.is_serial) {
        degree_spread(plan, workers, report.degree.dop);
        distribute_plan(plan, &report.directives, (JoinDistribution)settings->join_distribution);
    }
    dfo_finish_plan(plan);
    FOR_EACH (worker, workers)
        LIST_APPEND(plan->arena, &plan->home_ranks, worker->rank);
    plan->options = (RunOptions){.batch_rows = (uint32_t)settings->batch_rows,
                                 .extent_rows = (uint32_t)settings->extent_rows,
                                 .message_bytes = (uint32_t)settings->message_bytes,
                                 .memory_limit_bytes = settings->memory_limit_bytes};
    return report;
}
