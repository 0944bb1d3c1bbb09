#include "common/object_name.h"

const char *object_name(Arena *arena, const char *schema, const char *own_name)
{
    if (strcmp(schema, PUBLIC_SCHEMA) == 0)
        return own_name;
    return arena_format(arena, "%s%c%s", schema, SCHEMA_SEPARATOR, own_name);
}

const char *object_name_beside(Arena *arena, const char *neighbor, const char *own_name)
{
    return object_name(arena, object_schema(arena, neighbor), own_name);
}

const char *object_own_name(const char *stored)
{
    const char *separator = strchr(stored, SCHEMA_SEPARATOR);
    return separator != NULL ? separator + 1 : stored;
}

static Text schema_of(const char *stored)
{
    const char *separator = strchr(stored, SCHEMA_SEPARATOR);
    return separator != NULL ? (Text){stored, (size_t)(separator - stored)}
                             : text_of(PUBLIC_SCHEMA);
}

const char *object_schema(Arena *arena, const char *stored)
{
    const Text schema = schema_of(stored);
    return arena_string(arena, schema.bytes, schema.length);
}

bool object_is_in(const char *stored, const char *schema)
{
    return text_equal(schema_of(stored), text_of(schema));
}
