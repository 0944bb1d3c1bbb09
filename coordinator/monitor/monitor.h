/* monitor.h: what the sessions do and have done, for the dynamic views. The Monitor is thread-safe;
 * only a session's own thread passes its SessionMonitor to these functions. */
#pragma once
#include "common/error.h"
#include "common/text.h"
#include "coordinator/settings.h"
#include "proto/statistics.h"

typedef struct Monitor Monitor;
typedef struct SessionMonitor SessionMonitor;
typedef struct ExplainRequest ExplainRequest;
typedef struct Session Session;

RETURNS_NONNULL Monitor *monitor_create(void);
void monitor_destroy(Monitor *monitor);

/* For a session that has its instance, and that no other thread sees yet. */
RETURNS_NONNULL SessionMonitor *session_monitor_create(Session *session);
/* The session must have left the instance's list. */
void session_monitor_destroy(SessionMonitor *session);

/* Ends the wait in progress, if there is one. A statement is QUEUED while it waits for
 * WAIT_QUEUE_HEAD or WAIT_QUEUE_BEHIND. */
void monitor_wait_begin(SessionMonitor *session, WaitEvent event);
void monitor_wait_end(SessionMonitor *session);

/* `sql` must last until the statement ends. `failure` is NULL after a success. */
void monitor_statement_begin(SessionMonitor *session, Text sql);
void monitor_statement_end(SessionMonitor *session, const Error *failure);

/* Of the plan that the statement means to run. A later plan takes its place. */
void monitor_report_plan(SessionMonitor *session, const ExplainRequest *plan, Operation operation);

typedef struct ServerGrant {
    uint32_t requested_dop, requested_servers;
    uint32_t granted_dop; /* 1 after a downgrade to serial */
} ServerGrant;

/* For a statement that asks for servers: before it is queued, with nothing granted yet, and again
 * once it is admitted. */
void monitor_report_grant(SessionMonitor *session, ServerGrant grant);
/* The plan is about to go to the nodes, under this id. */
void monitor_report_dispatch(SessionMonitor *session, uint64_t statement_id);
/* The statement has ended on the node of these threads. */
void monitor_report_servers(SessionMonitor *session, const ServerStatisticsList *servers);
/* It has succeeded on all of them. */
void monitor_report_run(SessionMonitor *session, const RunStatistics *statistics);
void monitor_report_rows(SessionMonitor *session, uint64_t row_count);
