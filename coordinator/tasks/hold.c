#include "coordinator/tasks/hold.h"

#include "common/clock.h"

enum { STOP_POLL_NS = 2 * 1000 * 1000 };

/* The link to its hold, or the last one. The caller holds the instance's lock. */
static TaskHold **find_link(Instance *instance, const char *name)
{
    TaskHold **link = &instance->task_holds;
    while (*link != NULL && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    return link;
}

Status task_hold(Session *session, const char *name, TaskHold *hold, Error *err)
{
    Instance *instance = session->instance;
    *hold = (TaskHold){.name = name, .session = session};
    pthread_mutex_lock(&instance->lock);
    TaskHold **link = find_link(instance, name);
    const uint32_t holder_id = *link != NULL ? (*link)->session->id : 0;
    if (*link == NULL)
        *link = hold;
    pthread_mutex_unlock(&instance->lock);
    if (holder_id == 0)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OBJECT_IN_USE, "session %u is working on task \"%s\"", holder_id,
               name);
    return error_hint(err, "Wait for it, or call DBMS_PARALLEL_EXECUTE.STOP_TASK.");
}

void task_release(TaskHold *hold)
{
    Instance *instance = hold->session->instance;
    pthread_mutex_lock(&instance->lock);
    *find_link(instance, hold->name) = hold->next;
    pthread_mutex_unlock(&instance->lock);
}

void task_hold_show_lanes(TaskHold *hold, Lane *lanes, size_t count)
{
    pthread_mutex_lock(&hold->session->instance->lock);
    hold->lanes = lanes;
    hold->lane_count = count;
    pthread_mutex_unlock(&hold->session->instance->lock);
}

static bool ask_to_stop(Instance *instance, const char *name)
{
    pthread_mutex_lock(&instance->lock);
    TaskHold *hold = *find_link(instance, name);
    if (hold != NULL) {
        hold->must_stop = true;
        doorbell_ring(&hold->session->cancellation.doorbell, TASK_BELL);
    }
    pthread_mutex_unlock(&instance->lock);
    return hold != NULL;
}

Status task_stop(Session *session, const char *name, Error *err)
{
    const struct timespec pause = clock_timespec(STOP_POLL_NS);
    while (ask_to_stop(session->instance, name)) {
        TRY(cancellation_check(&session->cancellation, err));
        nanosleep(&pause, NULL);
    }
    return STATUS_OK;
}

/* A run may have ended well since the reader's snapshot. It is held until that is committed. */
static TaskStatus status_without_holder(Instance *instance, const char *name)
{
    Arena arena = {0};
    Transaction *latest = transaction_begin(instance->database);
    Task task;
    const bool has_ended = task_read(latest, &arena, name, &task) && task.status != TASK_PROCESSING;
    transaction_rollback(latest);
    arena_destroy(&arena);
    return has_ended ? TASK_PROCESSING : TASK_CRASHED;
}

void task_observe(Instance *instance, Task *task, const TaskChunkList *chunks)
{
    pthread_mutex_lock(&instance->lock);
    const TaskHold *hold = *find_link(instance, task->name);
    if (hold != NULL && hold->is_chunking)
        task->status = TASK_CHUNKING;
    for (size_t lane = 0; hold != NULL && lane < hold->lane_count; lane++) {
        TaskChunk *chunk = task_chunks_find(chunks, hold->lanes[lane].chunk_id);
        if (chunk != NULL && chunk->status != CHUNK_PROCESSED)
            chunk->status = CHUNK_ASSIGNED;
    }
    pthread_mutex_unlock(&instance->lock);
    if (hold == NULL && task->status == TASK_PROCESSING &&
        !database_is_read_only(instance->database))
        task->status = status_without_holder(instance, task->name);
}
