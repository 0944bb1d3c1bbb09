/* database_state.h: the inside of a Database, for storage/ alone. */
#pragma once
#include "storage/catalog/catalog.h"
#include "storage/commit_log.h"
#include "storage/database.h"

struct Database {
    /* Constant once it is open. */
    Arena arena;
    const char *directory;
    bool is_temporary; /* it has no lock and no log */
    File lock;
    FilesFreed on_files_freed;
    void *files_freed_context;

    FileRegistry files;
    _Atomic uint32_t highest_id; /* of any table, index or entry, committed or not */
    _Atomic RowId next_loose_id;

    /* Held for the whole of a commit, and taken before `mutex`. */
    pthread_mutex_t commit_mutex;
    CommitLog log;
    Arena scratch;
    Buffer claims; /* the uint32_t ids of the claimed tables */

    /* Never held while waiting for the disk. */
    pthread_mutex_t mutex;
    Catalog *catalog; /* changes under both mutexes, so either is enough to read it */
    uint64_t next_file_id;
};

/* The latest committed catalog, which the caller releases. */
RETURNS_NONNULL Catalog *database_snapshot(Database *database);
/* Logs the changes, then makes `next` the latest catalog. The caller holds commit_mutex. */
MUST_CHECK Status database_publish(Database *database, const TextList *changes, Catalog *next,
                                   Error *err);

/* Deletes the files that nobody refers to any more, and tells the caches. */
void database_free_files(Database *database);
