#include "coordinator/report/profile.h"

#include <stdlib.h>

static int compare_servers(const void *left_item, const void *right_item)
{
    const ServerStatistics *left = left_item;
    const ServerStatistics *right = right_item;
    if (left->team != right->team)
        return left->team < right->team ? -1 : 1;
    return (left->number > right->number) - (left->number < right->number);
}

/* A statement that has started again still has the threads of its earlier plan. */
static bool is_of_this_run(const Profile *profile, const ServerStatistics *thread)
{
    return thread->statement_id == profile->execution.statement->statement_id &&
           thread->node_count == profile->outline->step_count;
}

static void add_node(Profile *profile, const ClusterWorker *worker)
{
    ProfileNode node = {.instance = worker->inst_id, .host_name = worker->host_name};
    FOR_EACH (server, &profile->execution.servers)
        if (server->rank == worker->rank && is_of_this_run(profile, server))
            LIST_APPEND(profile->arena, &node.servers, *server);
    if (node.servers.count == 0)
        return;
    qsort(node.servers.items, node.servers.count, sizeof(ServerStatistics), compare_servers);
    FOR_EACH (traffic, &profile->execution.statement->traffic)
        if (traffic->rank == worker->rank)
            node.lent_granules = traffic->counters[TRAFFIC_LENT_GRANULES];
    LIST_APPEND(profile->arena, &profile->nodes, node);
}

ProfileThreadList profile_threads(const Profile *profile)
{
    Arena *arena = profile->arena;
    ProfileThreadList threads = {0};
    if (is_of_this_run(profile, &profile->execution.coordinator))
        LIST_APPEND(arena, &threads, (ProfileThread){&profile->execution.coordinator, "QC", NULL});
    FOR_EACH (node, &profile->nodes)
        FOR_EACH (server, &node->servers)
            LIST_APPEND(arena, &threads,
                        (ProfileThread){server, server_name(arena, server->process), node});
    return threads;
}

static void add_up_steps(Profile *profile)
{
    const ProfileThreadList threads = profile_threads(profile);
    for (uint32_t id = 0; id < profile->outline->step_count; id++) {
        StepStatistics *step = &profile->steps[id];
        step->method = profile->outline->steps[id].method;
        FOR_EACH (thread, &threads) {
            const StepProgress *part = &thread->statistics->progress[id];
            step->rows += part->rows;
            step->time_ns += part->time_ns;
            step->peak_bytes = MAX(step->peak_bytes, part->peak_bytes);
            step->spilled_bytes += part->spilled_bytes;
        }
    }
}

/* A step without a line, such as a projection, counts with the step that takes its rows. */
static void find_lines(Profile *profile)
{
    const Outline *outline = profile->outline;
    size_t *own_lines = ARENA_ZEROED(profile->arena, size_t, outline->step_count);
    for (size_t line_id = 0; line_id < profile->table.lines.count; line_id++)
        if (profile->table.lines.items[line_id].is_operator)
            own_lines[profile->table.lines.items[line_id].node_id] = line_id;
    for (uint32_t id = 0; id < outline->step_count; id++) {
        uint32_t shown = id;
        while (own_lines[shown] == 0 && outline->steps[shown].parent_id != NO_STEP)
            shown = outline->steps[shown].parent_id;
        profile->line_ids[id] = own_lines[shown];
    }
}

static void measure_lines(Profile *profile)
{
    PlanTable *table = &profile->table;
    table->is_measured = true;
    FOR_EACH (line, &table->lines) {
        const StepStatistics own =
            line->is_operator ? profile->steps[line->node_id] : (StepStatistics){0};
        line->rows = profile->outline->steps[line->node_id].estimated_rows;
        line->actual_rows = profile->steps[line->counted_node_id].rows;
        line->actual_ns = 0;
        line->peak_bytes = own.peak_bytes;
        line->spilled_bytes = own.spilled_bytes;
        line->method = own.method != NULL ? own.method : "";
    }
    for (uint32_t id = 0; id < profile->outline->step_count; id++)
        table->lines.items[profile->line_ids[id]].actual_ns += profile->steps[id].time_ns;
}

Profile profile_of(Arena *arena, const Cluster *cluster, const Monitored *execution,
                   const PlanTable *table)
{
    const Outline *outline = &execution->statement->outline;
    Profile profile = {.arena = arena,
                       .execution = *execution,
                       .outline = outline,
                       .is_complete = execution->statement->has_run,
                       .table = plan_table_copy(arena, table),
                       .steps = ARENA_ZEROED(arena, StepStatistics, outline->step_count),
                       .line_ids = ARENA_ARRAY(arena, size_t, outline->step_count)};
    FOR_EACH (worker, cluster_workers(cluster))
        add_node(&profile, worker);
    add_up_steps(&profile);
    find_lines(&profile);
    measure_lines(&profile);
    return profile;
}

uint64_t thread_busy_ns(const ServerStatistics *thread)
{
    uint64_t waited_ns = thread->usage.waited_ns;
    for (WaitEvent event = 0; event < WAIT_EVENT_COUNT; event++)
        waited_ns += thread->usage.waits.events[event].time_ns;
    return thread->usage.elapsed_ns - MIN(waited_ns, thread->usage.elapsed_ns);
}

StepProgress node_progress(const ProfileNode *node, uint32_t step_id)
{
    StepProgress total = {0};
    FOR_EACH (server, &node->servers) {
        total.starts += server->progress[step_id].starts;
        total.rows += server->progress[step_id].rows;
        total.time_ns += server->progress[step_id].time_ns;
    }
    return total;
}
