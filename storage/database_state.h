/* database_state.h: the inside of a Database, for database.c and transaction.c alone. */
#pragma once
#include "storage/catalog.h"
#include "storage/commit_log.h"

#include <pthread.h>

struct Database {
    /* Constant once it is open. */
    Arena arena;
    const char *directory;
    bool is_temporary; /* it has no lock and no log */
    File lock;
    uint64_t first_new_file_id;
    FilesFreed on_files_freed;
    void *files_freed_context;

    _Atomic uint32_t highest_id; /* of any table or entry, committed or not */

    /* Held for the whole of a commit, and taken before `mutex`. */
    pthread_mutex_t commit_mutex;
    CommitLog log;
    Arena scratch;

    /* Never held while waiting for the disk. */
    pthread_mutex_t mutex;
    Catalog *catalog; /* changes under both mutexes, so either is enough to read it */
    uint64_t next_file_id;
    Buffer taken_files; /* a bit per id from first_new_file_id */
};

/* The latest committed catalog, which the caller releases. */
RETURNS_NONNULL Catalog *database_snapshot(Database *database);
/* Logs the changes, then makes `next` the latest catalog. The caller holds commit_mutex, and a
 * reference to the catalog that this replaces. */
MUST_CHECK Status database_publish(Database *database, CommitRecord record, Catalog *next,
                                   Error *err);

/* Puts reserved files beyond the reach of database_discard_files. */
void database_take_files(Database *database, const uint64_t *ids, size_t count);
/* Deletes files that nobody can read any more, and tells the caches. */
void database_free_files(Database *database, const uint64_t *ids, size_t count);
