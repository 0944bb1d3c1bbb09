/* statistics.h: what was measured while a statement ran. */
#pragma once
#include "common/list.h"

typedef struct StepStatistics {
    uint64_t rows;    /* emitted */
    uint64_t time_ns; /* summed over servers, without waits; only if the plan is timed */
    /* What the step chose from the data it saw, such as "bitmap"; may be NULL. */
    const char *method;
} StepStatistics;

typedef enum { ROLE_PRODUCER, ROLE_CONSUMER, ROLE_RANGER, ROLE_COUNT } QueueRole;

/* The coordinator's executor, where a server's number is expected. */
#define PROCESS_COORDINATOR UINT32_MAX

/* One thread's work in one role at one table queue. A broadcast row counts once per worker. */
typedef struct QueueStatistics {
    uint32_t queue_id;
    QueueRole role;
    uint32_t rank;
    uint32_t process; /* 7 for the thread pxq_p007 of that rank, or PROCESS_COORDINATOR */
    uint64_t rows, bytes;
    uint64_t open_ns;    /* from the thread's arrival at the queue until it left */
    uint64_t waits;      /* for credit, or for rows */
    uint64_t latency_ns; /* consumers: the mean time that a message lay in the inbox */
} QueueStatistics;
typedef LIST(QueueStatistics) QueueStatisticsList;

typedef struct RunStatistics {
    LIST(StepStatistics) steps; /* by node id */
    QueueStatisticsList queues;
} RunStatistics;
