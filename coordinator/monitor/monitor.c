#include "common/clock.h"
#include "common/hash.h"
#include "common/memory.h"
#include "coordinator/explain/plan_lines.h"
#include "coordinator/monitor/monitor_state.h"
#include "coordinator/monitor/trace.h"
#include "coordinator/monitor/xplan.h"
#include "coordinator/session/session_state.h"

#include <unistd.h>

enum { MOST_KEPT_BYTES = 16 << 20, MEMORY_SHARE = 64 };

static const uint64_t monitored_after_ns = 5000000000;

/* For the cursors, and as much again for the history. */
static size_t kept_bytes_limit(void)
{
    return MIN(memory_limit() / MEMORY_SHARE, (size_t)MOST_KEPT_BYTES);
}

Monitor *monitor_create(void)
{
    Monitor *monitor = memory_allocate_zeroed(sizeof *monitor);
    pthread_mutex_init(&monitor->lock, NULL);
    return monitor;
}

/* A record keeps its cursor alive, even out of the cache. It is also charged for its rows of
 * V$SQL_PLAN_MONITOR, which are all in memory while that view is read. */
static size_t record_bytes(const StatementRecord *record)
{
    enum { BYTES_PER_PLAN_ROW = 128 };
    const size_t plan_rows = record->servers.count * record->cursor->plan.lines.count;
    return arena_bytes(&record->arena) + arena_bytes(&record->cursor->arena) +
           plan_rows * BYTES_PER_PLAN_ROW;
}

static void forget_oldest_statement(Monitor *monitor)
{
    StatementRecord record = *monitor->history;
    monitor->history = record.next;
    monitor->history_bytes -= record_bytes(&record);
    cursor_release(record.cursor);
    arena_destroy(&record.arena);
}

void monitor_destroy(Monitor *monitor)
{
    while (monitor->history != NULL)
        forget_oldest_statement(monitor);
    cursor_cache_clear(&monitor->cursors);
    ended_operations_destroy(&monitor->ended_operations);
    pthread_mutex_destroy(&monitor->lock);
    memory_free(monitor, sizeof *monitor);
}

SessionMonitor *session_monitor_create(Session *session)
{
    SessionMonitor *created = memory_allocate(sizeof *created);
    *created = (SessionMonitor){.monitor = session->instance->monitor,
                                .session = session,
                                .thread_id = (uint32_t)gettid(),
                                .event = WAIT_CLIENT,
                                .wait_started_ns = clock_now_ns()};
    return created;
}

void session_monitor_destroy(SessionMonitor *session)
{
    monitor_wait_end(session);
    pthread_mutex_lock(&session->monitor->lock);
    cursor_release(session->previous_cursor);
    pthread_mutex_unlock(&session->monitor->lock);
    xplan_forget(session);
    file_close(&session->trace_file);
    memory_free(session, sizeof *session);
}

bool wait_is_for_queue(WaitEvent event)
{
    return event == WAIT_QUEUE_HEAD || event == WAIT_QUEUE_BEHIND;
}

/* The caller holds the lock. */
static void switch_wait(SessionMonitor *session, WaitEvent event, uint64_t now_ns)
{
    Monitor *monitor = session->monitor;
    StatementRecord *statement = &session->statement;
    const uint64_t waited_ns = now_ns - session->wait_started_ns;
    if (session->event != WAIT_NONE) {
        wait_counter_charge(&session->waits.events[session->event], waited_ns);
        wait_counter_charge(&monitor->waits.events[session->event], waited_ns);
    }
    if (wait_is_for_queue(session->event))
        statement->queued_ns += waited_ns;
    if (wait_is_for_queue(event) && !statement->was_queued) {
        statement->was_queued = true;
        monitor->queued_count++;
    }
    session->event = event;
    session->wait_started_ns = now_ns;
}

