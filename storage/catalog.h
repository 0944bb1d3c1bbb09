/* catalog.h: one version of a database's tables and entries, in memory. It changes only by records,
 * so opening a database, staging a change and committing it take the same path.
 *
 * Catalogs and their objects count their references, and never change while they have several.
 * Any thread may therefore read, copy or release a catalog that it holds. */
#pragma once
#include "storage/metadata.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Lineage Lineage;

/* One version of a table or an entry. An entry has no columns and no rows. */
typedef struct CatalogObject {
    atomic_size_t references;
    Arena arena;
    Lineage *lineage; /* shared by the versions of one table */
    uint32_t space;
    const char *value; /* of an entry */
    Contents contents;
    Table table; /* without what follows from the contents, while is_stale */

    /* The first reader brings the table up to date, so a version that nobody reads costs less. */
    atomic_bool is_stale;
    pthread_mutex_t refresh_mutex;
    Arena sample_arena;
} CatalogObject;

typedef struct Catalog {
    atomic_size_t references;
    Arena arena;
    LIST(CatalogObject *) objects; /* oldest first */
} Catalog;

/* The caller releases what these three return. */
RETURNS_NONNULL Catalog *catalog_create(void);
RETURNS_NONNULL Catalog *catalog_copy(const Catalog *source);
RETURNS_NONNULL Catalog *catalog_retain(Catalog *catalog);
/* Appends to `freed` the ids of the condemned files that no catalog holds any more. It may be NULL
 * where there can be none. A NULL catalog is allowed. */
void catalog_release(Catalog *catalog, Buffer *freed);

/* NULL if there is none. */
CatalogObject *catalog_find(const Catalog *catalog, uint32_t space, const char *name);
/* For a catalog with one reference. False, with nothing changed, if the packed ChangeRecord is
 * malformed or does not fit. */
bool catalog_apply(Catalog *catalog, Text record);

/* The table, with its statistics and sample. */
RETURNS_NONNULL const Table *catalog_object_table(CatalogObject *object);
/* A packed ChangeRecord that makes the same object. */
Text catalog_object_record(Arena *arena, const CatalogObject *object);
/* Says that this was a table's last committed version, so its files may go once all versions have.
 */
void catalog_object_condemn(CatalogObject *object);
