#include "common/background_sync.h"

#include "common/memory.h"
#include "common/thread.h"

#include <stdatomic.h>

struct BackgroundSync {
    File file;
    pthread_t thread;
    atomic_bool is_done;
    Status status;
    Error error;
};

static void *run_sync(void *argument)
{
    BackgroundSync *sync = argument;
    sync->status = file_sync(&sync->file, &sync->error);
    sync->is_done = true;
    return NULL;
}

BackgroundSync *background_sync_start(const File *file)
{
    BackgroundSync *sync = memory_allocate_zeroed(sizeof *sync);
    sync->file = *file;
    Error ignored;
    if (thread_start("pxq_sync", run_sync, sync, &sync->thread, &ignored) == STATUS_OK)
        return sync;
    memory_free(sync, sizeof *sync);
    return NULL;
}

bool background_sync_is_running(const BackgroundSync *sync)
{
    return sync != NULL && !sync->is_done;
}

Status background_sync_end(BackgroundSync **sync, Error *err)
{
    BackgroundSync *ended = *sync;
    if (ended == NULL)
        return STATUS_OK;
    *sync = NULL;
    pthread_join(ended->thread, NULL);
    const Status status = ended->status;
    if (status != STATUS_OK)
        *err = ended->error;
    memory_free(ended, sizeof *ended);
    return status;
}
