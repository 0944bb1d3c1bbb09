#include "coordinator/explain/plan_lines.h"

#include "common/hash.h"
#include "coordinator/explain/steps.h"
#include "coordinator/optimize/plan_columns.h"

static uint64_t hash_name(const char *name)
{
    return name != NULL ? hash_bytes(name, strlen(name)) : 0;
}

static uint64_t hash_details(const PlanNode *node)
{
    switch (node->kind) {
    case PLAN_SCAN:
        return hash_name(node->scan.table_name) ^
               hash_name(node->scan.access != NULL ? node->scan.access->name : NULL);
    case PLAN_VALUES:
        return hash_name(node->values.name);
    case PLAN_LOAD:
        return hash_combine(hash_name(node->load.table_name),
                            node->load.change != NULL ? node->load.change->verb + 1U : 0);
    case PLAN_JOIN:
        return hash_combine(hash_combine(node->join.kind, node->join.build_input),
                            node->join.keys.count > 0);
    case PLAN_AGGREGATE:
        return hash_combine(node->aggregate.keys.count > 0, node->aggregate.aggregates.count > 0);
    case PLAN_SORT:
        return node->sort.window.limit != NO_LIMIT;
    case PLAN_SEND:
        return node->send.distribution;
    default:
        return 0;
    }
}

static uint64_t hash_subtree(const PlanNode *node)
{
    if (node->kind == PLAN_PROJECT)
        return hash_subtree(node->inputs.items[0]);
    uint64_t hash = hash_combine(hash_integer(node->kind + 1U), hash_details(node));
    hash = hash_combine(hash, node->filter_uses.count);
    FOR_EACH (input, &node->inputs)
        hash = hash_combine(hash, hash_subtree(*input));
    return hash_integer(hash);
}

uint32_t plan_hash(const Plan *plan)
{
    uint64_t hash = hash_subtree(plan->root);
    FOR_EACH (shared, &plan->shared)
        hash = hash_combine(hash, hash_subtree(*shared));
    return (uint32_t)(hash >> 32);
}

/* Fills `times_ns`, by node id, for the subtree. `servers` share the work of its top. */
static double estimate_times(const PlanNode *node, double servers, double dop, double *times_ns)
{
    if (node->kind == PLAN_SEND)
        servers = node->send.placement.team == TEAM_COORDINATOR ? 1 : dop;
    if (node->kind == PLAN_MATERIALIZE)
        servers = node->materialize.team == TEAM_COORDINATOR ? 1 : dop;
    double time_ns = node->estimated_cost_ns / servers;
    FOR_EACH (input, &node->inputs)
        time_ns += estimate_times(*input, servers, dop, times_ns);
    times_ns[node->id] = time_ns;
    return time_ns;
}

static PlanLine line_of_step(const Plan *plan, const Step *step)
{
    const PlanNode *node = step->node;
    /* These two emit nothing, so their rows are those that they take. */
    const bool is_sink = node->kind == PLAN_SEND || node->kind == PLAN_MATERIALIZE;
    PlanLine line = {.depth = step->depth,
                     .operation = step->operation,
                     .name = step->name,
                     .queue = step->queue,
                     .in_out = step->in_out,
                     .distribution = step->distribution,
                     .partition_start = step->partition_start,
                     .partition_stop = step->partition_stop,
                     .predicates = step->predicates,
                     .rows = node->estimated_rows,
                     .node_id = node->id,
                     .counted_node_id = is_sink ? node->inputs.items[0]->id : node->id,
                     .is_operator = step->is_operator,
                     .reads_granules = step->is_operator && node->kind == PLAN_SCAN &&
                                       !node->is_partition_wise &&
                                       strcmp(step->in_out, "PCWP") == 0,
                     .method = ""};
    FOR_EACH (column, &node->outputs)
        line.bytes += line.rows * estimate_column_bytes(plan, *column);
    return line;
}

static void add_measurements(const RunStatistics *statistics, PlanLine *line)
{
    const StepStatistics *own = &statistics->steps.items[line->node_id];
    line->actual_rows = statistics->steps.items[line->counted_node_id].rows;
    line->actual_ns = own->time_ns;
    line->spilled_bytes = line->is_operator ? own->spilled_bytes : 0;
    if (line->is_operator && own->method != NULL)
        line->method = own->method;
}

PlanTable plan_lines(const ExplainRequest *request)
{
    const Plan *plan = request->plan;
    const double dop = MAX(request->parallel->degree.dop, 1U);
    double *times_ns = ARENA_ZEROED(plan->arena, double, plan->node_count);
    double total_ns = estimate_times(plan->root, 1, dop, times_ns);
    FOR_EACH (shared, &plan->shared)
        total_ns += estimate_times(*shared, 1, dop, times_ns);

    PlanTable table = {.hash = plan_hash(plan),
                       .is_parallel = plan->set_count > 0,
                       .is_measured = request->statistics != NULL};
    /* The statement's line, and that over its shared subplans, stand for the whole. */
    const size_t whole_count = 1 + (plan->shared.count > 0);
    const StepList steps = plan_steps(plan, request->statement, request->creates_table);
    FOR_EACH (step, &steps) {
        PlanLine line = line_of_step(plan, step);
        line.time_ns = table.lines.count < whole_count ? total_ns : times_ns[line.node_id];
        if (request->statistics != NULL)
            add_measurements(request->statistics, &line);
        table.is_partitioned |= *line.partition_start != '\0';
        LIST_APPEND(plan->arena, &table.lines, line);
    }
    return table;
}
