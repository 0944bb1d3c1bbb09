/* long_operations.h: how far a plan has come, as the steps at which it can dwell: reading, merging
 * groups, range sends, sorting and windows. What their rows pass through on the way up, such as a
 * join or a load, is part of them. Every figure is counted by the servers; none is the optimizer's
 * estimate. The caller holds the monitor's lock. */
#pragma once
#include "common/buffer.h"
#include "coordinator/monitor/cursors.h"
#include "coordinator/monitor/watched_run.h"
#include "proto/node_state.h"

enum { LONG_OPERATION_NS = 1000000000, MOST_ENDED_OPERATIONS = 256 };

typedef enum { WORK_ROWS, WORK_BYTES, WORK_PARTITIONS, WORK_STATEMENTS } WorkUnit;

/* Which execution of which session. */
typedef struct OperationOwner {
    uint32_t session_id, serial;
    SqlId sql_id;
    uint64_t key; /* as StatementRecord has it */
    int64_t started_at_us;
    const char *user;
} OperationOwner;

typedef struct LongOperation {
    OperationOwner owner;
    const char *name, *activity; /* constants, such as "Table Scan" and "reading" */
    const char *target;          /* a table or file; may be NULL */
    WorkUnit unit;
    uint64_t done, total; /* the total is 0 while nothing can be counted */
    int64_t started_at_us;
    uint64_t elapsed_ns;
    bool is_reached; /* all that it needs has come, and servers are at it */
    bool has_ended;
} LongOperation;
typedef LIST(LongOperation) LongOperationList;

/* Those of the session's run, in the order that they run, and wholly in the arena. */
LongOperationList long_operations_running(Arena *arena, const SessionMonitor *session,
                                          const NodeStateList *nodes, uint64_t now_ns);
/* The wait of a statement that is `place`-th in the statement queue, from 1. */
LongOperation long_operation_queued(Arena *arena, const SessionMonitor *session, size_t place,
                                    uint64_t now_ns);

/* At the pace so far. False while there is no pace to go by. */
bool long_operation_time_left(const LongOperation *operation, uint64_t *out_ns);

static inline bool long_operation_is_long(const LongOperation *operation)
{
    return operation->total > 0 && operation->elapsed_ns >= LONG_OPERATION_NS;
}

typedef struct KeptOperation {
    LongOperation operation;
    Buffer texts;
} KeptOperation;

/* The latest that were long. Zeroed, it is empty. */
typedef struct EndedOperations {
    KeptOperation ring[MOST_ENDED_OPERATIONS];
    size_t added_count;
} EndedOperations;

/* Those of the session's run, which every node has left. */
void ended_operations_add(EndedOperations *ended, const SessionMonitor *session, uint64_t now_ns);
/* The oldest first. Their texts are valid while the lock is held. */
LongOperationList ended_operations_list(const EndedOperations *ended, Arena *arena);
void ended_operations_destroy(EndedOperations *ended);
