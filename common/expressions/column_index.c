#include "common/expressions/column_index.h"

#include "common/hash.h"

enum { FEWEST_INDEXED = 64 };

static uint32_t *find_slot(const ColumnIndex *index, ColumnId column)
{
    for (size_t place = hash_integer(column);; place++) {
        uint32_t *slot = &index->slots[place & (index->slot_count - 1)];
        if (*slot == 0 || index->columns->items[*slot - 1] == column)
            return slot;
    }
}

static void catch_up(ColumnIndex *index)
{
    const ColumnList *columns = index->columns;
    if (index->slot_count < 2 * columns->count) {
        index->slot_count = MAX(index->slot_count, (size_t)FEWEST_INDEXED);
        while (index->slot_count < 4 * columns->count)
            index->slot_count *= 2;
        index->slots = ARENA_ZEROED(index->arena, uint32_t, index->slot_count);
        index->indexed_count = 0;
    }
    while (index->indexed_count < columns->count) {
        uint32_t *slot = find_slot(index, columns->items[index->indexed_count++]);
        if (*slot == 0)
            *slot = (uint32_t)index->indexed_count;
    }
}

size_t column_index_find(ColumnIndex *index, ColumnId column)
{
    if (index->columns->count < FEWEST_INDEXED)
        return column_position(index->columns, column);
    catch_up(index);
    return (size_t)*find_slot(index, column) - 1;
}
