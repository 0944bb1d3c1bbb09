/* Views of counters: of the server pools, of parallel statements, and of waits. */
#include "config.h"
#include "coordinator/monitor/observation.h"
#include "proto/control.h"

static const char *const message_statistics[MESSAGE_COUNTER_COUNT] = {
    [MESSAGES_LOCAL_SENT] = "Local Msgs Sent",
    [MESSAGES_DISTRIBUTED_SENT] = "Distr Msgs Sent",
    [MESSAGES_LOCAL_RECEIVED] = "Local Msgs Recv'd",
    [MESSAGES_DISTRIBUTED_RECEIVED] = "Distr Msgs Recv'd",
};

static const ViewColumn statistic_columns[] = {{"statistic", TYPE_TEXT}, {"value", TYPE_BIGINT}};

static void put_statistic(RowWriter *writer, const char *name, uint64_t value)
{
    put_text(writer, name);
    put_exact(writer, value);
}

static void add_tally(Tally *total, Tally part)
{
    total->allocated += part.allocated;
    total->current += part.current;
    total->high_water += part.high_water;
}

/* Each node for a GV$ view, and otherwise their sum as if it were the coordinator. */
static NodeStateList nodes_to_show(const Observation *seen, const RowWriter *writer)
{
    if (writer->shows_instances)
        return seen->nodes;
    NodeState *total = ARENA_NEW(seen->arena, NodeState);
    FOR_EACH (node, &seen->nodes) {
        LIST_EXTEND(seen->arena, &total->pool.servers, &node->pool.servers);
        total->pool.started += node->pool.started;
        total->pool.shut_down += node->pool.shut_down;
        total->pool.in_use += node->pool.in_use;
        total->pool.high_water += node->pool.high_water;
        total->pool.sessions += node->pool.sessions;
        add_tally(&total->memory_chunks, node->memory_chunks);
        add_tally(&total->buffers, node->buffers);
    }
    return (NodeStateList){total, 1, 1};
}

static void put_pool(RowWriter *writer, const PoolSnapshot *pool, const char *busy,
                     const char *idle)
{
    put_statistic(writer, busy, pool->in_use);
    put_statistic(writer, idle, pool->servers.count - pool->in_use);
    put_statistic(writer, "Servers Highwater", pool->high_water);
    put_statistic(writer, "Server Sessions", pool->sessions);
    put_statistic(writer, "Servers Started", pool->started);
    put_statistic(writer, "Servers Shutdown", pool->shut_down);
    put_statistic(writer, "Servers Cleaned Up", 0); /* a server cannot die alone */
}

static void write_pq_system(const Observation *seen, RowWriter *writer)
{
    const NodeStateList nodes = nodes_to_show(seen, writer);
    FOR_EACH (node, &nodes) {
        const bool is_coordinator = node->rank == COORDINATOR_RANK;
        const ParallelTotals totals =
            is_coordinator ? seen->monitor->parallel_totals : (ParallelTotals){0};
        observed_rank(seen, writer, node->rank);
        put_pool(writer, &node->pool, "Servers Busy", "Servers Idle");
        put_statistic(writer, "Queries Queued", is_coordinator ? seen->monitor->queued_count : 0);
        put_statistic(writer, "Queries Initiated", totals.statements[OPERATION_QUERY]);
        put_statistic(writer, "DML Initiated", totals.statements[OPERATION_DML]);
        put_statistic(writer, "DDL Initiated", totals.statements[OPERATION_DDL]);
        put_statistic(writer, "DFO Trees", totals.dfo_trees);
        for (MessageCounter counter = 0; counter < MESSAGE_COUNTER_COUNT; counter++)
            put_statistic(writer, message_statistics[counter], totals.messages[counter]);
    }
}

static void put_tally(RowWriter *writer, const char *name, Tally tally)
{
    put_statistic(writer, arena_format(writer->arena, "%s Allocated", name), tally.allocated);
    put_statistic(writer, arena_format(writer->arena, "%s Freed", name),
                  tally.allocated - tally.current);
    put_statistic(writer, arena_format(writer->arena, "%s Current", name), tally.current);
    put_statistic(writer, arena_format(writer->arena, "%s HWM", name), tally.high_water);
}

