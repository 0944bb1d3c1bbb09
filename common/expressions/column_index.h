/* column_index.h: a ListIndex of a list of columns. */
#pragma once
#include "common/expressions/expr.h"
#include "common/list_index.h"

typedef struct ColumnIndex {
    Arena *arena;
    const ColumnList *columns;
    ListIndex places;
} ColumnIndex;

static inline ColumnIndex column_index_of(Arena *arena, const ColumnList *columns)
{
    return (ColumnIndex){.arena = arena, .columns = columns};
}

/* As column_position. */
size_t column_index_find(ColumnIndex *index, ColumnId column);
