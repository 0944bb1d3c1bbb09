#include "coordinator/monitor/trace.h"

#include "coordinator/monitor/monitor_state.h"
#include "coordinator/session/procedures/procedure.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { MOST_TRACE_BYTES = 64 << 20, NS_PER_MICROSECOND = 1000 };

static const unsigned px_trace_topics = TRACE_COMPILATION | TRACE_EXECUTION | TRACE_MESSAGING;

static void describe_compilation(const SessionMonitor *session, Buffer *out)
{
    const Settings *settings = &session->session->settings;
    const ClusterWorkerList *workers = cluster_workers(session->session->instance->cluster);
    const StatementRecord *statement = &session->statement;
    uint32_t cpus = 0;
    FOR_EACH (worker, workers)
        cpus += worker->cpus;
    const ParallelMode dml = settings->parallel[OPERATION_DML].mode;
    buffer_format(out, "PDML allowed: %s\n",
                  dml == PARALLEL_ENABLED || dml == PARALLEL_FORCED ? "yes" : "no");
    buffer_format(out, "default DOP: %u (instances: %zu, CPUs: %u, threads per CPU: %" PRIu64 ")\n",
                  statement->default_dop, workers->count, cpus, settings->threads_per_cpu);
    buffer_format(out, "plan hash value: %" PRIu32 "\n", statement->cursor->plan.hash);
    FOR_EACH (line, &statement->cursor->plan.note)
        if (**line == ' ')
            buffer_format(out, "%s\n", *line);
}

static void describe_execution(const StatementRecord *statement, Buffer *out)
{
    const uint32_t granted = statement->statement_id != 0 ? MAX(statement->dop, 1U) : 0;
    buffer_format(out, "requested DOP: %u, granted DOP: %u, queued: %" PRIu64 " us\n",
                  MAX(statement->grant.requested_dop, MAX(statement->dop, 1U)), granted,
                  statement->queued_ns / NS_PER_MICROSECOND);
}

static void describe_server_sets(const Cluster *cluster, const StatementRecord *statement,
                                 Buffer *out)
{
    buffer_format(out, "server sets: %u\n", statement->set_count);
    for (uint32_t set = 1; set <= statement->set_count; set++) {
        buffer_format(out, "  set %u: %u servers\n", set, statement->dop);
        FOR_EACH (server, &statement->servers)
            if (server->team == set)
                buffer_format(out, "    server %u: P%03u on node %u\n", server->number,
                              server->process, cluster_instance_of(cluster, server->rank));
    }
}

static void describe_messages(const Cluster *cluster, const StatementRecord *statement, Buffer *out)
{
    FOR_EACH (server, &statement->servers) {
        const uint64_t *messages = server->usage.messages;
        if (server->process == PROCESS_COORDINATOR)
            buffer_append_string(out, "QC");
        else
            buffer_format(out, "P%03u", server->process);
        buffer_format(out,
                      " on node %u: sent %" PRIu64 " local and %" PRIu64
                      " distributed messages, received %" PRIu64 " and %" PRIu64 "\n",
                      cluster_instance_of(cluster, server->rank), messages[MESSAGES_LOCAL_SENT],
                      messages[MESSAGES_DISTRIBUTED_SENT], messages[MESSAGES_LOCAL_RECEIVED],
                      messages[MESSAGES_DISTRIBUTED_RECEIVED]);
    }
}

/* The statement has done its work, so a trace that cannot be written must not fail it. */
static void append_to_file(SessionMonitor *session, const Buffer *text)
{
    Error err;
    if (session->trace_bytes + text->length > MOST_TRACE_BYTES) {
        error_fill(&err, 0, SQLSTATE_PROGRAM_LIMIT_EXCEEDED, "\"%s\" is full", session->trace_path);
    } else if (file_write(&session->trace_file, session->trace_bytes, text->bytes, text->length,
                          &err) == STATUS_OK) {
        session->trace_bytes += text->length;
        return;
    }
    (void)fprintf(stderr, "pxq: session %u stops tracing: %s\n", session->session->id, err.message);
    session->trace_topics = 0;
}

