/* database_lock.h: how the jobs that have a database open know of each other. Nobody ever waits.
 *
 * The one writer locks the first byte of the lock file. A reader shares a lock on every byte from
 * its snapshot's position in the log onwards, so the writer can tell whether any reader is older
 * than a given commit. Locks end with their process, however that ends. */
#pragma once
#include "common/file.h"

#define DATABASE_LOCK_NAME "lock.pxq"

/* Fails with 55006 if another job has it. The caller closes *lock, after a failure too. */
MUST_CHECK Status database_lock_take(Arena *scratch, const char *directory, File *lock, Error *err);
/* Leaves this process's id and host for the jobs that are refused. */
MUST_CHECK Status database_lock_sign(Arena *scratch, File *lock, Error *err);
/* Whether a process of this host signed it. */
bool database_lock_was_signed_here(Arena *scratch, const File *lock);

/* For a reader, before it reads the log: it counts as older than every commit. The caller closes
 * *lock, after a failure too. */
MUST_CHECK Status database_lock_share(Arena *scratch, const char *directory, File *lock,
                                      Error *err);
/* For a reader that has read the log up to this position. */
void database_lock_declare_position(File *lock, uint64_t position);
/* True also if it cannot tell. */
bool database_lock_has_reader_before(const File *lock, uint64_t position);
