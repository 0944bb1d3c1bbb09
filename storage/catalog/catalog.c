#include "storage/catalog/catalog.h"

#include "common/memory.h"
#include "common/object_name.h"
#include "storage/catalog/definition.h"
#include "storage/transactions/transaction.h"

enum { SPACE_SCHEMAS = SPACE_OF_FIRST_ENTRY_KIND + ENTRY_SCHEMA };

static Catalog *start_catalog(FileRegistry *registry, Footprint *last_footprint)
{
    Catalog *catalog = memory_allocate(sizeof *catalog);
    *catalog = (Catalog){.references = 1, .registry = registry, .last_footprint = last_footprint};
    return catalog;
}

Catalog *catalog_create(FileRegistry *registry)
{
    return start_catalog(registry, footprint_create());
}

Catalog *catalog_copy(const Catalog *source)
{
    Catalog *copy = start_catalog(source->registry, footprint_retain(source->last_footprint));
    FOR_EACH (object, &source->objects)
        LIST_APPEND(&copy->arena, &copy->objects, object_retain(*object));
    return copy;
}

Catalog *catalog_retain(Catalog *catalog)
{
    catalog->references++;
    return catalog;
}

void catalog_release(Catalog *catalog)
{
    if (catalog == NULL || atomic_fetch_sub(&catalog->references, 1) > 1)
        return;
    FOR_EACH (object, &catalog->objects)
        object_release(*object);
    footprint_release(catalog->last_footprint);
    arena_destroy(&catalog->arena);
    memory_free(catalog, sizeof *catalog);
}

CatalogObject *catalog_find(const Catalog *catalog, uint32_t space, const char *name)
{
    const uint64_t marks = object_name_marks(name);
    FOR_EACH (object, &catalog->objects)
        if (object_has_marks(*object, marks) && (*object)->space == space &&
            strcmp((*object)->description->name, name) == 0)
            return *object;
    return NULL;
}

static CatalogObject **find_slot(const Catalog *catalog, uint32_t id)
{
    FOR_EACH (slot, &catalog->objects)
        if ((*slot)->id == id)
            return slot;
    return NULL;
}

CatalogObject *catalog_find_id(const Catalog *catalog, uint32_t id)
{
    CatalogObject **slot = find_slot(catalog, id);
    return slot == NULL ? NULL : *slot;
}

CatalogObject *catalog_find_relation(const Catalog *catalog, const char *name)
{
    const uint64_t marks = object_name_marks(name);
    FOR_EACH (object, &catalog->objects) {
        const Description *description = (*object)->description;
        if (object_has_marks(*object, marks) && (*object)->space <= SPACE_VIEWS &&
            (strcmp(description->name, name) == 0 ||
             definition_find_index(&description->definition, name) != NULL))
            return *object;
    }
    return NULL;
}

static bool is_other(const CatalogObject *found, const CatalogObject *object)
{
    return found != NULL && found->id != object->id;
}

static bool has_taken_name(const Catalog *catalog, const CatalogObject *object)
{
    const Description *description = object->description;
    if (object->space > SPACE_VIEWS)
        return is_other(catalog_find(catalog, object->space, description->name), object);
    FOR_EACH (index, &description->definition.indexes)
        if (is_other(catalog_find_relation(catalog, index->name), object))
            return true;
    return is_other(catalog_find_relation(catalog, description->name), object);
}

static bool has_schema_for(const Catalog *catalog, const char *name)
{
    if (object_is_in(name, PUBLIC_SCHEMA) || object_is_temporary(name))
        return true;
    FOR_EACH (object, &catalog->objects)
        if ((*object)->space == SPACE_SCHEMAS && object_is_in(name, (*object)->description->name))
            return true;
    return false;
}

static bool has_members(const Catalog *catalog, const CatalogObject *schema)
{
    FOR_EACH (object, &catalog->objects)
        if (object_is_in((*object)->description->name, schema->description->name))
            return true;
    return false;
}

static void remove_object(Catalog *catalog, CatalogObject **slot)
{
    object_release(*slot);
    CatalogObject **end = catalog->objects.items + --catalog->objects.count;
    memmove((void *)slot, (const void *)(slot + 1), (size_t)(end - slot) * sizeof(CatalogObject *));
}

static bool put_object(Catalog *catalog, CatalogObject **slot, const Change *change)
{
    const CatalogObject *source = change->kind == CHANGE_PUT ? NULL : *slot;
    CatalogObject *object = object_change(source, catalog->registry, change);
    if (object == NULL)
        return false;
    if ((source == NULL || change->kind == CHANGE_DEFINE) &&
        (has_taken_name(catalog, object) || !has_schema_for(catalog, object->description->name))) {
        object_release(object);
        return false;
    }
    if (slot == NULL) {
        LIST_APPEND(&catalog->arena, &catalog->objects, object);
    } else {
        object_release(*slot);
        *slot = object;
    }
    return true;
}

bool catalog_apply_change(Catalog *catalog, const Change *change)
{
    CatalogObject **slot = find_slot(catalog, change->id);
    if (slot == NULL)
        return change->kind == CHANGE_PUT && put_object(catalog, NULL, change);
    if (change->kind != CHANGE_DROP)
        return put_object(catalog, slot, change);
    if ((*slot)->space == SPACE_SCHEMAS && has_members(catalog, *slot))
        return false;
    remove_object(catalog, slot);
    return true;
}

bool catalog_apply(Catalog *catalog, Text record, Arena *scratch)
{
    Change change;
    return change_unpack(scratch, record, &change) && catalog_apply_change(catalog, &change);
}
