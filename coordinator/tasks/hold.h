/* hold.h: which tasks the job's sessions are working on. A task is held by one call at a time. One
 * that is stored as PROCESSING, and that nobody holds, has crashed. Thread-safe. */
#pragma once
#include "coordinator/session/session_state.h"
#include "coordinator/tasks/store.h"

/* One of the sessions that run a task. */
typedef struct Lane {
    Session *session;
    atomic_int_fast64_t chunk_id; /* that it is working on, or 0 */
} Lane;

struct TaskHold {
    const char *name;
    Session *session;
    atomic_bool is_chunking;
    atomic_bool must_stop; /* whoever sets it rings the session's doorbell */

    /* Under the instance's lock. */
    TaskHold *next;
    Lane *lanes;
    size_t lane_count;
};

enum { TASK_BELL = 1 };

/* Fills in *hold, which must stay where it is. 55006 if the task is held. */
MUST_CHECK Status task_hold(Session *session, const char *name, TaskHold *hold, Error *err);
void task_release(TaskHold *hold);
void task_hold_show_lanes(TaskHold *hold, Lane *lanes, size_t count);

/* Returns once nobody holds the task. */
MUST_CHECK Status task_stop(Session *session, const char *name, Error *err);

/* Changes the stored statuses to those of this moment. */
void task_observe(Instance *instance, Task *task, const TaskChunkList *chunks);
