/* saved_pipes.h: a pipe is read to its end into a file, which every worker can then read. As with a
 * client's upload, that takes the id of a data file that no table will own. A job that may not
 * write to its database uses a temporary directory instead. */
#pragma once
#include "common/file.h"
#include "coordinator/session/session.h"
#include "proto/source_files.h"
#include "storage/database.h"

typedef struct SavedPipe {
    SourceFile file; /* under the pipe's name */
    FileRange id;
} SavedPipe;

/* Zeroed, it holds nothing. */
typedef struct SavedPipes {
    Arena arena;
    LIST(SavedPipe) list;
    const char *directory; /* the temporary one, or NULL */
    File directory_lock;
    uint64_t saved_count; /* by the session so far */
} SavedPipes;

/* For CsvSources. The context is the session. */
MUST_CHECK Status saved_pipes_save(void *context, SourceFile *file, Error *err);
/* Removes the files. */
void saved_pipes_discard(Session *session);
