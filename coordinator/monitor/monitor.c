#include "coordinator/monitor/monitor.h"

#include "common/clock.h"
#include "common/memory.h"

#include <pthread.h>

struct Monitor {
    pthread_mutex_t lock;
    WaitProfile waits;
};

struct SessionMonitor {
    Monitor *monitor;
    WaitEvent event;
    uint64_t wait_started_ns;
    ServerGrant grant;
};

Monitor *monitor_create(void)
{
    Monitor *monitor = memory_allocate_zeroed(sizeof *monitor);
    pthread_mutex_init(&monitor->lock, NULL);
    return monitor;
}

void monitor_destroy(Monitor *monitor)
{
    pthread_mutex_destroy(&monitor->lock);
    memory_free(monitor, sizeof *monitor);
}

SessionMonitor *session_monitor_create(Monitor *monitor)
{
    SessionMonitor *session = memory_allocate_zeroed(sizeof *session);
    session->monitor = monitor;
    session->event = WAIT_NONE;
    return session;
}

void session_monitor_destroy(SessionMonitor *session)
{
    memory_free(session, sizeof *session);
}

void monitor_wait_begin(SessionMonitor *session, WaitEvent event)
{
    const uint64_t now_ns = clock_now_ns();
    pthread_mutex_lock(&session->monitor->lock);
    if (session->event != WAIT_NONE)
        wait_profile_charge(&session->monitor->waits, session->event,
                            now_ns - session->wait_started_ns);
    session->event = event;
    session->wait_started_ns = now_ns;
    pthread_mutex_unlock(&session->monitor->lock);
}

void monitor_wait_end(SessionMonitor *session)
{
    monitor_wait_begin(session, WAIT_NONE);
}

void monitor_report_grant(SessionMonitor *session, ServerGrant grant)
{
    session->grant = grant;
}
