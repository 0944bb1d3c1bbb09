#include "partitioning/row_order.h"

#include <limits.h>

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

static bool score_ascending(Arena *scratch, Type type, const Vector *vector, size_t count,
                            int64_t *out)
{
    if (vector_class(vector) == CLASS_TEXT) {
        const Text *texts = vector_texts(scratch, vector, count);
        for (size_t row = 0; row < count; row++)
            out[row] = (int64_t)(text_ordered_prefix(texts[row]) >> 1);
        return false;
    }
    /* Values of such a type would often lie beyond 64 bits. */
    const bool is_rounded = type.scale > 0 && power_of_ten(type.precision) > INT64_MAX;
    const Vector ordered = vector_ordered(scratch, vector, count);
    if (vector->form == FORM_REAL ||
        (!is_rounded && ordered.min > INT64_MIN && ordered.max < INT64_MAX)) {
        vector_copy_integers(&ordered, count, sizeof *out, out);
        return true;
    }
    const Int128 *wide = vector_integers(scratch, vector, count, sizeof *wide);
    bool is_exact = !is_rounded;
    for (size_t row = 0; row < count; row++) {
        out[row] = is_rounded ? real_to_ordered((double)wide[row])
                              : (int64_t)MIN(MAX(wide[row], INT64_MIN), INT64_MAX);
        is_exact &= out[row] != INT64_MIN && out[row] != INT64_MAX;
    }
    return is_exact;
}

bool order_scores(Arena *scratch, Type type, const Vector *vector, size_t count, bool is_descending,
                  int64_t *out)
{
    const bool is_exact = score_ascending(scratch, type, vector, count, out);
    for (size_t row = 0; is_descending && row < count; row++)
        out[row] = ~out[row];
    return is_exact;
}
