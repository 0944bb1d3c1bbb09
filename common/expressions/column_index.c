#include "common/expressions/column_index.h"

#include "common/hash.h"

static uint64_t hash_column(const void *column)
{
    return hash_integer(*(const ColumnId *)column);
}

static bool columns_equal(const void *left, const void *right)
{
    return *(const ColumnId *)left == *(const ColumnId *)right;
}

size_t column_index_find(ColumnIndex *index, ColumnId column)
{
    static const ItemKind kind = {sizeof(ColumnId), hash_column, columns_equal};
    if (index->columns->count < LIST_INDEX_FEWEST_ITEMS)
        return column_position(index->columns, column);
    return LIST_INDEX_FIND(index->arena, &index->places, &kind, index->columns, &column);
}
