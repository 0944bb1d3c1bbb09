#include "coordinator/px/parallelize.h"

#include "coordinator/px/dfo.h"
#include "coordinator/px/distribution.h"
#include "coordinator/px/local_sorts.h"

static bool is_subject_to_queue(DirectiveList *directives, const Settings *settings)
{
    const Directive *first = NULL;
    FOR_EACH (directive, directives) {
        if (directive->kind != DIRECTIVE_QUEUE && directive->kind != DIRECTIVE_SKIP_QUEUE)
            continue;
        directive->outcome = first == NULL ? HINT_USED : HINT_UNUSED;
        directive->reason = "an earlier hint says whether the statement queues";
        first = first != NULL ? first : directive;
    }
    return first != NULL ? first->kind == DIRECTIVE_QUEUE : settings->degree_policy == POLICY_AUTO;
}

ParallelReport parallelize(Plan *plan, const ParallelRequest *request)
{
    const Settings *settings = request->settings;
    plan->options = settings_run_options(settings);
    ParallelReport report = {.directives = directives_from_hints(plan, request->hints,
                                                                 settings->ignores_parallel_hints)};
    report.degree = degree_choose(plan, request, &report.directives);
    if (!report.degree.is_serial) {
        report.is_subject_to_queue = is_subject_to_queue(&report.directives, settings);
        degree_spread(plan, &request->workers, report.degree.dop);
        distribute_plan(plan, &report.directives, (JoinDistribution)settings->join_distribution,
                        report.degree.loads_serially);
    }
    add_local_sorts(plan);
    dfo_finish_plan(plan);
    for (size_t home = 0; home < request->home_count; home++)
        LIST_APPEND(plan->arena, &plan->home_ranks, request->home_ranks[home]);
    return report;
}
