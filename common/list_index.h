/* list_index.h: searches a list in constant time, where looking for each item of a wide table's
 * lists would take the square of its width. The list may grow between searches. An item that is
 * changed in place may be missed, but is never taken for another. A zeroed ListIndex is ready. */
#pragma once
#include "common/arena.h"

typedef struct ListIndex {
    uint32_t *slots; /* each a position plus one, or 0 */
    size_t slot_count, indexed_count;
} ListIndex;

typedef struct ItemKind {
    size_t bytes;
    uint64_t (*hash)(const void *item);
    bool (*equal)(const void *left, const void *right);
} ItemKind;

/* A shorter list is quicker to search from its start. */
enum { LIST_INDEX_FEWEST_ITEMS = 64 };

/* The position of the first item that equals `wanted`, or SIZE_MAX. */
size_t list_index_find(Arena *arena, ListIndex *index, const ItemKind *kind, const void *items,
                       size_t count, const void *wanted);
#define LIST_INDEX_FIND(arena, index, kind, list, wanted) \
    list_index_find(arena, index, kind, (list)->items, (list)->count, wanted)
