/* database_state.h: the inside of a Database, for storage/ alone. */
#pragma once
#include "storage/database.h"
#include "storage/log/group_commit.h"
#include "storage/log/retention.h"

typedef enum { DATABASE_DURABLE, DATABASE_SNAPSHOT, DATABASE_TEMPORARY } DatabaseKind;

struct Database {
    /* Constant once it is open. */
    Arena arena;
    const char *directory;
    DatabaseKind kind;
    File lock;
    GroupCommit *commits;
    Retention *retention; /* of a durable database */
    FilesFreed on_files_freed;
    void *files_freed_context;

    FileRegistry files;
    _Atomic uint32_t highest_id; /* of any table, index or entry, committed or not */
    _Atomic RowId next_loose_id;

    CommitLog log; /* for whoever `commits` lets write */
    Buffer claims; /* the uint32_t ids of the claimed tables; under group_commit_enter */

    pthread_mutex_t mutex; /* over the rest */
    uint64_t next_file_id;
};

/* The latest committed catalog, which the caller releases. */
RETURNS_NONNULL Catalog *database_snapshot(Database *database);
/* The record that logs the changes. */
Text database_pack_commit(Database *database, Arena *arena, const TextList *changes);
Checkpointer database_checkpoint;

void database_remove_file(const Database *database, uint64_t file_id);
/* Deletes the files that nobody refers to any more, and tells the caches. */
void database_free_files(Database *database);
