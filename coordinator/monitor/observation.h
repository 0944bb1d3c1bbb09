/* observation.h: the sessions, the monitor and the nodes, held still while a view is written. */
#pragma once
#include "coordinator/admission/admission.h"
#include "coordinator/monitor/monitor_state.h"
#include "coordinator/views/view.h"

typedef struct Observation {
    Arena *arena;
    const Session *reader;
    const Session *sessions;
    const Monitor *monitor;
    NodeStateList nodes;   /* by rank; asked just before the locks were taken */
    SessionIdList waiters; /* in the statement queue; likewise */
    uint64_t now_ns;
} Observation;

/* Any thread may call these. The locks are held from a successful beginning to the end. */
MUST_CHECK Status observation_begin(const Session *reader, Arena *arena, Observation *out,
                                    Error *err);
void observation_end(const Observation *seen);

typedef void ObservedView(const Observation *seen, RowWriter *writer);
MUST_CHECK Status observe(Session *reader, ObservedView *write, RowWriter *writer, Error *err);

/* Defines scan_NAME, for a SystemView, from write_NAME. */
#define DEFINE_OBSERVED_SCAN(name)                                             \
    static Status scan_##name(Session *session, RowWriter *writer, Error *err) \
    {                                                                          \
        return observe(session, write_##name, writer, err);                    \
    }

/* A run's threads on the nodes that have none among those that have ended, executor included. */
ServerStatisticsList threads_at_work(Arena *arena, const NodeStateList *nodes,
                                     uint64_t statement_id, const ServerStatisticsList *ended);
/* The same for a statement's own plan. */
ServerStatisticsList observed_threads(const Observation *seen, const StatementRecord *statement);

/* A server that works for a session. */
typedef struct BusyServer {
    const ServerStatistics *statistics;
    const Session *owner;
} BusyServer;
typedef LIST(BusyServer) BusyServerList;

BusyServerList observed_busy_servers(const Observation *seen);

/* A server's SID and PID, which no client has. */
uint32_t server_sid(uint32_t rank, uint32_t process);
/* It tells apart the statements that a server works for. */
uint32_t server_serial(const ServerStatistics *server);
RETURNS_NONNULL const char *server_name(Arena *arena, uint32_t process);
/* As V$PROCESS and V$SESSION show it. */
RETURNS_NONNULL const char *server_program(const Observation *seen, uint32_t rank,
                                           uint32_t process);

/* The rows that follow belong to this rank's instance. */
void observed_rank(const Observation *seen, RowWriter *writer, uint32_t rank);
