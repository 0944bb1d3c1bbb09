#include "coordinator/monitor/monitored.h"

enum { FIRST_EXECUTION_ID = 1 << 24 };

static const char *final_status(const StatementRecord *statement)
{
    if (statement->error_message != NULL)
        return "DONE (ERROR)";
    return statement->operation == OPERATION_QUERY ? "DONE (ALL ROWS)" : "DONE";
}

MonitoredList monitored_list(const Observation *seen)
{
    MonitoredList list = {0};
    for (const StatementRecord *ended = seen->monitor->history; ended != NULL; ended = ended->next)
        LIST_APPEND(seen->arena, &list,
                    (Monitored){.statement = ended,
                                .status = final_status(ended),
                                .elapsed_ns = ended->elapsed_ns,
                                .queued_ns = ended->queued_ns});
    for (const Session *session = seen->sessions; session != NULL; session = session->next) {
        const SessionMonitor *monitor = session->monitor;
        const bool is_queued = wait_is_for_queue(monitor->event);
        const Monitored running = {.statement = &monitor->statement,
                                   .status = is_queued ? "QUEUED" : "EXECUTING",
                                   .elapsed_ns = seen->now_ns - monitor->statement.started_ns,
                                   .queued_ns =
                                       monitor->statement.queued_ns +
                                       (is_queued ? seen->now_ns - monitor->wait_started_ns : 0)};
        if (statement_is_monitored(running.statement, running.elapsed_ns))
            LIST_APPEND(seen->arena, &list, running);
    }
    return list;
}

void monitored_add_threads(const Observation *seen, Monitored *monitored)
{
    ServerStatisticsList threads = observed_threads(seen, monitored->statement);
    LIST_EXTEND(seen->arena, &threads, &monitored->statement->servers);
    FOR_EACH (thread, &threads) {
        if (thread->process == PROCESS_COORDINATOR)
            monitored->coordinator = *thread;
        else
            LIST_APPEND(seen->arena, &monitored->servers, *thread);
    }
}

uint64_t execution_id_of(uint64_t key)
{
    return FIRST_EXECUTION_ID + key;
}