void monitor_wait_begin(SessionMonitor *session, WaitEvent event)
{
    pthread_mutex_lock(&session->monitor->lock);
    switch_wait(session, event, clock_now_ns());
    pthread_mutex_unlock(&session->monitor->lock);
}

void monitor_wait_end(SessionMonitor *session)
{
    monitor_wait_begin(session, WAIT_NONE);
}

/* That clock costs a system call, so a statement that follows another at once starts from its
 * reading. */
static void start_cpu_clock(SessionMonitor *session, uint64_t now_ns)
{
    enum { AT_ONCE_NS = 100000 };
    if (now_ns - session->last_end_ns > AT_ONCE_NS)
        session->cpu_at_start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

void monitor_statement_begin(SessionMonitor *session, Text sql)
{
    session->sql = sql_text_trim(sql);
    const StatementRecord statement = {.session_id = session->session->id,
                                       .sql_id = sql_id_of(session->sql),
                                       .started_at_us = clock_wall_us(),
                                       .started_ns = clock_now_ns()};
    start_cpu_clock(session, statement.started_ns);
    pthread_mutex_lock(&session->monitor->lock);
    session->is_active = true;
    session->statement = statement;
    switch_wait(session, WAIT_NONE, statement.started_ns);
    pthread_mutex_unlock(&session->monitor->lock);
}

/* A text gets another child for another plan, another DOP or reason for it, or another DML mode. */
static uint64_t variant_of(const ExplainRequest *request, const Settings *settings)
{
    const Degree *degree = &request->parallel->degree;
    const ParallelMode dml = settings->parallel[OPERATION_DML].mode;
    uint64_t variant = hash_combine(plan_hash(request->plan), degree->dop);
    variant = hash_combine(variant, request->plan->node_count);
    FOR_EACH (note, &degree->notes)
        variant = hash_combine(variant, hash_bytes(*note, strlen(*note)));
    return hash_combine(variant, dml == PARALLEL_UNSAID ? PARALLEL_DISABLED : dml);
}

/* The caller holds the lock, which is let go while a new cursor is described. */
static Cursor *open_cursor(SessionMonitor *session, const ExplainRequest *request, uint64_t variant)
{
    Monitor *monitor = session->monitor;
    const SqlId sql_id = session->statement.sql_id;
    Cursor *cached = cursor_cache_use(&monitor->cursors, sql_id, variant);
    if (cached != NULL)
        return cached;
    pthread_mutex_unlock(&monitor->lock);
    const PlanTable table = explain_table(request);
    Cursor *created = cursor_create(sql_id, variant, session->sql, &table);
    pthread_mutex_lock(&monitor->lock);
    cached = cursor_cache_use(&monitor->cursors, sql_id, variant);
    if (cached != NULL) {
        cursor_release(created);
        return cached;
    }
    cursor_cache_add(&monitor->cursors, created, kept_bytes_limit());
    return created;
}

static void take_shape(StatementRecord *statement, const Plan *plan)
{
    statement->set_count = plan->set_count;
    statement->node_count = plan->set_count > 0 ? (uint32_t)plan->workers.count : 0;
    statement->dop = statement->most_servers_per_node = 0;
    for (size_t index = 0; index < statement->node_count; index++) {
        const uint32_t server_count = plan->workers.items[index].server_count;
        statement->dop += server_count;
        statement->most_servers_per_node = MAX(statement->most_servers_per_node, server_count);
    }
}

void monitor_report_plan(SessionMonitor *session, const ExplainRequest *plan, Operation operation)
{
    Monitor *monitor = session->monitor;
    StatementRecord *statement = &session->statement;
    const uint64_t variant = variant_of(plan, &session->session->settings);
    const Outline outline = outline_of(&statement->arena, plan, operation);
    pthread_mutex_lock(&monitor->lock);
    Cursor *cursor = open_cursor(session, plan, variant);
    cursor_release(statement->cursor);
    statement->cursor = cursor;
    statement->outline = outline;
    statement->has_run = false;
    statement->operation = operation;
    statement->default_dop = plan->parallel->degree.default_dop;
    statement->has_monitor_hint =
        session->monitors_all || directives_have(&plan->parallel->directives, DIRECTIVE_MONITOR);
    statement->has_no_monitor_hint =
        directives_have(&plan->parallel->directives, DIRECTIVE_NO_MONITOR);
    take_shape(statement, plan->plan);
    if (statement->key == 0)
        statement->key = ++monitor->last_key;
    pthread_mutex_unlock(&monitor->lock);
}

void monitor_report_grant(SessionMonitor *session, ServerGrant grant)
{
    pthread_mutex_lock(&session->monitor->lock);
    session->statement.grant = grant;
    pthread_mutex_unlock(&session->monitor->lock);
}

DowngradeBand downgrade_band(ServerGrant grant)
{
    enum { QUARTERS = 4 };
    if (grant.granted_dop >= grant.requested_dop)
        return NOT_DOWNGRADED;
    if (grant.granted_dop <= 1)
        return DOWNGRADED_TO_SERIAL;
    const uint32_t lost = grant.requested_dop - grant.granted_dop;
    return (DowngradeBand)(DOWNGRADED_1_TO_25 - lost * QUARTERS / grant.requested_dop);
}

static void count_statement(ParallelTotals *totals, Operation operation)
{
    totals->statements[operation]++;
    totals->dfo_trees++; /* a statement has one */
}

void monitor_report_dispatch(SessionMonitor *session, uint64_t statement_id)
{
    Monitor *monitor = session->monitor;
    StatementRecord *statement = &session->statement;
    pthread_mutex_lock(&monitor->lock);
    statement->statement_id = statement_id;
    if (statement->grant.requested_servers > 0)
        monitor->downgrades[downgrade_band(statement->grant)]++;
    if (statement->set_count > 0) {
        session->last_parallel =
            (LastParallel){.dop = statement->dop,
                           .set_count = statement->set_count,
                           .node_count = statement->node_count,
                           .most_servers_per_node = statement->most_servers_per_node};
        count_statement(&session->last_parallel.totals, statement->operation);
        count_statement(&session->parallel_totals, statement->operation);
        count_statement(&monitor->parallel_totals, statement->operation);
    }
    pthread_mutex_unlock(&monitor->lock);
}

static void count_usage(SessionMonitor *session, const ServerStatistics *server)
{
    const ServerUsage *usage = &server->usage;
    wait_profile_add(&session->monitor->waits, &usage->waits);
    if (server->process == PROCESS_COORDINATOR)
        wait_profile_add(&session->waits, &usage->waits);
    for (MessageCounter counter = 0; counter < MESSAGE_COUNTER_COUNT; counter++) {
        session->last_parallel.totals.messages[counter] += usage->messages[counter];
        session->parallel_totals.messages[counter] += usage->messages[counter];
        session->monitor->parallel_totals.messages[counter] += usage->messages[counter];
    }
}

void monitor_report_servers(SessionMonitor *session, const ServerStatisticsList *servers)
{
    StatementRecord *statement = &session->statement;
    pthread_mutex_lock(&session->monitor->lock);
    FOR_EACH (server, servers) {
        ServerStatistics kept = *server;
        kept.progress =
            arena_copy(&statement->arena, kept.progress, kept.node_count * sizeof *kept.progress);
        if (kept.timeline.slice_count > 0)
            kept.timeline.slices = arena_copy(&statement->arena, kept.timeline.slices,
                                              kept.timeline.slice_count * sizeof(TimeSlice));
        LIST_APPEND(&statement->arena, &statement->servers, kept);
        if (statement->set_count > 0)
            count_usage(session, server);
    }
    pthread_mutex_unlock(&session->monitor->lock);
}

void monitor_report_run(SessionMonitor *session, const RunStatistics *statistics)
{
    StatementRecord *statement = &session->statement;
    const Outline *outline = &statement->outline;
    pthread_mutex_lock(&session->monitor->lock);
    statement->has_run = true;
    for (size_t id = 0; id < MIN(statistics->steps.count, outline->step_count); id++) {
        const char *method = statistics->steps.items[id].method;
        if (method != NULL)
            outline->steps[id].method = arena_string(&statement->arena, method, strlen(method));
    }
    if (statement->set_count > 0)
        LIST_EXTEND(&statement->arena, &statement->traffic, &statistics->traffic);
    pthread_mutex_unlock(&session->monitor->lock);
}

void monitor_report_rows(SessionMonitor *session, uint64_t row_count)
{
    pthread_mutex_lock(&session->monitor->lock);
    session->statement.row_count = row_count;
    pthread_mutex_unlock(&session->monitor->lock);
}

bool statement_is_monitored(const StatementRecord *statement, uint64_t elapsed_ns)
{
    return statement->cursor != NULL && !statement->has_no_monitor_hint &&
           (statement->has_monitor_hint || statement->set_count > 0 ||
            statement->grant.requested_servers > 0 || elapsed_ns >= monitored_after_ns);
}

static CursorTotals totals_of(const StatementRecord *statement)
{
    CursorTotals totals = {.executions = 1,
                           .rows = statement->row_count,
                           .elapsed_ns = statement->elapsed_ns,
                           .cpu_ns = statement->session_cpu_ns};
    FOR_EACH (server, &statement->servers) {
        totals.cpu_ns += server->usage.cpu_ns;
        if (server->process != PROCESS_COORDINATOR) {
            totals.server_executions++;
            totals.elapsed_ns += server->usage.elapsed_ns;
        }
    }
    return totals;
}

/* The history takes over the statement's arena, and another reference to its cursor. */
static void add_to_history(Monitor *monitor, StatementRecord *statement, const Error *failure)
{
    if (failure != NULL)
        statement->error_message = arena_format(&statement->arena, "%s", failure->message);
    StatementRecord *kept = ARENA_NEW(&statement->arena, StatementRecord);
    *kept = *statement;
    statement->arena = (Arena){0};
    cursor_retain(kept->cursor);
    *(monitor->history == NULL ? &monitor->history : &monitor->history_end->next) = kept;
    monitor->history_end = kept;
    monitor->history_bytes += record_bytes(kept);
    while (monitor->history_bytes > kept_bytes_limit() && monitor->history != kept)
        forget_oldest_statement(monitor);
}

void monitor_statement_end(SessionMonitor *session, const Error *failure)
{
    Monitor *monitor = session->monitor;
    StatementRecord *statement = &session->statement;
    trace_statement(session);
    const uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - session->cpu_at_start_ns;
    pthread_mutex_lock(&monitor->lock);
    const uint64_t now_ns = clock_now_ns();
    switch_wait(session, WAIT_CLIENT, now_ns);
    statement->has_ended = true;
    statement->elapsed_ns = now_ns - statement->started_ns;
    statement->session_cpu_ns = cpu_ns;
    session->cpu_at_start_ns += cpu_ns;
    session->last_end_ns = now_ns;
    if (statement_is_monitored(statement, statement->elapsed_ns))
        add_to_history(monitor, statement, failure);
    if (statement->cursor != NULL) {
        const CursorTotals totals = totals_of(statement);
        cursor_totals_add(&statement->cursor->totals, &totals);
        cursor_release(session->previous_cursor);
        session->previous_cursor = statement->cursor;
    }
    session->previous_sql_id = statement->sql_id;
    session->is_active = false;
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++)
        session->modes[operation] = session->session->settings.parallel[operation].mode;
    Arena arena = statement->arena;
    *statement = (StatementRecord){0};
    pthread_mutex_unlock(&monitor->lock);
    arena_destroy(&arena);
}
