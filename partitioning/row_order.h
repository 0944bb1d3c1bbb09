/* row_order.h: the order of rows under ORDER BY, for sorts and for range table queues alike. */
#pragma once
#include "common/kernels/level.h"
#include "common/vectors/vector.h"
#include "proto/plan.h"

/* One sort key of some rows, as a plain array. It owns nothing. */
typedef struct KeyColumn {
    const void *values; /* signed integers of `width` bytes, doubles or Text */
    const uint8_t *nulls;
    TypeClass class;
    uint8_t width;
    bool is_descending, nulls_first;
} KeyColumn;

/* The vector's logical values, so that it compares with any other column of its type. Integers
 * take 8 bytes, or 16 if they need them. */
KeyColumn key_column_of(Arena *arena, SortKey key, const Vector *vector, size_t count);
/* That for each key, where vectors[k] holds key k. */
RETURNS_NONNULL KeyColumn *key_columns_of(Arena *arena, const SortKeyList *keys,
                                          const Vector *vectors, size_t count);

static inline Int128 key_column_exact(const KeyColumn *column, size_t row)
{
    if (column->width == sizeof(Int128))
        return ((const Int128 *)column->values)[row];
    return load_int(column->values, row, column->width);
}

static inline bool key_column_is_null(const KeyColumn *column, size_t row)
{
    return column->nulls != NULL && column->nulls[row] != 0;
}

static inline bool key_column_is_plain_int64(const KeyColumn *column)
{
    return column->class == CLASS_EXACT && column->width == sizeof(int64_t) &&
           column->nulls == NULL;
}

/* Below zero if the left row comes first, zero for a tie, else above zero. */
int rows_compare(const KeyColumn *left, size_t left_row, const KeyColumn *right, size_t right_row,
                 size_t key_count);

/* Gives each value a score, such that one with a lower score is less; or if `is_descending`,
 * greater. Scores compare among all vectors whose types have the class and scale of `type`, if the
 * same type is given for them. Returns whether they are exact: no other value has the score of any
 * of these. A NULL gets any score. */
bool order_scores(Arena *scratch, Type type, const Vector *vector, size_t count, bool is_descending,
                  int64_t *out);
