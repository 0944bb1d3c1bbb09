/* monitor.h: what the sessions do and have done, for the dynamic views. The Monitor is thread-safe;
 * only a session's own thread passes its SessionMonitor to these functions. */
#pragma once
#include "common/wait_event.h"

typedef struct Monitor Monitor;
typedef struct SessionMonitor SessionMonitor;

RETURNS_NONNULL Monitor *monitor_create(void);
void monitor_destroy(Monitor *monitor);

RETURNS_NONNULL SessionMonitor *session_monitor_create(Monitor *monitor);
/* The session must have left the instance's list. */
void session_monitor_destroy(SessionMonitor *session);

/* Ends the wait in progress, if there is one. A statement is QUEUED while it waits for
 * WAIT_QUEUE_HEAD or WAIT_QUEUE_BEHIND. */
void monitor_wait_begin(SessionMonitor *session, WaitEvent event);
void monitor_wait_end(SessionMonitor *session);

typedef struct ServerGrant {
    uint32_t requested_dop, requested_servers;
    uint32_t granted_dop, granted_servers; /* 1 and 0 after a downgrade to serial */
} ServerGrant;

/* For a statement that asks for servers: before it is queued, with nothing granted yet, and again
 * once it is admitted. */
void monitor_report_grant(SessionMonitor *session, ServerGrant grant);
