/* temporary_directory.h: the directory of a temporary database. Its job holds a lock in it, by
 * which later jobs know whether it has been abandoned. */
#pragma once
#include "common/file.h"

/* Makes one under `parent`, having removed those that this user's dead jobs on this host left
 * there. *directory is set once it exists: the caller then removes it, after a failure too. */
MUST_CHECK Status temporary_directory_create(Arena *arena, const char *parent,
                                             const char **directory, File *lock, Error *err);
/* Closes the lock. */
void temporary_directory_remove(const char *directory, File *lock);
