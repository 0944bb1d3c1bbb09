/* names.h: the one place where a written name becomes a stored one (common/object_name.h).
 * A resolved name has the stored name as its text, and resolves to itself. */
#pragma once
#include "common/object_name.h"
#include "coordinator/bind/binding.h"

/* The schemas of the search path that exist and can hold tables, in order. */
NameList search_path_schemas(Arena *arena, const BindCatalog *catalog);
/* The first of those, or NULL. */
const char *current_schema(Arena *arena, const BindCatalog *catalog);
/* The catalog as stored text sees it: a bare name is in `schema`, or else in public. */
BindCatalog catalog_within(Arena *arena, const BindCatalog *catalog, const char *schema);

/* If nothing has the name, nothing has the result either. */
AstName resolve_name(Arena *arena, const BindCatalog *catalog, CatalogNames kind, AstName written);
/* For an object that is being made. */
MUST_CHECK Status resolve_new_name(Arena *arena, const BindCatalog *catalog, AstName *name,
                                   Error *err);
/* 3F000 if the name is written with a schema that does not exist. */
MUST_CHECK Status check_written_schema(const BindCatalog *catalog, const AstName *name, Error *err);
/* The schema that a name, or an OWNER of Oracle's views, stands for. NULL if there is none. */
const char *find_schema(const BindCatalog *catalog, const char *name);
MUST_CHECK Status refuse_unknown_schema(const char *name, int32_t position, Error *err);

/* Replaces *tree by a copy in which all that it makes, changes or drops is resolved. */
MUST_CHECK Status resolve_statement_names(Binder *binder, const AstStatement **tree);
