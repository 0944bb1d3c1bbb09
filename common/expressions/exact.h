/* exact.h: arithmetic and tests on whole vectors of exact values, in the narrowest lanes that their
 * bounds allow. All of it ignores NULLs: the caller sets those of a result. */
#pragma once
#include "common/expressions/expr.h"
#include "common/vectors/vector.h"

typedef enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO } Rounding;

static inline bool exact_is_uniform(const Vector *vector)
{
    return vector->min == vector->max;
}

Vector exact_constant(Arena *arena, Int128 value);
/* Plain integers of the least width that the bounds allow. */
Vector exact_narrowed(Arena *arena, const Vector *vector, size_t count);
/* Finds the bounds of at least one value, and narrows the values to them. */
Vector exact_from_wide(Arena *arena, const Int128 *values, size_t count);
/* The stored integers in row order, at the vector's own width. */
const void *exact_stored(Arena *arena, const Vector *vector, size_t count);
/* Without `rows` or a shift, and at most 8 bytes wide. The values must fit 64 bits. */
Vector exact_in_lanes(Arena *arena, const Vector *vector, size_t count);

/* How many trailing zeros every value is known to have. */
unsigned exact_spare_zeros(const Vector *vector);
/* Divides by a power of ten that exact_spare_zeros allows. No value moves. */
Vector exact_drop_zeros(Arena *arena, const Vector *vector, unsigned zeros);
/* Multiplies by a power of ten, unless the bounds would pass 38 digits. No value moves. */
bool exact_add_zeros(Arena *arena, Vector *vector, unsigned zeros);

/* Divides by a power of ten, up to the 38th. */
Int128 round_off_digits(Int128 value, unsigned digits, Rounding rounding);
Vector exact_round_off(Arena *arena, const Vector *vector, unsigned digits, Rounding rounding,
                       size_t count);

/* These two give false where the bounds call for checked 128-bit loops. */
bool exact_add(Arena *arena, const Vector *left, const Vector *right, bool is_subtraction,
               size_t count, Vector *out);
bool exact_multiply(Arena *arena, const Vector *left, const Vector *right, size_t count,
                    Vector *out);

typedef struct Interval {
    Int128 min, max;
} Interval;

/* The bounds of a sum or difference and of a product; false if they pass 38 digits. */
bool interval_add(Interval left, Interval right, bool is_subtraction, Interval *out);
bool interval_multiply(Interval left, Interval right, Interval *out);

static inline Interval exact_interval(const Vector *vector)
{
    return (Interval){vector->min, vector->max};
}

/* Marks the values within the interval or, if negated, outside it. */
void exact_mark_interval(Arena *arena, const Vector *vector, Interval interval, bool is_negated,
                         size_t count, uint8_t *marks);
/* For two vectors of any one class. */
void vectors_compare(Arena *arena, Comparison comparison, const Vector *left, const Vector *right,
                     size_t count, uint8_t *marks);
