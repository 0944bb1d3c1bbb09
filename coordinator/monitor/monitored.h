/* monitored.h: the executions that V$SQL_MONITOR shows, as they are at one moment. */
#pragma once
#include "coordinator/monitor/observation.h"

/* It is valid as long as its observation. */
typedef struct Monitored {
    const StatementRecord *statement;
    const char *status;
    uint64_t elapsed_ns, queued_ns;
    /* These two are filled by monitored_add_threads. */
    ServerStatistics coordinator; /* its executor, which is zeroed until that starts */
    ServerStatisticsList servers;
} Monitored;
typedef LIST(Monitored) MonitoredList;

/* Those that have ended, in that order, and then those that run. */
MonitoredList monitored_list(const Observation *seen);
void monitored_add_threads(const Observation *seen, Monitored *monitored);

/* The SQL_EXEC_ID of the StatementRecord with this key. */
uint64_t execution_id_of(uint64_t key);
