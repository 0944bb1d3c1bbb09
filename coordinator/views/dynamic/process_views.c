/* Views of the sessions and servers that exist now. */
#include "coordinator/monitor/observation.h"
#include "proto/control.h"

#include <pwd.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

/* A session and its process have one number, and so one address. */
static void put_address(RowWriter *writer, uint32_t sid)
{
    put_text(writer, arena_format(writer->arena, "%016X", sid));
}

static void put_session_key(RowWriter *writer, uint32_t sid, uint32_t serial)
{
    put_address(writer, sid);
    put_exact(writer, sid);
    put_exact(writer, serial);
}

static void put_server_key(const Observation *seen, RowWriter *writer,
                           const ServerStatistics *server)
{
    observed_rank(seen, writer, server->rank);
    put_session_key(writer, server_sid(server->rank, server->process), server_serial(server));
}

static const ViewColumn session_columns[] = {
    {"saddr", TYPE_TEXT},
    {"sid", TYPE_INTEGER},
    {"serial#", TYPE_INTEGER},
    {"paddr", TYPE_TEXT},
    {"username", TYPE_TEXT},
    {"status", TYPE_TEXT},
    {"program", TYPE_TEXT},
    {"service_name", TYPE_TEXT},
    {"sql_id", TYPE_TEXT},
    {"sql_child_number", TYPE_INTEGER},
    {"prev_sql_id", TYPE_TEXT},
    {"event", TYPE_TEXT},
    {"wait_class", TYPE_TEXT},
    {"state", TYPE_TEXT},
    {"seconds_in_wait", TYPE_BIGINT},
    {"blocking_session", TYPE_INTEGER},
    {"pq_status", TYPE_TEXT},
    {"pdml_status", TYPE_TEXT},
    {"pddl_status", TYPE_TEXT},
};

/* What differs between a client's row and those of the servers that work for it. */
typedef struct SessionRow {
    uint32_t sid;
    const char *program;
    SqlId previous_sql_id;
    WaitEvent event;
    uint64_t waited_ns;
} SessionRow;

static void put_sql_id(RowWriter *writer, const SqlId *sql_id)
{
    put_text(writer, sql_id->text[0] != '\0' ? sql_id->text : NULL);
}

static void put_wait(RowWriter *writer, const SessionRow *row)
{
    const bool is_waiting = row->event != WAIT_NONE;
    put_text(writer, is_waiting ? wait_event_name(row->event) : NULL);
    put_text(writer, is_waiting ? wait_event_class(row->event) : NULL);
    put_text(writer, is_waiting ? "WAITING" : "RUNNING");
    put_exact_if(writer, is_waiting, row->waited_ns / NS_PER_SECOND);
}

static const char *mode_name(ParallelMode mode, Operation operation)
{
    if (mode == PARALLEL_UNSAID)
        mode = operation == OPERATION_DML ? PARALLEL_DISABLED : PARALLEL_ENABLED;
    return mode == PARALLEL_FORCED ? "FORCED" : mode == PARALLEL_ENABLED ? "ENABLED" : "DISABLED";
}

static void put_session_details(RowWriter *writer, const Session *client, const SessionRow *row)
{
    const SessionMonitor *monitor = client->monitor;
    const Cursor *cursor = monitor->statement.cursor;
    put_address(writer, row->sid);
    put_text(writer, client->identity.user);
    put_text(writer, client->is_killed ? "KILLED" : monitor->is_active ? "ACTIVE" : "INACTIVE");
    put_text(writer, row->program);
    put_text(writer, client->identity.service);
    put_sql_id(writer, &monitor->statement.sql_id);
    put_exact_if(writer, cursor != NULL, cursor != NULL ? cursor->child_number : 0);
    put_sql_id(writer, &row->previous_sql_id);
    put_wait(writer, row);
    put_null(writer); /* no session waits for another's lock */
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++)
        put_text(writer, mode_name(monitor->modes[operation], operation));
}

static void write_sessions(const Observation *seen, RowWriter *writer)
{
    for (const Session *session = seen->sessions; session != NULL; session = session->next) {
        const SessionMonitor *monitor = session->monitor;
        put_session_key(writer, session->id, session->serial);
        put_session_details(writer, session,
                            &(SessionRow){session->id, session->identity.program,
                                          monitor->previous_sql_id, monitor->event,
                                          seen->now_ns - monitor->wait_started_ns});
    }
    const BusyServerList servers = observed_busy_servers(seen);
    FOR_EACH (busy, &servers) {
        const ServerStatistics *server = busy->statistics;
        put_server_key(seen, writer, server);
        put_session_details(
            writer, busy->owner,
            &(SessionRow){.sid = server_sid(server->rank, server->process),
                          .program = server_program(seen, server->rank, server->process),
                          .event = server->usage.is_waiting ? server->usage.event : WAIT_NONE,
                          .waited_ns = server->usage.waited_ns});
    }
}

static const ViewColumn px_session_columns[] = {
    {"saddr", TYPE_TEXT},           {"sid", TYPE_INTEGER},        {"serial#", TYPE_INTEGER},
    {"qcsid", TYPE_INTEGER},        {"qcserial#", TYPE_INTEGER},  {"qcinst_id", TYPE_INTEGER},
    {"server_group", TYPE_INTEGER}, {"server_set", TYPE_INTEGER}, {"server#", TYPE_INTEGER},
    {"degree", TYPE_INTEGER},       {"req_degree", TYPE_INTEGER},
};

