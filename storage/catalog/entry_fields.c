#include "storage/catalog/entry_fields.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void entry_put_number(Buffer *out, int64_t number)
{
    buffer_format(out, "%" PRId64 " ", number);
}

void entry_put_string(Buffer *out, const char *string)
{
    entry_put_number(out, string != NULL ? (int64_t)strlen(string) : -1);
    if (string != NULL)
        buffer_format(out, "%s ", string);
}

int64_t entry_take_number(const char **next)
{
    char *end;
    const int64_t number = strtoll(*next, &end, 10);
    *next = end + (*end != '\0');
    return number;
}

const char *entry_take_string(Arena *arena, const char **next)
{
    const int64_t stated_length = entry_take_number(next);
    if (stated_length < 0)
        return NULL;
    const size_t length = strnlen(*next, (size_t)stated_length);
    const char *string = arena_string(arena, *next, length);
    *next += length + ((*next)[length] != '\0');
    return string;
}
