/* catalog.h: the committed tables, in memory. They change only by records, so opening a database
 * and committing to it take the same path. A zeroed Catalog is empty. */
#pragma once
#include "storage/metadata.h"

typedef struct CatalogEntry {
    Arena arena, sample_arena;
    Contents contents;
    Table table; /* its name and columns are always right; the rest, unless is_stale */
    bool is_stale;
} CatalogEntry;

typedef struct Catalog {
    Buffer entries;           /* CatalogEntry *, oldest first */
    uint64_t highest_file_id; /* of all the records so far */
} Catalog;

void catalog_destroy(Catalog *catalog);

static inline size_t catalog_count(const Catalog *catalog)
{
    return catalog->entries.length / sizeof(CatalogEntry *);
}

static inline CatalogEntry **catalog_entries(const Catalog *catalog)
{
    return (CatalogEntry **)catalog->entries.bytes;
}

/* NULL if there is none. */
CatalogEntry *catalog_find(const Catalog *catalog, const char *name);
/* The table, with its statistics and sample brought up to date. */
RETURNS_NONNULL const Table *catalog_entry_table(CatalogEntry *entry);

/* False, with nothing changed, if the record is malformed or does not fit the tables. */
bool catalog_apply(Catalog *catalog, Text record);
/* A record per table, which together make the same catalog. */
RETURNS_NONNULL const Text *catalog_records(Arena *arena, const Catalog *catalog);
