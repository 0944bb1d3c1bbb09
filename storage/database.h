/* database.h: a database directory, as the one job that writes it sees it.
 * Any thread may call these; tables are read and changed through transaction.h. */
#pragma once
#include "common/error.h"
#include "storage/table.h"

typedef struct Database Database;

/* Opens the directory, or creates it, and locks out other jobs until database_close. */
MUST_CHECK Status database_open(const char *directory, Database **out, Error *err);
/* A new database under `parent`, which is never synced and is removed by database_close. */
MUST_CHECK Status database_open_temporary(const char *parent, Database **out, Error *err);
void database_close(Database *database); /* after its last transaction; NULL is allowed */

RETURNS_NONNULL const char *database_directory(const Database *database); /* absolute */
bool database_is_durable(const Database *database);

typedef void (*FilesFreed)(void *context, const uint64_t *ids, size_t count);
/* The files of dropped tables and undone changes are deleted once no transaction can read them.
 * Whichever thread ends the last such transaction then calls this, holding none of the database's
 * locks, so that caches can forget them. Set it before the first transaction. */
void database_on_files_freed(Database *database, FilesFreed callback, void *context);

typedef struct FileRange {
    uint64_t first, count;
} FileRange;

/* File ids for one statement's LoadNode: one for each server that may run it. */
FileRange database_reserve_files(Database *database, uint64_t count);
/* Deletes what a failed statement wrote, once its servers have stopped. Files that a transaction
 * has taken stay. */
void database_discard_files(Database *database, FileRange files);

typedef enum {
    CHANGE_CREATE,     /* 42P07 if the table exists */
    CHANGE_REPLACE,    /* creates it, dropping any table of that name */
    CHANGE_APPEND,     /* 42P01 unless it exists */
    CHANGE_DROP,       /* likewise */
    CHANGE_SET_DEGREE, /* likewise */
    CHANGE_ANALYZE     /* likewise; sets Table.analyzed_at */
} ChangeKind;

static inline bool change_kind_creates(ChangeKind kind)
{
    return kind == CHANGE_CREATE || kind == CHANGE_REPLACE;
}

typedef struct TableChange {
    ChangeKind kind;
    const char *table_name;
    TableColumnList columns; /* CREATE and REPLACE; without statistics */
    uint32_t degree;         /* CREATE, REPLACE and SET_DEGREE; 0 stands for 1 */
    /* CREATE, REPLACE and APPEND: the rows that PLAN_LOAD emitted, if any, in any order. They are
     * binary. */
    LIST(Text) files;
} TableChange;
