/* column_index.h: finds columns in a list in constant time, where column_position would take the
 * square of a wide table's width. The list may grow meanwhile, but must not otherwise change. */
#pragma once
#include "common/expressions/expr.h"

typedef struct ColumnIndex {
    Arena *arena;
    const ColumnList *columns;
    uint32_t *slots; /* each a position plus one, or 0 */
    size_t slot_count, indexed_count;
} ColumnIndex;

static inline ColumnIndex column_index_of(Arena *arena, const ColumnList *columns)
{
    return (ColumnIndex){.arena = arena, .columns = columns};
}

/* As column_position. */
size_t column_index_find(ColumnIndex *index, ColumnId column);
