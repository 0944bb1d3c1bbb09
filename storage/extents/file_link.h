/* file_link.h: data files that lie outside the database's directory.
 *
 * The database has a symbolic link under the file's usual name, so readers need not know. It leads
 * into a private subdirectory of the *place*, whose name comes from the database's path. A copy of
 * the database has another path, so it can tell that the original's files are not its own. */
#pragma once
#include "common/file.h"

/* Makes the link at `path`, in the database's `directory`, and then creates and opens its file. */
MUST_CHECK Status file_link_create(const char *directory, const char *path, const char *place,
                                   File *out, Error *err);
/* Makes the name of such a file durable. */
MUST_CHECK Status file_link_sync(const File *file, Error *err);

/* 55000 if `path` is a link to a file that is not this database's own. */
MUST_CHECK Status file_link_check(const char *directory, const char *path, Error *err);
/* Removes what is at `path`, and first the file that it is a link to, if that is its own. */
void file_link_remove(const char *directory, const char *path);
