#include "storage/catalog.h"

#include "common/memory.h"

struct Lineage {
    atomic_size_t references;
    Buffer condemned_files; /* uint64_t */
};

static bool drop_reference(atomic_size_t *references)
{
    return atomic_fetch_sub(references, 1) == 1;
}

/* Takes a name, an id, columns and the like from `definition`. */
static CatalogObject *create_object(const ChangeRecord *definition, Contents contents,
                                    Lineage *lineage)
{
    CatalogObject *object = memory_allocate_zeroed(sizeof *object);
    Arena *arena = &object->arena;
    object->references = 1;
    object->lineage = lineage;
    lineage->references++;
    object->space = definition->space;
    object->value = arena_string(arena, definition->value, strlen(definition->value));
    object->contents = contents;
    object->contents.has_new_sample = true;
    object->table = (Table){.name = arena_string(arena, definition->name, strlen(definition->name)),
                            .id = definition->id,
                            .degree = definition->degree,
                            .changed_at = definition->changed_at,
                            .analyzed_at = definition->analyzed_at};
    /* Field by field, since a reader may be filling in the source's statistics. */
    FOR_EACH (column, &definition->columns)
        LIST_APPEND(arena, &object->table.columns,
                    (TableColumn){.name = arena_string(arena, column->name, strlen(column->name)),
                                  .type = column->type,
                                  .is_required = column->is_required});
    object->is_stale = true;
    pthread_mutex_init(&object->refresh_mutex, NULL);
    return object;
}

static void release_lineage(Lineage *lineage, Buffer *freed)
{
    if (!drop_reference(&lineage->references))
        return;
    if (lineage->condemned_files.length > 0)
        buffer_append(freed, lineage->condemned_files.bytes, lineage->condemned_files.length);
    buffer_destroy(&lineage->condemned_files);
    memory_free(lineage, sizeof *lineage);
}

static void release_object(CatalogObject *object, Buffer *freed)
{
    if (!drop_reference(&object->references))
        return;
    release_lineage(object->lineage, freed);
    pthread_mutex_destroy(&object->refresh_mutex);
    contents_destroy(&object->contents);
    arena_destroy(&object->sample_arena);
    arena_destroy(&object->arena);
    memory_free(object, sizeof *object);
}

static ChangeRecord definition_of(const CatalogObject *object)
{
    return (ChangeRecord){.kind = CHANGE_CREATE,
                          .space = object->space,
                          .name = object->table.name,
                          .id = object->table.id,
                          .value = object->value,
                          .columns = object->table.columns,
                          .degree = object->table.degree,
                          .changed_at = object->table.changed_at,
                          .analyzed_at = object->table.analyzed_at};
}

Text catalog_object_record(Arena *arena, const CatalogObject *object)
{
    const ChangeRecord definition = definition_of(object);
    return change_record_pack(arena, &definition, &object->contents);
}

void catalog_object_condemn(CatalogObject *object)
{
    if (object->lineage->condemned_files.length == 0)
        contents_list_files(&object->contents, &object->lineage->condemned_files);
}

static void refresh_table(CatalogObject *object)
{
    Table *table = &object->table;
    table->extents = contents_extents(&object->contents);
    table->row_count = object->contents.row_count;
    table->disk_bytes = object->contents.disk_bytes;
    for (size_t column = 0; column < table->columns.count; column++)
        table->columns.items[column].statistics = contents_statistics(&object->contents, column);
    if (object->contents.has_new_sample) {
        arena_reset(&object->sample_arena);
        table->sample =
            sample_batch(&object->sample_arena, &object->contents.sample, &table->columns);
    }
    object->contents.has_new_sample = false;
    object->is_stale = false;
}

const Table *catalog_object_table(CatalogObject *object)
{
    if (object->is_stale) {
        pthread_mutex_lock(&object->refresh_mutex);
        if (object->is_stale)
            refresh_table(object);
        pthread_mutex_unlock(&object->refresh_mutex);
    }
    return &object->table;
}

Catalog *catalog_create(void)
{
    Catalog *catalog = memory_allocate_zeroed(sizeof *catalog);
    catalog->references = 1;
    return catalog;
}

Catalog *catalog_copy(const Catalog *source)
{
    Catalog *copy = catalog_create();
    FOR_EACH (object, &source->objects) {
        (*object)->references++;
        LIST_APPEND(&copy->arena, &copy->objects, *object);
    }
    return copy;
}

Catalog *catalog_retain(Catalog *catalog)
{
    catalog->references++;
    return catalog;
}

void catalog_release(Catalog *catalog, Buffer *freed)
{
    if (catalog == NULL || !drop_reference(&catalog->references))
        return;
    FOR_EACH (object, &catalog->objects)
        release_object(*object, freed);
    arena_destroy(&catalog->arena);
    memory_free(catalog, sizeof *catalog);
}

static CatalogObject **find_slot(const Catalog *catalog, uint32_t space, const char *name)
{
    FOR_EACH (slot, &catalog->objects)
        if ((*slot)->space == space && strcmp((*slot)->table.name, name) == 0)
            return slot;
    return NULL;
}

CatalogObject *catalog_find(const Catalog *catalog, uint32_t space, const char *name)
{
    CatalogObject **slot = find_slot(catalog, space, name);
    return slot == NULL ? NULL : *slot;
}

/* Here and in make_private no file is freed: whoever applies a record to a copy holds its source.
 */
static void remove_object(Catalog *catalog, CatalogObject **slot)
{
    release_object(*slot, NULL);
    CatalogObject **end = catalog->objects.items + --catalog->objects.count;
    memmove((void *)slot, (const void *)(slot + 1), (size_t)(end - slot) * sizeof(CatalogObject *));
}

static CatalogObject *make_private(CatalogObject **slot)
{
    CatalogObject *shared = *slot;
    if (shared->references > 1) {
        const ChangeRecord definition = definition_of(shared);
        *slot = create_object(&definition, contents_copy(&shared->contents), shared->lineage);
        release_object(shared, NULL);
    }
    return *slot;
}

static void alter_table(CatalogObject *object, const ChangeRecord *record)
{
    if (record->kind == CHANGE_ANALYZE) {
        object->table.analyzed_at = record->analyzed_at;
        return;
    }
    object->table.changed_at = MAX(object->table.changed_at, record->changed_at);
    if (record->kind == CHANGE_SET_DEGREE) {
        object->table.degree = record->degree;
    } else {
        change_record_add_rows(record, &object->contents);
        object->is_stale = true;
    }
}

static bool add_object(Catalog *catalog, CatalogObject **existing, const ChangeRecord *record)
{
    if (record->column_count != record->columns.count ||
        (existing != NULL && record->kind != CHANGE_REPLACE))
        return false;
    if (existing != NULL)
        remove_object(catalog, existing);
    CatalogObject *object = create_object(record, contents_create(record->column_count),
                                          memory_allocate_zeroed(sizeof(Lineage)));
    change_record_add_rows(record, &object->contents);
    LIST_APPEND(&catalog->arena, &catalog->objects, object);
    return true;
}

static bool apply_record(Catalog *catalog, const ChangeRecord *record)
{
    CatalogObject **slot = find_slot(catalog, record->space, record->name);
    if (change_kind_creates(record->kind))
        return add_object(catalog, slot, record);
    if (slot == NULL || (*slot)->table.id != record->id ||
        (record->kind == CHANGE_APPEND && record->column_count != (*slot)->contents.column_count))
        return false;
    if (record->kind == CHANGE_DROP)
        remove_object(catalog, slot);
    else
        alter_table(make_private(slot), record);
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
