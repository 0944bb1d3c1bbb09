/* catalog.h: one version of a database's tables and entries, in memory. It changes only by packed
 * Changes, so opening a database, staging a change and committing it take the same path.
 *
 * A catalog counts its references, and never changes while it has several. Any thread may
 * therefore read, copy or release a catalog that it holds. */
#pragma once
#include "storage/catalog/footprint.h"
#include "storage/catalog/object.h"

typedef struct Catalog {
    atomic_size_t references;
    FileRegistry *registry;
    Footprint *last_footprint;
    Arena arena;
    LIST(CatalogObject *) objects; /* oldest first */
} Catalog;

/* The caller releases what these three return. */
RETURNS_NONNULL Catalog *catalog_create(FileRegistry *registry);
RETURNS_NONNULL Catalog *catalog_copy(const Catalog *source);
RETURNS_NONNULL Catalog *catalog_retain(Catalog *catalog);
void catalog_release(Catalog *catalog); /* NULL is allowed */

/* NULL if there is none. */
CatalogObject *catalog_find(const Catalog *catalog, uint32_t space, const char *name);
CatalogObject *catalog_find_id(const Catalog *catalog, uint32_t id);
/* The view or table that has this name, or the table that has such an index. */
CatalogObject *catalog_find_relation(const Catalog *catalog, const char *name);

/* For a catalog with one reference. False, with nothing changed, if the record is malformed or
 * does not fit, as when a name is taken. */
bool catalog_apply(Catalog *catalog, Text record, Arena *scratch);
bool catalog_apply_change(Catalog *catalog, const Change *change);
