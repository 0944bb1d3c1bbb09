#include "common/list.h"

#include <string.h>

void *list_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_bytes)
{
    if (count < *capacity)
        return items;
    *capacity = MAX(2 * count, (size_t)4);
    void *moved = arena_allocate(arena, *capacity * item_bytes);
    return count == 0 ? moved : memcpy(moved, items, count * item_bytes);
}