void trace_statement(SessionMonitor *session)
{
    const StatementRecord *statement = &session->statement;
    const bool ran_in_parallel = statement->set_count > 0 && statement->statement_id != 0;
    const unsigned serial_topics = TRACE_COMPILATION | TRACE_EXECUTION;
    const unsigned topics = session->trace_topics & (ran_in_parallel ? ~0U : serial_topics);
    if (topics == 0 || statement->cursor == NULL)
        return;
    const Cluster *cluster = session->session->instance->cluster;
    const Text sql = statement->cursor->text;
    Buffer text = {0};
    buffer_format(&text, "*** SQL_ID %s, child number %u\n%.*s\n", statement->sql_id.text,
                  statement->cursor->child_number, (int)sql.length, sql.bytes);
    if ((topics & TRACE_COMPILATION) != 0)
        describe_compilation(session, &text);
    if ((topics & TRACE_EXECUTION) != 0)
        describe_execution(statement, &text);
    if ((topics & TRACE_SERVER_SETS) != 0)
        describe_server_sets(cluster, statement, &text);
    if ((topics & TRACE_MESSAGING) != 0)
        describe_messages(cluster, statement, &text);
    buffer_append_string(&text, "\n");
    append_to_file(session, &text);
    buffer_destroy(&text);
}

static Status open_trace_file(Session *session, Arena *arena, Error *err)
{
    SessionMonitor *monitor = session->monitor;
    const char *directory = session->settings.dump_directory;
    if (*directory == '\0')
        directory =
            arena_format(arena, "%s/trace", database_directory(session->instance->database));
    const char *path = arena_format(arena, "%s/pxq_%" PRId64 "_%d_%u.trc", directory,
                                    (int64_t)time(NULL), getpid(), session->serial);
    TRY(directory_create(directory, err));
    TRY(file_open(path, FILE_CREATE_NEW, &monitor->trace_file, err));
    pthread_mutex_lock(&monitor->monitor->lock);
    monitor->trace_path = monitor->trace_file.path;
    pthread_mutex_unlock(&monitor->monitor->lock);
    return STATUS_OK;
}

/* Of the topics in `affected`, leaves on those in `wanted`. */
static Status set_topics(const ProcedureCall *call, unsigned affected, unsigned wanted, Error *err)
{
    SessionMonitor *monitor = call->session->monitor;
    if (wanted != 0 && !file_is_open(&monitor->trace_file))
        TRY(open_trace_file(call->session, call->arena, err));
    monitor->trace_topics = (monitor->trace_topics & ~affected) | wanted;
    return STATUS_OK;
}

/* In lower case, and without blanks. */
static char *squeeze(Arena *arena, const char *text)
{
    char *squeezed = arena_allocate_zeroed(arena, strlen(text) + 1);
    for (size_t length = 0; *text != '\0'; text++)
        if (!isspace((unsigned char)*text))
            squeezed[length++] = (char)tolower((unsigned char)*text);
    return squeezed;
}

static Status run_set_events(ProcedureCall *call, Error *err)
{
    const char *written;
    TRY(procedure_argument(call, 0, &written, err));
    const char *event = squeeze(call->arena, written);
    if (strcmp(event, "10391tracenamecontextforever,level128") == 0)
        return set_topics(call, TRACE_SERVER_SETS, TRACE_SERVER_SETS, err);
    if (strcmp(event, "10391tracenamecontextoff") == 0)
        return set_topics(call, TRACE_SERVER_SETS, 0, err);
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED, "event \"%s\" is not supported", written);
    return error_hint(
        err,
        "Use '10391 trace name context forever, level 128' or '10391 trace name context off'.");
}

static Status add_topic(const char *word, unsigned *topics, Error *err)
{
    static const struct {
        const char *word;
        unsigned topics;
    } choices[] = {{"all", TRACE_COMPILATION | TRACE_EXECUTION | TRACE_MESSAGING},
                   {"compilation", TRACE_COMPILATION},
                   {"execution", TRACE_EXECUTION},
                   {"messaging", TRACE_MESSAGING},
                   {"none", 0}};
    for (size_t index = 0; index < COUNT_OF(choices); index++) {
        if (strcmp(word, choices[index].word) == 0) {
            *topics |= choices[index].topics;
            return STATUS_OK;
        }
    }
    error_fill(err, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "_px_trace has no topic \"%s\"", word);
    return error_hint(err, "Use compilation, execution, messaging, all or none.");
}

static Status run_set_px_trace(ProcedureCall *call, Error *err)
{
    char *rest = call->arguments[0] != NULL ? squeeze(call->arena, call->arguments[0]) : NULL;
    unsigned topics = 0;
    while (rest != NULL)
        TRY(add_topic(strsep(&rest, ","), &topics, err));
    return set_topics(call, px_trace_topics, topics, err);
}

static const Procedure rows[] = {
    {"set events", "ALTER SESSION", run_set_events, {"events"}, .required_count = 1},
    {"set px trace", "ALTER SESSION", run_set_px_trace, {"topics"}, .required_count = 1},
};

const ProcedureFamily trace_procedures = {rows, COUNT_OF(rows)};
