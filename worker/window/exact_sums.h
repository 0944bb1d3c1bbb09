/* exact_sums.h: the sum of any frame of an exact column, as a difference of prefix sums. */
#pragma once
#include "worker/window/frames.h"

typedef struct ExactSums {
    Vector shape; /* of the sums */
    /* By place, and one past the last: the sum before it, as wide as the shape. Where a sum might
     * overflow, these add the values' low 64 bits, and `high_prefixes` the rest. */
    char *prefixes;
    UInt128 *high_prefixes;
} ExactSums;

MUST_CHECK Status exact_sums_build(ExactSums *sums, Crew *crew, const Sheet *sheet,
                                   const Vector *column, Error *err);
/* An empty frame gives 0. */
MUST_CHECK Status exact_sums_find(const ExactSums *sums, const Frames *frames, size_t count,
                                  Arena *arena, Vector *out, Error *err);

/* high * 2^64 + low, unless that has too many digits. */
MUST_CHECK Status join_sum_halves(Int128 high, UInt128 low, Int128 *out, Error *err);
