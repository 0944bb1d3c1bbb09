/* background_sync.h: syncs a file on a thread of its own while it is still being written, so that
 * the last sync has little to wait for. A device empties its own cache only for a sync. */
#pragma once
#include "common/file.h"

typedef struct BackgroundSync BackgroundSync;

/* The file must stay open until background_sync_end. Returns NULL if there is no thread for it. */
BackgroundSync *background_sync_start(const File *file);
bool background_sync_is_running(const BackgroundSync *sync);
/* Waits for it, frees it and sets *sync to NULL, which it may already be. The system reports a lost
 * write only once, so a failure here must fail the file. */
MUST_CHECK Status background_sync_end(BackgroundSync **sync, Error *err);
