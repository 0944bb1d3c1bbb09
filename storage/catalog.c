#include "storage/catalog.h"

#include "common/memory.h"

static CatalogEntry *add_entry(Catalog *catalog, const ChangeRecord *record)
{
    CatalogEntry *entry = memory_allocate_zeroed(sizeof *entry);
    Arena *arena = &entry->arena;
    entry->table.name = arena_string(arena, record->table_name, strlen(record->table_name));
    LIST_EXTEND(arena, &entry->table.columns, &record->columns);
    FOR_EACH (column, &entry->table.columns)
        column->name = arena_string(arena, column->name, strlen(column->name));
    entry->contents = contents_create(record->columns.count);
    entry->contents.has_new_sample = true;
    *(CatalogEntry **)buffer_extend(&catalog->entries, sizeof(CatalogEntry *)) = entry;
    return entry;
}

static void destroy_entry(CatalogEntry *entry)
{
    contents_destroy(&entry->contents);
    arena_destroy(&entry->sample_arena);
    arena_destroy(&entry->arena);
    memory_free(entry, sizeof *entry);
}

static void remove_entry(Catalog *catalog, CatalogEntry *entry)
{
    CatalogEntry **entries = catalog_entries(catalog);
    size_t kept = 0;
    for (size_t index = 0; index < catalog_count(catalog); index++)
        if (entries[index] != entry)
            entries[kept++] = entries[index];
    catalog->entries.length = kept * sizeof(CatalogEntry *);
    destroy_entry(entry);
}

void catalog_destroy(Catalog *catalog)
{
    for (size_t index = 0; index < catalog_count(catalog); index++)
        destroy_entry(catalog_entries(catalog)[index]);
    buffer_destroy(&catalog->entries);
}

CatalogEntry *catalog_find(const Catalog *catalog, const char *name)
{
    for (size_t index = 0; index < catalog_count(catalog); index++)
        if (strcmp(catalog_entries(catalog)[index]->table.name, name) == 0)
            return catalog_entries(catalog)[index];
    return NULL;
}

const Table *catalog_entry_table(CatalogEntry *entry)
{
    Table *table = &entry->table;
    if (!entry->is_stale)
        return table;
    table->extents = contents_extents(&entry->contents);
    table->row_count = entry->contents.row_count;
    for (size_t column = 0; column < table->columns.count; column++)
        table->columns.items[column].statistics = contents_statistics(&entry->contents, column);
    if (entry->contents.has_new_sample) {
        arena_reset(&entry->sample_arena);
        table->sample =
            sample_batch(&entry->sample_arena, &entry->contents.sample, &table->columns);
    }
    entry->is_stale = entry->contents.has_new_sample = false;
    return table;
}

static bool record_fits(const ChangeRecord *record, const CatalogEntry *entry)
{
    if (record->kind == CHANGE_DROP)
        return entry != NULL;
    if (record->kind == CHANGE_APPEND)
        return entry != NULL && record->column_count == entry->contents.column_count;
    return record->column_count == record->columns.count &&
           (entry == NULL || record->kind == CHANGE_REPLACE);
}

static void add_rows(Catalog *catalog, CatalogEntry *entry, const ChangeRecord *record)
{
    const size_t first_new = contents_extents(&entry->contents).count;
    change_record_add_rows(record, &entry->contents);
    entry->is_stale = true;
    const ExtentList extents = contents_extents(&entry->contents);
    for (size_t index = first_new; index < extents.count; index++)
        catalog->highest_file_id = MAX(catalog->highest_file_id, extents.items[index].file_id);
}

static bool apply_record(Catalog *catalog, const ChangeRecord *record)
{
    CatalogEntry *entry = catalog_find(catalog, record->table_name);
    if (!record_fits(record, entry))
        return false;
    if (record->kind == CHANGE_APPEND) {
        add_rows(catalog, entry, record);
        return true;
    }
    if (entry != NULL)
        remove_entry(catalog, entry);
    if (record->kind != CHANGE_DROP)
        add_rows(catalog, add_entry(catalog, record), record);
    return true;
}

bool catalog_apply(Catalog *catalog, Text record)
{
    Arena scratch = {0};
    ChangeRecord change;
    const bool is_applied =
        change_record_unpack(&scratch, record, &change) && apply_record(catalog, &change);
    arena_destroy(&scratch);
    return is_applied;
}

const Text *catalog_records(Arena *arena, const Catalog *catalog)
{
    Text *records = ARENA_ARRAY(arena, Text, catalog_count(catalog));
    for (size_t index = 0; index < catalog_count(catalog); index++) {
        const CatalogEntry *entry = catalog_entries(catalog)[index];
        const TableChange change = {.kind = CHANGE_CREATE,
                                    .table_name = entry->table.name,
                                    .columns = entry->table.columns};
        records[index] = change_record_pack(arena, &change, &entry->contents);
    }
    return records;
}
