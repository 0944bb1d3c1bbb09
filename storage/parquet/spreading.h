/* spreading.h: puts NULLs between values, since Parquet stores none. */
#pragma once
#include "common/vectors/vector.h"

/* `presence` has a 1 for each row that takes the next value, and a 0 for each NULL. */
Vector spread_values(Arena *arena, const Vector *values, size_t value_count,
                     const uint8_t *presence, size_t row_count);
/* All NULL, and without `rows`. */
Vector spread_no_values(Arena *arena, TypeClass class, size_t row_count);
