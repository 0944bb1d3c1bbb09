/* monitor_state.h: the monitor's fields, for the views. Unless a field says otherwise, it is
 * written under the monitor's lock, which other threads hold to read it. That lock is taken after
 * the instance's, and no other is taken under it. */
#pragma once
#include "common/file.h"
#include "coordinator/monitor/cursors.h"
#include "coordinator/monitor/long_operations.h"
#include "coordinator/monitor/monitor.h"
#include "coordinator/monitor/outline.h"

#include <pthread.h>

/* One execution of a statement. */
typedef struct StatementRecord StatementRecord;
struct StatementRecord {
    Arena arena;
    StatementRecord *next; /* in the history */
    uint32_t session_id;
    SqlId sql_id;
    Cursor *cursor; /* NULL while it has no plan */
    Outline outline;
    Operation operation;
    uint32_t dop, set_count, node_count; /* of the plan; the counts are 0 if that is serial */
    uint32_t most_servers_per_node;      /* in one set */
    uint32_t default_dop;
    ServerGrant grant;
    bool has_monitor_hint, has_no_monitor_hint;

    uint64_t key;          /* 0 while it has no plan */
    uint64_t statement_id; /* 0 until it is dispatched */
    int64_t started_at_us; /* the time of day */
    uint64_t started_ns, queued_ns;
    bool was_queued;
    bool has_run;                 /* its plan has, to the end and without an error */
    ServerStatisticsList servers; /* of the nodes where it has ended */
    NodeTrafficList traffic;      /* if it has run on servers */

    bool has_ended;
    uint64_t elapsed_ns, session_cpu_ns, row_count;
    const char *error_message;
};

/* Of parallel statements. */
typedef struct ParallelTotals {
    uint64_t statements[OPERATION_COUNT];
    uint64_t dfo_trees;
    uint64_t messages[MESSAGE_COUNTER_COUNT];
} ParallelTotals;

typedef struct LastParallel {
    ParallelTotals totals;
    uint32_t dop, set_count, node_count, most_servers_per_node;
} LastParallel;

/* What EXPLAIN PLAN has stored. */
typedef struct ExplainedPlan ExplainedPlan;

typedef enum {
    TRACE_SERVER_SETS = 1 << 0, /* event 10391 */
    TRACE_COMPILATION = 1 << 1,
    TRACE_EXECUTION = 1 << 2,
    TRACE_MESSAGING = 1 << 3
} TraceTopic;

struct SessionMonitor {
    Monitor *monitor;
    Session *session;
    uint32_t thread_id; /* the kernel's, of the thread that opened the session */
    ParallelMode modes[OPERATION_COUNT];

    WaitEvent event;
    uint64_t wait_started_ns;
    WaitProfile waits;

    bool is_active;
    StatementRecord statement; /* while it is active */
    const WatchedRun *run;     /* NULL unless it has a plan on the nodes */
    SqlId previous_sql_id;
    Cursor *previous_cursor; /* of the last statement that had a plan */
    LastParallel last_parallel;
    ParallelTotals parallel_totals;
    const char *trace_path; /* NULL until tracing first starts */

    /* For the session's thread alone. */
    Text sql;
    bool monitors_all; /* as if each statement had the hint MONITOR */
    uint64_t cpu_at_start_ns, last_end_ns;
    ExplainedPlan *explained_plans; /* the newest first */
    unsigned trace_topics;
    File trace_file;
    uint64_t trace_bytes;
};

typedef enum {
    NOT_DOWNGRADED,
    DOWNGRADED_TO_SERIAL,
    DOWNGRADED_75_TO_99,
    DOWNGRADED_50_TO_75,
    DOWNGRADED_25_TO_50,
    DOWNGRADED_1_TO_25,
    DOWNGRADE_BAND_COUNT
} DowngradeBand;

struct Monitor {
    pthread_mutex_t lock;
    CursorCache cursors;
    /* Monitored statements that have ended, the oldest first. */
    StatementRecord *history, *history_end;
    size_t history_bytes;
    uint64_t last_key;
    EndedOperations ended_operations;

    WaitProfile waits; /* of sessions, and of the servers of ended statements */
    ParallelTotals parallel_totals;
    uint64_t queued_count;
    uint64_t downgrades[DOWNGRADE_BAND_COUNT];
};

/* Whether V$SQL_MONITOR shows a statement that has taken this long. */
bool statement_is_monitored(const StatementRecord *statement, uint64_t elapsed_ns);
bool wait_is_for_queue(WaitEvent event);
/* The band for the share of the requested DOP that was lost. */
DowngradeBand downgrade_band(ServerGrant grant);
