#include "partitioning/row_order.h"

KeyColumn key_column_of(Arena *arena, SortKey key, const Vector *vector, size_t count)
{
    KeyColumn column = {.nulls = vector_nulls(arena, vector, count),
                        .class = vector_class(vector),
                        .is_descending = key.is_descending,
                        .nulls_first = key.nulls_first};
    if (column.class == CLASS_TEXT) {
        column.width = sizeof(Text);
        column.values = vector_texts(arena, vector, count);
    } else if (column.class == CLASS_REAL) {
        column.width = sizeof(double);
        column.values = vector_reals(arena, vector, count);
    } else {
        column.width = vector_fits_int64(vector) ? sizeof(int64_t) : sizeof(Int128);
        column.values = vector_integers(arena, vector, count, column.width);
    }
    return column;
}

KeyColumn *key_columns_of(Arena *arena, const SortKeyList *keys, const Vector *vectors,
                          size_t count)
{
    KeyColumn *columns = ARENA_ARRAY(arena, KeyColumn, keys->count);
    for (size_t key = 0; key < keys->count; key++)
        columns[key] = key_column_of(arena, keys->items[key], &vectors[key], count);
    return columns;
}

static int compare_values(const KeyColumn *left, size_t left_row, const KeyColumn *right,
                          size_t right_row)
{
    if (left->class == CLASS_TEXT)
        return text_compare(((const Text *)left->values)[left_row],
                            ((const Text *)right->values)[right_row]);
    if (left->class == CLASS_REAL) {
        const int64_t first = real_to_ordered(((const double *)left->values)[left_row]);
        const int64_t second = real_to_ordered(((const double *)right->values)[right_row]);
        return (first > second) - (first < second);
    }
    const Int128 first = key_column_exact(left, left_row);
    const Int128 second = key_column_exact(right, right_row);
    return (first > second) - (first < second);
}

int rows_compare(const KeyColumn *left, size_t left_row, const KeyColumn *right, size_t right_row,
                 size_t key_count)
{
    for (size_t key = 0; key < key_count; key++) {
        const bool is_null = key_column_is_null(&left[key], left_row);
        if (is_null != key_column_is_null(&right[key], right_row))
            return is_null == left[key].nulls_first ? -1 : 1;
        const int order =
            is_null ? 0 : compare_values(&left[key], left_row, &right[key], right_row);
        if (order != 0)
            return (order < 0) != left[key].is_descending ? -1 : 1;
    }
    return 0;
}
