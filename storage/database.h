/* database.h: a database directory, as one job sees it.
 * Any thread may call these; tables are read and changed through transaction.h. */
#pragma once
#include "common/error.h"
#include "storage/catalog/file_registry.h"
#include "storage/table.h"

typedef struct Database Database;

/* Opens the directory, or creates it, and locks out other writers until database_close. */
MUST_CHECK Status database_open(const char *directory, Database **out, Error *err);
/* What has been committed so far, beside any writer. Its files stay until database_close. */
MUST_CHECK Status database_open_snapshot(const char *directory, Database **out, Error *err);
/* A new database under `parent`, which is never synced and is removed by database_close. */
MUST_CHECK Status database_open_temporary(const char *parent, Database **out, Error *err);
void database_close(Database *database); /* after its last transaction; NULL is allowed */

RETURNS_NONNULL const char *database_directory(const Database *database); /* absolute */
bool database_is_durable(const Database *database);
bool database_is_read_only(const Database *database);
/* 25006 for a snapshot. Call it before anything that reserves files or stages a change. */
MUST_CHECK Status database_check_writable(const Database *database, Error *err);
/* Whether database_open found that the last writer had not ended cleanly. */
bool database_was_recovered(const Database *database);
/* Before the first transaction: the data files that the log names, in order. */
FileIdList database_list_files(Database *database, Arena *arena);

typedef void (*FilesFreed)(void *context, const uint64_t *ids, size_t count);
/* Files that a commit or a rollback leaves in no table are deleted once no transaction can read
 * them. Whichever thread ends the last such transaction then calls this, holding none of the
 * database's locks, so that caches can forget them. Set it before the first transaction. */
void database_on_files_freed(Database *database, FilesFreed callback, void *context);

typedef struct FileRange {
    uint64_t first, count;
} FileRange;

/* File ids for one statement's LoadNode: one for each server that may run it. */
FileRange database_reserve_files(Database *database, uint64_t count);
/* Deletes those of a statement's files that its transaction has not taken. Call it once the servers
 * have stopped, and before the transaction ends. */
void database_discard_files(Database *database, FileRange files);
/* No id that has been reserved so far is given again, since a server that is out of reach may still
 * create its file. The next job deletes any such file. */
void database_retire_reserved_files(Database *database);
