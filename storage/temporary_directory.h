/* temporary_directory.h: temporary files, and the directory of a temporary database. Its job holds
 * a lock in that, by which later jobs know whether it has been abandoned. */
#pragma once
#include "common/file.h"

/* Makes one under `parent`, having removed those that this user's dead jobs on this host left
 * there. *directory is set once it exists: the caller then removes it, after a failure too. */
MUST_CHECK Status temporary_directory_create(Arena *arena, const char *parent,
                                             const char **directory, File *lock, Error *err);
/* Closes the lock. */
void temporary_directory_remove(const char *directory, File *lock);

/* An unnamed file for what does not fit in memory. If `chosen_directory` is empty, it goes in the
 * first of $TMPDIR, /tmp and /var/tmp that is not itself in memory. */
MUST_CHECK Status temporary_file_open(const char *chosen_directory, File *out, Error *err);