static void write_px_sessions(const Observation *seen, RowWriter *writer)
{
    for (const Session *session = seen->sessions; session != NULL; session = session->next) {
        const StatementRecord *statement = &session->monitor->statement;
        if (statement->set_count == 0 || statement->statement_id == 0)
            continue;
        put_session_key(writer, session->id, session->serial);
        put_exact(writer, session->id);
        put_nulls_to_end(writer, COUNT_OF(px_session_columns));
    }
    const BusyServerList servers = observed_busy_servers(seen);
    FOR_EACH (busy, &servers) {
        const StatementRecord *statement = &busy->owner->monitor->statement;
        put_server_key(seen, writer, busy->statistics);
        put_exact(writer, busy->owner->id);
        put_exact(writer, busy->owner->serial);
        put_exact(writer, cluster_instance_of(seen->reader->instance->cluster, COORDINATOR_RANK));
        put_exact(writer, 1); /* a statement has one DFO tree */
        put_exact(writer, busy->statistics->team);
        put_exact(writer, busy->statistics->number);
        put_exact(writer, statement->dop);
        put_exact(writer, MAX(statement->grant.requested_dop, statement->dop));
    }
}

static const ViewColumn px_process_columns[] = {
    {"server_name", TYPE_TEXT}, {"status", TYPE_TEXT}, {"pid", TYPE_INTEGER},
    {"spid", TYPE_TEXT},        {"stid", TYPE_TEXT},   {"sid", TYPE_INTEGER},
    {"serial#", TYPE_INTEGER},
};

/* NULL if the server has no statement. */
static const ServerStatistics *work_of(const NodeState *node, const ServerStatus *server)
{
    FOR_EACH (running, &node->running)
        if (server->is_in_use && running->process == server->process)
            return running;
    return NULL;
}

static void put_process_ids(RowWriter *writer, uint32_t sid, uint32_t pid, uint32_t thread_id)
{
    put_exact(writer, sid);
    put_text(writer, arena_format(writer->arena, "%u", pid));
    put_text(writer, thread_id != 0 ? arena_format(writer->arena, "%u", thread_id) : NULL);
}

static void write_px_processes(const Observation *seen, RowWriter *writer)
{
    FOR_EACH (node, &seen->nodes) {
        observed_rank(seen, writer, node->rank);
        FOR_EACH (server, &node->pool.servers) {
            const ServerStatistics *work = work_of(node, server);
            const uint32_t sid = server_sid(node->rank, server->process);
            put_text(writer, server_name(seen->arena, server->process));
            put_text(writer, server->is_in_use ? "IN USE" : "AVAILABLE");
            put_process_ids(writer, sid, node->pid, server->thread_id);
            put_exact_if(writer, work != NULL, sid);
            put_exact_if(writer, work != NULL, work != NULL ? server_serial(work) : 0);
        }
    }
}

static const ViewColumn process_columns[] = {
    {"addr", TYPE_TEXT},       {"pid", TYPE_INTEGER},  {"spid", TYPE_TEXT},
    {"stid", TYPE_TEXT},       {"pname", TYPE_TEXT},   {"username", TYPE_TEXT},
    {"serial#", TYPE_INTEGER}, {"program", TYPE_TEXT}, {"tracefile", TYPE_TEXT},
};

/* NULL if the account has no name. */
static const char *account_name(Arena *arena)
{
    enum { ENTRY_BYTES = 16384 };
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(geteuid(), &entry, arena_allocate(arena, ENTRY_BYTES), ENTRY_BYTES, &found);
    return found != NULL ? found->pw_name : NULL;
}

static void write_processes(const Observation *seen, RowWriter *writer)
{
    const char *account = account_name(seen->arena);
    for (const Session *session = seen->sessions; session != NULL; session = session->next) {
        put_address(writer, session->id);
        put_process_ids(writer, session->id, (uint32_t)getpid(), session->monitor->thread_id);
        put_null(writer);
        put_text(writer, account);
        put_exact(writer, session->serial);
        put_text(writer, session->identity.program);
        put_text(writer, session->monitor->trace_path);
    }
    FOR_EACH (node, &seen->nodes) {
        observed_rank(seen, writer, node->rank);
        FOR_EACH (server, &node->pool.servers) {
            const ServerStatistics *work = work_of(node, server);
            const uint32_t sid = server_sid(node->rank, server->process);
            put_address(writer, sid);
            put_process_ids(writer, sid, node->pid, server->thread_id);
            put_text(writer, server_name(seen->arena, server->process));
            put_text(writer, account);
            put_exact_if(writer, work != NULL, work != NULL ? server_serial(work) : 0);
            put_text(writer, server_program(seen, node->rank, server->process));
            put_null(writer); /* only sessions write traces */
        }
    }
}

DEFINE_OBSERVED_SCAN(sessions)
DEFINE_OBSERVED_SCAN(px_sessions)
DEFINE_OBSERVED_SCAN(px_processes)
DEFINE_OBSERVED_SCAN(processes)

static const SystemView rows[] = {
    {"v$process", process_columns, COUNT_OF(process_columns), scan_processes,
     "The thread of each client and started server."},
    {"v$px_process", px_process_columns, COUNT_OF(px_process_columns), scan_px_processes,
     "Each started server: IN USE or AVAILABLE."},
    {"v$px_session", px_session_columns, COUNT_OF(px_session_columns), scan_px_sessions,
     "The coordinator and the servers of each running parallel statement."},
    {"v$session", session_columns, COUNT_OF(session_columns), scan_sessions,
     "Each client, and each server that is in use."},
};

const ViewFamily process_views = {rows, COUNT_OF(rows)};
