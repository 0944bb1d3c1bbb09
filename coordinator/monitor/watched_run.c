#include "coordinator/monitor/watched_run.h"

#include "common/clock.h"
#include "coordinator/monitor/monitor_state.h"

void watched_run_begin(WatchedRun *run, SessionMonitor *session, const Plan *plan,
                       uint64_t statement_id)
{
    *run = (WatchedRun){.session = session, .plan = plan, .statement_id = statement_id};
    if (session == NULL)
        return;
    run->started_ns = clock_now_ns();
    pthread_mutex_lock(&session->monitor->lock);
    run->outer = session->run;
    session->run = run;
    pthread_mutex_unlock(&session->monitor->lock);
}

void watched_run_add_report(WatchedRun *run, Arena *arena, const ServerStatisticsList *threads)
{
    if (run->session == NULL)
        return;
    pthread_mutex_lock(&run->session->monitor->lock);
    LIST_EXTEND(arena, &run->ended_threads, threads);
    pthread_mutex_unlock(&run->session->monitor->lock);
}

void watched_run_end(WatchedRun *run)
{
    SessionMonitor *session = run->session;
    if (session == NULL)
        return;
    const uint64_t now_ns = clock_now_ns();
    pthread_mutex_lock(&session->monitor->lock);
    if (now_ns - run->started_ns >= LONG_OPERATION_NS && session->is_active)
        ended_operations_add(&session->monitor->ended_operations, session, now_ns);
    session->run = run->outer;
    pthread_mutex_unlock(&session->monitor->lock);
}
