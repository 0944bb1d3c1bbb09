/* retention.h: deletes the data files that this job is done with, once no --read-only job can need
 * them. Thread-safe. What is still held back at the end is an orphan to the next writer. */
#pragma once
#include "common/file.h"

typedef struct Retention Retention;

typedef void FileRemover(void *context, uint64_t file_id);

/* `lock` is the writer's, and outlives it. */
RETURNS_NONNULL Retention *retention_create(const File *lock, FileRemover *remove, void *context);
void retention_destroy(Retention *retention); /* NULL is allowed */

/* No snapshot at or after this position in the log has the files. */
void retention_release(Retention *retention, uint64_t position, const uint64_t *ids, size_t count);
