/* database.h: a database directory, as the one job that writes it sees it.
 * It belongs to the coordinator, and one thread uses it at a time. */
#pragma once
#include "common/error.h"
#include "storage/table.h"

typedef struct Database Database;

/* Opens the directory, or creates it, and locks out other jobs until database_close. */
MUST_CHECK Status database_open(const char *directory, Database **out, Error *err);
/* A new database under `parent`, which is never synced and is removed by database_close. */
MUST_CHECK Status database_open_temporary(const char *parent, Database **out, Error *err);
void database_close(Database *database); /* NULL is allowed */

RETURNS_NONNULL const char *database_directory(const Database *database); /* absolute */
bool database_is_durable(const Database *database);

/* Names match byte for byte; NULL if none does. A table is valid until the next commit. */
const Table *database_find_table(Database *database, const char *name);
/* Appends the name of every table, oldest first. The names are valid until the next commit. */
void database_list_tables(const Database *database, Arena *arena, NameList *out);

typedef struct FileRange {
    uint64_t first, count;
} FileRange;

/* File ids for one statement's LoadNode: one for each server that may run it. */
FileRange database_reserve_files(Database *database, uint64_t count);
/* Deletes what a failed statement wrote, once its servers have stopped. Committed files stay. */
void database_discard_files(Database *database, FileRange files);

typedef enum {
    CHANGE_CREATE,  /* 42P07 if the table exists */
    CHANGE_REPLACE, /* creates it, dropping any table of that name */
    CHANGE_APPEND,  /* 42P01 unless it exists */
    CHANGE_DROP     /* likewise */
} ChangeKind;

typedef struct TableChange {
    ChangeKind kind;
    const char *table_name;
    TableColumnList columns; /* CREATE and REPLACE; without statistics */
    /* All but DROP: the rows that PLAN_LOAD emitted, if any, in any order. They are binary. */
    LIST(Text) files;
} TableChange;

typedef struct CommitResult {
    uint64_t row_count;            /* of the files */
    LIST(uint64_t) freed_file_ids; /* now deleted; for extent_cache_forget on every node */
} CommitResult;

/* Makes the whole change, durably, or none of it. *out is in the arena. */
MUST_CHECK Status database_commit(Database *database, Arena *arena, const TableChange *change,
                                  CommitResult *out, Error *err);
