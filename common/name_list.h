/* name_list.h: a NameList as a small set. */
#pragma once
#include "common/list.h"

#include <string.h>

/* Appends a copy of the name, unless the list has it. */
static inline void name_list_add_once(Arena *arena, NameList *names, const char *name)
{
    if (!names_have(names, name))
        LIST_APPEND(arena, names, arena_string(arena, name, strlen(name)));
}
