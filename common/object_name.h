/* object_name.h: the one string under which a table, view, index or function is stored.
 * In the schema public that is its own name. Elsewhere it is the schema's name, a separator that no
 * identifier may hold, and its own. Errors show the separator as a dot. */
#pragma once
#include "common/text.h"

#define PUBLIC_SCHEMA "public"
#define TEMPORARY_SCHEMA "pg_temp" /* each session has its own */
#define SCHEMA_SEPARATOR '\x1f'

RETURNS_NONNULL const char *object_name(Arena *arena, const char *schema, const char *own_name);
/* The name that `own_name` has in the schema of `neighbor`, which is a stored name. */
RETURNS_NONNULL const char *object_name_beside(Arena *arena, const char *neighbor,
                                               const char *own_name);

RETURNS_NONNULL const char *object_own_name(const char *stored);
RETURNS_NONNULL const char *object_schema(Arena *arena, const char *stored);
bool object_is_in(const char *stored, const char *schema);

static inline bool object_is_temporary(const char *stored)
{
    return object_is_in(stored, TEMPORARY_SCHEMA);
}