static void write_px_system(const Observation *seen, RowWriter *writer)
{
    const NodeStateList nodes = nodes_to_show(seen, writer);
    FOR_EACH (node, &nodes) {
        observed_rank(seen, writer, node->rank);
        put_pool(writer, &node->pool, "Servers In Use", "Servers Available");
        put_tally(writer, "Memory Chunks", node->memory_chunks);
        put_tally(writer, "Buffers", node->buffers);
    }
}

static const ViewColumn pq_session_columns[] = {
    {"statistic", TYPE_TEXT}, {"last_query", TYPE_BIGINT}, {"session_total", TYPE_BIGINT}};

static void put_session_count(RowWriter *writer, const char *name, uint64_t last, uint64_t total)
{
    put_statistic(writer, name, last);
    put_exact(writer, total);
}

/* The shape of a statement has no total. */
static void put_shape(RowWriter *writer, const char *name, uint64_t last)
{
    put_statistic(writer, name, last);
    put_null(writer);
}

/* Only the session's own thread writes these counters. */
static Status scan_pq_session(Session *session, RowWriter *writer, Error *err)
{
    (void)err;
    static const char *const names[OPERATION_COUNT] = {[OPERATION_QUERY] = "Queries Parallelized",
                                                       [OPERATION_DML] = "DML Parallelized",
                                                       [OPERATION_DDL] = "DDL Parallelized"};
    const LastParallel *last = &session->monitor->last_parallel;
    const ParallelTotals *totals = &session->monitor->parallel_totals;
    const uint64_t server_count = (uint64_t)last->dop * last->set_count;
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++)
        put_session_count(writer, names[operation], last->totals.statements[operation],
                          totals->statements[operation]);
    put_session_count(writer, "DFO Trees", last->totals.dfo_trees, totals->dfo_trees);
    put_shape(writer, "Server Threads", server_count);
    put_shape(writer, "Allocation Height", last->most_servers_per_node);
    put_shape(writer, "Allocation Width", last->node_count);
    for (MessageCounter counter = 0; counter < MESSAGE_COUNTER_COUNT; counter++)
        put_session_count(writer, message_statistics[counter], last->totals.messages[counter],
                          totals->messages[counter]);
    put_shape(writer, "DOP", last->dop);
    put_shape(writer, "Servers", server_count);
    put_shape(writer, "Server Sets", last->set_count);
    return STATUS_OK;
}

static const ViewColumn system_columns[] = {{"statistic#", TYPE_INTEGER},
                                            {"name", TYPE_TEXT},
                                            {"class", TYPE_INTEGER},
                                            {"value", TYPE_BIGINT}};

static void write_system(const Observation *seen, RowWriter *writer)
{
    enum { PARALLEL_SERVER_CLASS = 32 };
    const uint64_t *downgrades = seen->monitor->downgrades;
    const ParallelTotals *totals = &seen->monitor->parallel_totals;
    const struct {
        const char *name;
        uint64_t value;
    } statistics[] = {
        {"queries parallelized", totals->statements[OPERATION_QUERY]},
        {"DML statements parallelized", totals->statements[OPERATION_DML]},
        {"DDL statements parallelized", totals->statements[OPERATION_DDL]},
        {"DFO trees parallelized", totals->dfo_trees},
        {"Parallel operations not downgraded", downgrades[NOT_DOWNGRADED]},
        {"Parallel operations downgraded to serial", downgrades[DOWNGRADED_TO_SERIAL]},
        {"Parallel operations downgraded 75 to 99 pct", downgrades[DOWNGRADED_75_TO_99]},
        {"Parallel operations downgraded 50 to 75 pct", downgrades[DOWNGRADED_50_TO_75]},
        {"Parallel operations downgraded 25 to 50 pct", downgrades[DOWNGRADED_25_TO_50]},
        {"Parallel operations downgraded 1 to 25 pct", downgrades[DOWNGRADED_1_TO_25]},
    };
    for (size_t index = 0; index < COUNT_OF(statistics); index++) {
        put_exact(writer, index);
        put_text(writer, statistics[index].name);
        put_exact(writer, PARALLEL_SERVER_CLASS);
        put_exact(writer, statistics[index].value);
    }
}

