/* tablespace.h: named sets of directories, stored as entries. */
#pragma once
#include "storage/transactions/transaction.h"

#define DEFAULT_TABLESPACE "users" /* the database's own directory */

typedef struct TablespaceDirectory {
    const char *path;    /* absolute; NULL for the database's own */
    uint64_t size_bytes; /* as declared, like the next */
    bool extends;
} TablespaceDirectory;

typedef struct Tablespace {
    const char *name;
    LIST(TablespaceDirectory) directories;
    uint64_t minimum_extent_bytes; /* these two are only shown */
    StorageClause storage;
} Tablespace;
typedef LIST(Tablespace) TablespaceList;

/* The first that is not NULL, or the default. */
static inline const char *tablespace_or(const char *own, const char *inherited)
{
    if (own != NULL)
        return own;
    return inherited != NULL ? inherited : DEFAULT_TABLESPACE;
}

bool tablespace_exists(Transaction *transaction, const char *name);
/* The default comes first. */
TablespaceList tablespaces_list(Transaction *transaction, Arena *arena);
void tablespace_write(Transaction *transaction, const Tablespace *tablespace);

/* Sets load->places from the tablespaces of its partitions, and `name` for its other rows. */
MUST_CHECK Status tablespaces_place_load(Transaction *transaction, Arena *arena, const char *name,
                                         LoadNode *load, Error *err);
