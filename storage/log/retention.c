/* Nothing announces that a reader has gone, so a thread looks at the locks while files wait. */
#include "storage/log/retention.h"

#include "common/memory.h"
#include "common/thread.h"
#include "storage/database_lock.h"

#include <string.h>
#include <time.h>

enum { POLL_SECONDS = 1 };

typedef struct HeldFile {
    uint64_t id, position;
} HeldFile;

struct Retention {
    const File *lock;
    FileRemover *remove;
    void *context;

    pthread_mutex_t mutex;
    pthread_cond_t changed;
    Buffer held; /* HeldFile, oldest first */
    pthread_t thread;
    bool has_thread, is_ending;
};

Retention *retention_create(const File *lock, FileRemover *remove, void *context)
{
    Retention *retention = memory_allocate(sizeof *retention);
    *retention = (Retention){.lock = lock, .remove = remove, .context = context};
    pthread_mutex_init(&retention->mutex, NULL);
    pthread_cond_init(&retention->changed, NULL);
    return retention;
}

/* The caller holds the mutex. */
static void remove_unneeded(Retention *retention)
{
    HeldFile *files = (HeldFile *)retention->held.bytes;
    const size_t count = retention->held.length / sizeof *files;
    size_t removed = 0;
    while (removed < count &&
           !database_lock_has_reader_before(retention->lock, files[removed].position))
        retention->remove(retention->context, files[removed++].id);
    if (removed == 0)
        return;
    retention->held.length -= removed * sizeof *files;
    memmove(files, files + removed, retention->held.length);
}

static void *watch_readers(void *argument)
{
    Retention *retention = argument;
    pthread_mutex_lock(&retention->mutex);
    while (!retention->is_ending) {
        struct timespec deadline;
        clock_gettime(CLOCK_MONOTONIC, &deadline);
        deadline.tv_sec += POLL_SECONDS;
        if (retention->held.length == 0)
            pthread_cond_wait(&retention->changed, &retention->mutex);
        else
            pthread_cond_clockwait(&retention->changed, &retention->mutex, CLOCK_MONOTONIC,
                                   &deadline);
        remove_unneeded(retention);
    }
    pthread_mutex_unlock(&retention->mutex);
    return NULL;
}

static void hold(Retention *retention, uint64_t position, const uint64_t *ids, size_t count)
{
    pthread_mutex_lock(&retention->mutex);
    for (size_t index = 0; index < count; index++)
        buffer_append(&retention->held, &(HeldFile){ids[index], position}, sizeof(HeldFile));
    Error ignored; /* without the thread, they go at the end */
    if (!retention->has_thread)
        retention->has_thread = thread_start("pxq_retention", watch_readers, retention,
                                             &retention->thread, &ignored) == STATUS_OK;
    pthread_cond_signal(&retention->changed);
    pthread_mutex_unlock(&retention->mutex);
}

void retention_release(Retention *retention, uint64_t position, const uint64_t *ids, size_t count)
{
    if (count == 0)
        return;
    if (database_lock_has_reader_before(retention->lock, position)) {
        hold(retention, position, ids, count);
        return;
    }
    for (size_t index = 0; index < count; index++)
        retention->remove(retention->context, ids[index]);
}

void retention_destroy(Retention *retention)
{
    if (retention == NULL)
        return;
    pthread_mutex_lock(&retention->mutex);
    retention->is_ending = true;
    remove_unneeded(retention);
    pthread_cond_signal(&retention->changed);
    pthread_mutex_unlock(&retention->mutex);
    if (retention->has_thread)
        pthread_join(retention->thread, NULL);
    buffer_destroy(&retention->held);
    pthread_cond_destroy(&retention->changed);
    pthread_mutex_destroy(&retention->mutex);
    memory_free(retention, sizeof *retention);
}