/* V$SYSTEM_EVENT has all but the first and the last. */
static const ViewColumn event_columns[] = {
    {"sid", TYPE_INTEGER},           {"event", TYPE_TEXT},
    {"wait_class", TYPE_TEXT},       {"total_waits", TYPE_BIGINT},
    {"total_timeouts", TYPE_BIGINT}, {"time_waited", TYPE_BIGINT},
    {"average_wait", TYPE_DOUBLE},   {"time_waited_micro", TYPE_BIGINT},
    {"max_wait", TYPE_BIGINT},
};

enum { NS_PER_MICROSECOND = 1000, NS_PER_HUNDREDTH = 10000000 };

static void put_event(RowWriter *writer, WaitEvent event, const WaitCounter *counter)
{
    put_text(writer, wait_event_name(event));
    put_text(writer, wait_event_class(event));
    put_exact(writer, counter->waits);
    put_null(writer); /* timeouts are not counted */
    put_exact(writer, counter->time_ns / NS_PER_HUNDREDTH);
    put_real(writer, (double)counter->time_ns / NS_PER_HUNDREDTH / (double)MAX(counter->waits, 1U));
    put_exact(writer, counter->time_ns / NS_PER_MICROSECOND);
}

static void write_system_events(const Observation *seen, RowWriter *writer)
{
    WaitProfile waits = seen->monitor->waits;
    FOR_EACH (node, &seen->nodes)
        wait_counter_add(&waits.events[WAIT_IDLE_SERVER], node->pool.idle);
    const BusyServerList servers = observed_busy_servers(seen);
    FOR_EACH (busy, &servers)
        wait_profile_add(&waits, &busy->statistics->usage.waits);
    for (WaitEvent event = 0; event < WAIT_EVENT_COUNT; event++)
        put_event(writer, event, &waits.events[event]);
}

static void put_session_events(RowWriter *writer, uint32_t sid, const WaitProfile *waits)
{
    for (WaitEvent event = 0; event < WAIT_EVENT_COUNT; event++) {
        const WaitCounter *counter = &waits->events[event];
        if (counter->waits == 0)
            continue;
        put_exact(writer, sid);
        put_event(writer, event, counter);
        put_exact(writer, counter->longest_ns / NS_PER_HUNDREDTH);
    }
}

static void write_session_events(const Observation *seen, RowWriter *writer)
{
    for (const Session *session = seen->sessions; session != NULL; session = session->next)
        put_session_events(writer, session->id, &session->monitor->waits);
    const BusyServerList servers = observed_busy_servers(seen);
    FOR_EACH (busy, &servers) {
        const ServerStatistics *server = busy->statistics;
        observed_rank(seen, writer, server->rank);
        put_session_events(writer, server_sid(server->rank, server->process), &server->usage.waits);
    }
}

static const ViewColumn version_columns[] = {{"banner", TYPE_TEXT}};

static Status scan_version(Session *session, RowWriter *writer, Error *err)
{
    (void)session;
    (void)err;
    put_text(writer, "pxq Release " PACKAGE_VERSION);
    return STATUS_OK;
}

DEFINE_OBSERVED_SCAN(pq_system)
DEFINE_OBSERVED_SCAN(px_system)
DEFINE_OBSERVED_SCAN(system)
DEFINE_OBSERVED_SCAN(system_events)
DEFINE_OBSERVED_SCAN(session_events)

static const SystemView rows[] = {
    {"v$pq_sesstat", pq_session_columns, COUNT_OF(pq_session_columns), scan_pq_session,
     "Counters of the session's last parallel statement, and their totals."},
    {"v$pq_sysstat", statistic_columns, COUNT_OF(statistic_columns), scan_pq_system,
     "Counters of the server pools and of parallel statements."},
    {"v$px_process_sysstat", statistic_columns, COUNT_OF(statistic_columns), scan_px_system,
     "Counters of the server pools, and of their memory and buffers."},
    {"v$session_event", event_columns, COUNT_OF(event_columns), scan_session_events,
     "The events that each session has waited for."},
    {"v$sysstat", system_columns, COUNT_OF(system_columns), scan_system,
     "Parallel operations, by the share of their DOP that they lost."},
    {"v$system_event", event_columns + 1, COUNT_OF(event_columns) - 2, scan_system_events,
     "Each wait event, since start-up."},
    {"v$version", version_columns, COUNT_OF(version_columns), scan_version, "The release."},
};

const ViewFamily counter_views = {rows, COUNT_OF(rows)};
