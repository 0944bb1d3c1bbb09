#include "coordinator/monitor/observation.h"

#include "common/clock.h"

enum { SIDS_PER_RANK = 200000 };

Status observation_begin(const Session *reader, Arena *arena, Observation *out, Error *err)
{
    Instance *instance = reader->instance;
    *out = (Observation){.arena = arena, .reader = reader, .monitor = instance->monitor};
    TRY(cluster_ask_state(instance->cluster, arena, &out->nodes, err));
    out->waiters = admission_waiters(instance->admission, arena);
    pthread_mutex_lock(&instance->lock);
    pthread_mutex_lock(&instance->monitor->lock);
    out->sessions = instance->sessions;
    out->now_ns = clock_now_ns();
    return STATUS_OK;
}

void observation_end(const Observation *seen)
{
    Instance *instance = seen->reader->instance;
    pthread_mutex_unlock(&instance->monitor->lock);
    pthread_mutex_unlock(&instance->lock);
}

Status observe(Session *reader, ObservedView *write, RowWriter *writer, Error *err)
{
    Observation seen;
    TRY(observation_begin(reader, writer->arena, &seen, err));
    write(&seen, writer);
    observation_end(&seen);
    return STATUS_OK;
}

static bool has_reported(const ServerStatisticsList *ended, uint32_t rank)
{
    FOR_EACH (server, ended)
        if (server->rank == rank)
            return true;
    return false;
}

ServerStatisticsList threads_at_work(Arena *arena, const NodeStateList *nodes,
                                     uint64_t statement_id, const ServerStatisticsList *ended)
{
    ServerStatisticsList threads = {0};
    FOR_EACH (node, nodes) {
        if (has_reported(ended, node->rank))
            continue;
        FOR_EACH (server, &node->running)
            if (server->statement_id == statement_id)
                LIST_APPEND(arena, &threads, *server);
    }
    return threads;
}

ServerStatisticsList observed_threads(const Observation *seen, const StatementRecord *statement)
{
    if (statement->statement_id == 0 || statement->has_ended)
        return (ServerStatisticsList){0};
    return threads_at_work(seen->arena, &seen->nodes, statement->statement_id, &statement->servers);
}

BusyServerList observed_busy_servers(const Observation *seen)
{
    BusyServerList busy = {0};
    for (const Session *session = seen->sessions; session != NULL; session = session->next) {
        const ServerStatisticsList threads = observed_threads(seen, &session->monitor->statement);
        FOR_EACH (thread, &threads)
            if (thread->process != PROCESS_COORDINATOR)
                LIST_APPEND(seen->arena, &busy, (BusyServer){thread, session});
    }
    return busy;
}

uint32_t server_sid(uint32_t rank, uint32_t process)
{
    return (rank + 1) * SIDS_PER_RANK + process;
}

uint32_t server_serial(const ServerStatistics *server)
{
    return (uint32_t)(server->statement_id % INT32_MAX);
}

const char *server_name(Arena *arena, uint32_t process)
{
    return arena_format(arena, "P%03u", process);
}

const char *server_program(const Observation *seen, uint32_t rank, uint32_t process)
{
    const char *host_name = "";
    FOR_EACH (worker, cluster_workers(seen->reader->instance->cluster))
        if (worker->rank == rank)
            host_name = worker->host_name;
    return arena_format(seen->arena, "pxq@%s (%s)", host_name, server_name(seen->arena, process));
}

void observed_rank(const Observation *seen, RowWriter *writer, uint32_t rank)
{
    rows_belong_to(writer, cluster_instance_of(seen->reader->instance->cluster, rank));
}
