#include "coordinator/px/auto_degree.h"

#include "coordinator/optimize/statistics/file_statistics.h"
#include "coordinator/px/degree.h"
#include "coordinator/px/plan_nodes.h"
#include "partitioning/affinity.h"
#include "partitioning/granules.h"
#include "storage/table.h"

#include <math.h>

static const double work_per_server_ns = 500000;
/* In MB/s, until CALIBRATE_IO has measured it. */
static const double assumed_read_rate = 1000;

uint32_t default_degree(const ParallelRequest *request)
{
    uint64_t cores = 0;
    FOR_EACH (worker, &request->workers)
        cores += worker->cpus;
    return (uint32_t)MIN(MAX(cores * request->settings->threads_per_cpu, 1), DEGREE_MAX);
}

/* Whether the coordinator's process is home to none of the data, or only to a part. */
static bool is_cache_remote(const ParallelRequest *request)
{
    return request->home_count > 1 || (request->home_count == 1 && request->home_ranks[0] != 0);
}

static double uncached_read_ns(const ScanNode *scan, IoRates io)
{
    const uint64_t rows = extents_row_count(&scan->extents);
    if (rows <= SMALL_TABLE_ROWS || scan->access != NULL)
        return 0;
    double row_bytes = 0;
    FOR_EACH (ordinal, &scan->ordinals)
        row_bytes += table_column(scan->table, *ordinal)->statistics.stored_bytes;
    return (double)rows * row_bytes * 1000 /
           (io.per_process > 0 ? io.per_process : assumed_read_rate);
}

/* How long the coordinator would take alone. */
static double serial_cost_ns(const Plan *plan, const ParallelRequest *request)
{
    double cost = 0;
    const PlanNodeList nodes = plan_nodes(plan);
    FOR_EACH (node, &nodes) {
        cost += (*node)->estimated_cost_ns;
        if ((*node)->kind == PLAN_SCAN && (*node)->scan.external != NULL)
            cost += file_reading_ns(&(*node)->scan);
        else if ((*node)->kind == PLAN_SCAN && is_cache_remote(request))
            cost += uncached_read_ns(&(*node)->scan, request->io);
    }
    return cost;
}

static uint32_t degree_limit(const ParallelRequest *request, const char **reason)
{
    const uint64_t limit = request->settings->degree_limit;
    *reason = " because of degree limit";
    if (limit == SETTING_OTHER && request->io.per_process > 0)
        return (uint32_t)fmax(round(request->io.total / request->io.per_process), 1);
    if (limit == SETTING_OTHER)
        *reason = " because of degree limit (by CPU, as I/O has not been calibrated)";
    return limit == 0 || limit == SETTING_OTHER ? default_degree(request) : (uint32_t)limit;
}

AutoDegree auto_degree(const Plan *plan, const ParallelRequest *request, bool must_be_parallel)
{
    const Settings *settings = request->settings;
    const double cost = serial_cost_ns(plan, request);
    const uint32_t least =
        settings->min_degree <= default_degree(request) ? (uint32_t)settings->min_degree : 1;
    if (cost < (double)settings->min_time_threshold_ns) {
        if (least > 1)
            return (AutoDegree){least, true, " because of minimum degree"};
        return must_be_parallel
                   ? (AutoDegree){2, true, " because of no expensive parallel operation"}
                   : (AutoDegree){1, false, " because of parallel threshold"};
    }
    const double ideal =
        fmax(ceil(cost / work_per_server_ns), (double)MAX(MAX(request->workers.count, least), 2));
    const char *reason = NULL;
    const uint32_t limit = degree_limit(request, &reason);
    if (ideal <= limit)
        return (AutoDegree){(uint32_t)ideal, true, ""};
    const uint32_t dop = must_be_parallel ? MAX(limit, 2) : limit;
    const bool prefers_server = settings->degree_limit == 0 &&
                                (is_cache_remote(request) || settings->min_time_threshold_ns == 0);
    return (AutoDegree){dop, dop > 1 || prefers_server, reason};
}
