/* watched_run.h: a plan that a session has on the nodes, lent to the monitor so that other threads
 * can work out its progress. Nothing is measured for that unless somebody looks, or the run turns
 * out to be long. Only the session's thread calls these; the fields are under the monitor's lock.
 */
#pragma once
#include "coordinator/monitor/monitor.h"
#include "proto/plan.h"

typedef struct WatchedRun WatchedRun;
struct WatchedRun {
    SessionMonitor *session; /* NULL if nobody watches */
    const WatchedRun *outer; /* that was running when it began */
    const Plan *plan;
    uint64_t statement_id, started_ns;
    ServerStatisticsList ended_threads; /* of the nodes that have reported */
};

/* `session` may be NULL. The plan must not change before the end. */
void watched_run_begin(WatchedRun *run, SessionMonitor *session, const Plan *plan,
                       uint64_t statement_id);
/* The threads' figures must last until the end, as the arena does. */
void watched_run_add_report(WatchedRun *run, Arena *arena, const ServerStatisticsList *threads);
void watched_run_end(WatchedRun *run);
