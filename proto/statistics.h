/* statistics.h: what was measured while a statement ran. */
#pragma once
#include "common/list.h"
#include "common/wait_event.h"

typedef struct StepStatistics {
    uint64_t rows;    /* emitted */
    uint64_t time_ns; /* summed over servers, without waits */
    /* What the step chose from the data it saw, such as "bitmap"; may be NULL. */
    const char *method;
    uint64_t peak_bytes;           /* of its work area, on the worker where that was largest */
    uint64_t spilled_bytes;        /* by all workers */
    uint64_t empty_rows, bad_rows; /* that a scan of CSV has left out */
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

/* Of rows through table queues. A local message stays within its node. */
typedef enum {
    MESSAGES_LOCAL_SENT,
    MESSAGES_DISTRIBUTED_SENT,
    MESSAGES_LOCAL_RECEIVED,
    MESSAGES_DISTRIBUTED_RECEIVED,
    MESSAGE_COUNTER_COUNT
} MessageCounter;

typedef struct ServerUsage {
    uint64_t elapsed_ns, cpu_ns;
    uint64_t messages[MESSAGE_COUNTER_COUNT];
    WaitProfile waits; /* that have ended */
    bool is_waiting;
    WaitEvent event; /* of the wait in progress, which has lasted `waited_ns` */
    uint64_t waited_ns;
} ServerUsage;

/* One thread's part in a step, so far. The servers of a worker share a work area, so the first of
 * them reports its bytes. It crosses ranks as an array of its fields. */
typedef struct StepProgress {
    uint64_t starts, rows, time_ns, peak_bytes, spilled_bytes;
    /* In the step's own unit. Only the sums over all threads can be compared. */
    uint64_t work_done, work_total;
    /* After the plan reached the node, or 0 until then: that work began, and the step ended. */
    uint64_t began_ns, ended_ns;
} StepProgress;

/* Wait events, as coarsely as a timeline shows them. */
typedef enum {
    PAUSE_FOR_ROWS,
    PAUSE_FOR_CONSUMER,
    PAUSE_FOR_OTHERS,
    PAUSE_FOR_DISK,
    PAUSE_KIND_COUNT
} PauseKind;

enum { TIMELINE_MOST_SLICES = 128 };

/* The thread was busy for the rest of it. */
typedef struct TimeSlice {
    uint8_t percents[PAUSE_KIND_COUNT];
} TimeSlice;

/* One thread's elapsed time in equal slices, of which the last may be cut short. */
typedef struct Timeline {
    uint64_t start_ns; /* after the plan reached its node */
    uint64_t slice_ns;
    TimeSlice *slices;
    size_t slice_count;
} Timeline;

/* One thread's part in a statement, so far. */
typedef struct ServerStatistics {
    uint64_t statement_id;
    uint32_t rank, process;
    uint32_t team;   /* a TeamId */
    uint32_t number; /* within its set, from 1, over all the statement's workers */
    ServerUsage usage;
    Timeline timeline;
    StepProgress *progress; /* by node id */
    size_t node_count;
} ServerStatistics;
typedef LIST(ServerStatistics) ServerStatisticsList;

/* What one node did for a statement's exchanges. Bytes include headers. */
typedef enum {
    TRAFFIC_ROW_MESSAGES, /* these four are of what it sent to other nodes */
    TRAFFIC_ROW_BYTES,
    TRAFFIC_CONTROL_MESSAGES,
    TRAFFIC_CONTROL_BYTES,
    TRAFFIC_RECEIVED_MESSAGES,
    TRAFFIC_RECEIVED_BYTES,
    TRAFFIC_PEAK_BUFFER_BYTES,
    TRAFFIC_COMPRESSED_MESSAGES,
    TRAFFIC_SAVED_BYTES,
    TRAFFIC_LENT_GRANULES,
    TRAFFIC_BORROWED_GRANULES,
    TRAFFIC_COUNTER_COUNT
} TrafficCounter;

typedef struct NodeTraffic {
    uint32_t rank;
    uint64_t counters[TRAFFIC_COUNTER_COUNT];
} NodeTraffic;
typedef LIST(NodeTraffic) NodeTrafficList;

typedef struct RunStatistics {
    LIST(StepStatistics) steps; /* by node id */
    QueueStatisticsList queues;
    ServerStatisticsList servers;
    NodeTrafficList traffic;
} RunStatistics;

/* One table in one node's cache. */
typedef struct CacheStatistics {
    uint32_t table_id;
    uint64_t statement_count; /* that have read it */
    uint64_t cached_extents;  /* those with any column in the cache */
    uint64_t cached_bytes;
    uint64_t disk_bytes, direct_bytes; /* loaded from disk, and the part of that not kept */
} CacheStatistics;
typedef LIST(CacheStatistics) CacheStatisticsList;
