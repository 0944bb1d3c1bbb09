#include "common/list_index.h"

static const void *item_at(const ItemKind *kind, const void *items, size_t position)
{
    return (const char *)items + position * kind->bytes;
}

static uint32_t *find_slot(const ListIndex *index, const ItemKind *kind, const void *items,
                           const void *wanted)
{
    for (size_t place = kind->hash(wanted);; place++) {
        uint32_t *slot = &index->slots[place & (index->slot_count - 1)];
        if (*slot == 0 || kind->equal(item_at(kind, items, *slot - 1), wanted))
            return slot;
    }
}

static void catch_up(Arena *arena, ListIndex *index, const ItemKind *kind, const void *items,
                     size_t count)
{
    if (index->slot_count < 2 * count || index->indexed_count > count) {
        *index = (ListIndex){.slot_count = LIST_INDEX_FEWEST_ITEMS};
        while (index->slot_count < 4 * count)
            index->slot_count *= 2;
        index->slots = ARENA_ZEROED(arena, uint32_t, index->slot_count);
    }
    while (index->indexed_count < count) {
        uint32_t *slot =
            find_slot(index, kind, items, item_at(kind, items, index->indexed_count++));
        if (*slot == 0)
            *slot = (uint32_t)index->indexed_count;
    }
}

size_t list_index_find(Arena *arena, ListIndex *index, const ItemKind *kind, const void *items,
                       size_t count, const void *wanted)
{
    if (count >= LIST_INDEX_FEWEST_ITEMS) {
        catch_up(arena, index, kind, items, count);
        return (size_t)*find_slot(index, kind, items, wanted) - 1;
    }
    for (size_t position = 0; position < count; position++)
        if (kind->equal(item_at(kind, items, position), wanted))
            return position;
    return SIZE_MAX;
}
