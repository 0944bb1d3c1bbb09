/* blend.h: makes one vector of several, each of which gives some of the rows. */
#pragma once
#include "common/vectors/vector.h"

typedef struct Branch {
    const uint8_t *marks;
    Vector value;
} Branch;
typedef LIST(Branch) BranchList;

/* The branches have one class. Each row is marked in at least one, and comes from the last such. */
Vector vectors_blend(Arena *arena, const BranchList *branches, size_t count);
/* Marked rows from `chosen`, and the rest from `other`. */
Vector vectors_choose(Arena *arena, const uint8_t *marks, const Vector *chosen, const Vector *other,
                      size_t count);

bool vector_is_null_constant(const Vector *vector);
