#include "coordinator/bind/catalog/names.h"

#include "coordinator/sql/identifiers.h"
#include "coordinator/sql/qualified_names.h"

#include <strings.h>

static bool is_schema(const BindCatalog *catalog, const char *name)
{
    return strcmp(name, PUBLIC_SCHEMA) == 0 || strcmp(name, TEMPORARY_SCHEMA) == 0 ||
           (catalog->has_schema != NULL && catalog->has_schema(catalog->context, name));
}

const char *find_schema(const BindCatalog *catalog, const char *name)
{
    if (is_schema(catalog, name))
        return name;
    return catalog->user != NULL && strcasecmp(name, catalog->user) == 0 ? PUBLIC_SCHEMA : NULL;
}

Status refuse_unknown_schema(const char *name, int32_t position, Error *err)
{
    return error_at(err, position, SQLSTATE_INVALID_SCHEMA_NAME, "schema \"%s\" does not exist",
                    name);
}

Status check_written_schema(const BindCatalog *catalog, const AstName *name, Error *err)
{
    const char *schema = name->schema;
    if (schema == NULL || is_system_schema(schema) || find_schema(catalog, schema) != NULL)
        return STATUS_OK;
    return refuse_unknown_schema(schema, name->position, err);
}

NameList search_path_schemas(Arena *arena, const BindCatalog *catalog)
{
    const NameList written = identifier_split(
        arena, text_of(catalog->search_path != NULL ? catalog->search_path : PUBLIC_SCHEMA));
    NameList schemas = {0};
    FOR_EACH (entry, &written) {
        const char *name = strcmp(*entry, "$user") == 0 ? catalog->user : *entry;
        if (name != NULL && is_schema(catalog, name))
            LIST_APPEND(arena, &schemas, name);
    }
    return schemas;
}

const char *current_schema(Arena *arena, const BindCatalog *catalog)
{
    const NameList schemas = search_path_schemas(arena, catalog);
    return schemas.count > 0 ? schemas.items[0] : NULL;
}

BindCatalog catalog_within(Arena *arena, const BindCatalog *catalog, const char *schema)
{
    BindCatalog inner = *catalog;
    inner.search_path = arena_format(arena, "%s," PUBLIC_SCHEMA, identifier_quote(arena, schema));
    inner.has_temporary = false;
    inner.found_names = NULL;
    return inner;
}

static bool exists(const BindCatalog *catalog, CatalogNames kind, const char *stored)
{
    void *context = catalog->context;
    if (kind == NAMES_OF_FUNCTIONS)
        return catalog->find_function != NULL && catalog->find_function(context, stored) != NULL;
    return catalog->find_table(context, stored) != NULL ||
           catalog->find_view(context, stored) != NULL ||
           (catalog->find_index_owner != NULL &&
            catalog->find_index_owner(context, stored) != NULL);
}

static const char *search_schemas(Arena *arena, const BindCatalog *catalog, CatalogNames kind,
                                  const char *name)
{
    if (catalog->has_temporary && kind == NAMES_OF_RELATIONS &&
        exists(catalog, kind, object_name(arena, TEMPORARY_SCHEMA, name)))
        return TEMPORARY_SCHEMA;
    const NameList schemas = search_path_schemas(arena, catalog);
    if (schemas.count == 0)
        return SYSTEM_SCHEMA;
    for (size_t index = 0; schemas.count > 1 && index < schemas.count; index++)
        if (exists(catalog, kind, object_name(arena, schemas.items[index], name)))
            return schemas.items[index];
    return schemas.items[0];
}

static AstName in_schema(Arena *arena, AstName name, const char *schema)
{
    name.text = object_name(arena, schema, object_own_name(name.text));
    name.schema = schema;
    return name;
}

AstName resolve_name(Arena *arena, const BindCatalog *catalog, CatalogNames kind, AstName written)
{
    const char *schema = written.schema != NULL
                             ? find_schema(catalog, written.schema)
                             : search_schemas(arena, catalog, kind, written.text);
    const AstName resolved = in_schema(arena, written, schema != NULL ? schema : written.schema);
    if (catalog->found_names != NULL && exists(catalog, kind, resolved.text))
        LIST_APPEND(arena, catalog->found_names, (FoundName){written, resolved.schema});
    return resolved;
}

Status resolve_new_name(Arena *arena, const BindCatalog *catalog, AstName *name, Error *err)
{
    TRY(check_written_schema(catalog, name, err));
    const char *schema =
        name->schema != NULL ? find_schema(catalog, name->schema) : current_schema(arena, catalog);
    if (schema == NULL) {
        error_fill(err, name->position, SQLSTATE_INVALID_SCHEMA_NAME,
                   "there is no schema to create \"%s\" in", name->text);
        return error_hint(err, "Write one before the name, or put one in search_path.");
    }
    *name = in_schema(arena, *name, schema);
    return STATUS_OK;
}
