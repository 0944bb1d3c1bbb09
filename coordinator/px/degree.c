#include "coordinator/px/degree.h"

#include "coordinator/px/plan_nodes.h"
#include "partitioning/affinity.h"
#include "partitioning/granules.h"

#include <math.h>

static const double work_per_server_ns = 500000;
/* To read, check and decode one stored value. */
static const double uncached_value_ns = 4;

typedef struct Chooser {
    const Plan *plan;
    const ClusterWorkerList *workers;
    const Settings *settings;
    uint32_t cores;
    bool is_cache_remote; /* the coordinator's process is home to no data */
} Chooser;

static double uncached_read_ns(const ScanNode *scan)
{
    const uint64_t rows = extents_row_count(&scan->extents);
    return rows <= SMALL_TABLE_ROWS ? 0 : (double)(rows * scan->columns.count) * uncached_value_ns;
}

/* How long the coordinator would take alone. */
static double serial_cost_ns(const Chooser *chooser)
{
    double cost = 0;
    const PlanNodeList nodes = plan_nodes(chooser->plan);
    FOR_EACH (node, &nodes) {
        cost += (*node)->estimated_cost_ns;
        if ((*node)->kind == PLAN_SCAN && chooser->is_cache_remote)
            cost += uncached_read_ns(&(*node)->scan);
    }
    return cost;
}

static Degree automatic_result(const Chooser *chooser, uint32_t dop, const char *reason)
{
    return (Degree){.dop = dop,
                    .is_serial = dop == 1,
                    .note = arena_format(chooser->plan->arena,
                                         "automatic DOP: Computed Degree of Parallelism is %u%s",
                                         dop, reason)};
}

static Degree automatic_degree(const Chooser *chooser, bool must_be_parallel)
{
    const Settings *settings = chooser->settings;
    const double cost = serial_cost_ns(chooser);
    if (cost < (double)settings->min_time_threshold_ns)
        return must_be_parallel
                   ? automatic_result(chooser, 2, " because of no expensive parallel operation")
                   : automatic_result(chooser, 1, " because of parallel threshold");

    const double ideal =
        fmax(ceil(cost / work_per_server_ns), fmax((double)chooser->workers->count, 2));
    uint64_t limit = settings->degree_limit != 0 ? settings->degree_limit : chooser->cores;
    limit = MIN(limit, (uint64_t)chooser->cores * DEGREE_MAX_PER_CORE);
    if (must_be_parallel)
        limit = MAX(limit, 2);
    if (ideal <= (double)limit)
        return automatic_result(chooser, (uint32_t)ideal, "");
    Degree degree = automatic_result(chooser, (uint32_t)limit, " because of degree limit");
    if (settings->degree_limit == 0 &&
        (chooser->is_cache_remote || settings->min_time_threshold_ns == 0))
        degree.is_serial = false;
    return degree;
}

static Degree requested_degree(const Chooser *chooser, uint64_t requested, const char *source)
{
    const uint32_t dop = (uint32_t)MIN(requested, (uint64_t)chooser->cores * DEGREE_MAX_PER_CORE);
    Arena *arena = chooser->plan->arena;
    const char *note =
        arena_format(arena, "Degree of Parallelism is %u because of %s", dop, source);
    if (dop < requested)
        note = arena_format(arena, "%s, lowered to %d servers per core", note, DEGREE_MAX_PER_CORE);
    return (Degree){.dop = dop, .is_serial = dop == 1, .note = note};
}

static Degree directed_degree(const Chooser *chooser, const Directive *directive)
{
    if (directive->kind == DIRECTIVE_AUTO_DEGREE)
        return automatic_degree(chooser, directive->degree > 1);
    const bool is_default = directive->kind == DIRECTIVE_DEFAULT_DEGREE;
    return requested_degree(chooser, is_default ? chooser->cores : directive->degree, "hint");
}

static bool sets_degree(const Directive *directive)
{
    return directive->kind == DIRECTIVE_DEGREE || directive->kind == DIRECTIVE_DEFAULT_DEGREE ||
           directive->kind == DIRECTIVE_AUTO_DEGREE;
}

/* The first hint about the statement, else the highest of those about tables; 0 if there is none.
 */
static Degree hinted_degree(const Chooser *chooser, const DirectiveList *directives)
{
    Degree highest = {0};
    FOR_EACH (directive, directives) {
        if (!sets_degree(directive))
            continue;
        const Degree degree = directed_degree(chooser, directive);
        if (directive->table == NULL)
            return degree;
        if (degree.dop > highest.dop)
            highest = degree;
    }
    return highest;
}

Degree degree_choose(const Plan *plan, const ClusterWorkerList *workers, const Settings *settings,
                     DirectiveList *directives)
{
    Chooser chooser = {.plan = plan,
                       .workers = workers,
                       .settings = settings,
                       .is_cache_remote = workers->count > 1 || workers->items[0].rank != 0};
    FOR_EACH (worker, workers)
        chooser.cores += worker->cpus;

    const Degree hinted = hinted_degree(&chooser, directives);
    FOR_EACH (directive, directives) {
        if (!sets_degree(directive))
            continue;
        if (directed_degree(&chooser, directive).dop == hinted.dop)
            directive->outcome = HINT_USED;
        else
            directive->reason = "another hint sets the statement's degree";
    }
    if (hinted.dop != 0)
        return hinted;
    if (settings->default_dop != 0)
        return requested_degree(&chooser, settings->default_dop, "session");
    return automatic_degree(&chooser, false);
}

void degree_spread(Plan *plan, const ClusterWorkerList *workers, uint32_t dop)
{
    const size_t used = MIN(workers->count, dop);
    uint64_t cores = 0;
    for (size_t index = 0; index < used; index++)
        cores += workers->items[index].cpus;
    /* Each has one server. The rest go by the cores that this leaves idle, while there are any. */
    const uint64_t taken = dop <= cores && used < cores ? 1 : 0;
    uint64_t servers_left = dop - used;
    uint64_t weight_left = cores - taken * used;
    for (size_t index = 0; index < used; index++) {
        const ClusterWorker *worker = &workers->items[index];
        const uint64_t weight = worker->cpus - taken;
        const uint64_t extra = (servers_left * weight + weight_left / 2) / MAX(weight_left, 1);
        LIST_APPEND(plan->arena, &plan->workers, (PlanWorker){worker->rank, (uint32_t)extra + 1});
        servers_left -= extra;
        weight_left -= weight;
    }
}
