#include "common/expressions/blend.h"

#include "common/expressions/exact.h"
#include "common/kernels/arithmetic.h"
#include "common/types/decimal.h"

static const void *plain_values(Arena *arena, const Vector *vector, size_t count, uint8_t width)
{
    if (vector->form == FORM_EXACT)
        return vector_integers(arena, vector, count, width);
    if (vector->form == FORM_REAL)
        return vector_reals(arena, vector, count);
    return vector_texts(arena, vector, count);
}

static void blend_into(Arena *arena, const uint8_t *marks, const Vector *vector, uint8_t width,
                       size_t count, void *out)
{
    const ArithmeticKernels *kernels = arithmetic_kernels();
    if (vector_is_constant(vector))
        kernels->blend_one[width_index(width)](marks, plain_values(arena, vector, 1, width), count,
                                               out);
    else
        kernels->blend[width_index(width)](marks, plain_values(arena, vector, count, width), count,
                                           out);
}

/* Zeros that all the branches have stay a shift, and so take no width. */
static Vector blend_exact(Arena *arena, const BranchList *branches, size_t count)
{
    unsigned zeros = DECIMAL_MAX_DIGITS;
    Interval bounds = exact_interval(&branches->items[0].value);
    FOR_EACH (branch, branches) {
        const unsigned spare = exact_spare_zeros(&branch->value);
        zeros = MIN(zeros, spare);
        bounds = (Interval){MIN(bounds.min, branch->value.min), MAX(bounds.max, branch->value.max)};
    }
    if (bounds.min == bounds.max)
        zeros = 0;
    const Int128 unit = power_of_ten(zeros);
    const uint8_t width =
        width_for_range(divide_up(bounds.min, unit), divide_down(bounds.max, unit));
    void *values = arena_allocate_zeroed(arena, count * width);
    FOR_EACH (branch, branches) {
        const Vector dropped = exact_drop_zeros(arena, &branch->value, zeros);
        blend_into(arena, branch->marks, &dropped, width, count, values);
    }
    Vector blended = vector_of_exact(values, width, bounds.min, bounds.max);
    blended.shift = (uint8_t)zeros;
    return blended;
}

static Vector blend_others(Arena *arena, const BranchList *branches, size_t count)
{
    const bool is_real = branches->items[0].value.form == FORM_REAL;
    const uint8_t width = is_real ? sizeof(double) : sizeof(Text);
    void *values = arena_allocate_zeroed(arena, count * width);
    FOR_EACH (branch, branches)
        blend_into(arena, branch->marks, &branch->value, width, count, values);
    return is_real ? vector_of_reals(values) : vector_of_texts(values);
}

static const uint8_t *blend_nulls(Arena *arena, const BranchList *branches, size_t count)
{
    const uint8_t not_null = 0;
    const ArithmeticKernels *kernels = arithmetic_kernels();
    uint8_t *nulls = NULL;
    FOR_EACH (branch, branches) {
        const Vector *value = &branch->value;
        if (nulls == NULL && value->nulls == NULL)
            continue;
        if (nulls == NULL)
            nulls = ARENA_ZEROED(arena, uint8_t, count);
        if (value->nulls == NULL || vector_is_constant(value))
            kernels->blend_one[0](branch->marks, value->nulls != NULL ? value->nulls : &not_null,
                                  count, nulls);
        else
            kernels->blend[0](branch->marks, vector_nulls(arena, value, count), count, nulls);
    }
    return nulls;
}

bool vector_is_null_constant(const Vector *vector)
{
    return vector_is_constant(vector) && vector->nulls != NULL && vector->nulls[0] != 0;
}

Vector vectors_blend(Arena *arena, const BranchList *branches, size_t count)
{
    if (branches->count == 1)
        return branches->items[0].value;
    Vector blended;
    if (branches->count == 2 && vector_is_null_constant(&branches->items[1].value))
        blended = vector_flatten(arena, &branches->items[0].value, count);
    else if (branches->items[0].value.form == FORM_EXACT)
        blended = blend_exact(arena, branches, count);
    else
        blended = blend_others(arena, branches, count);
    blended.nulls = blend_nulls(arena, branches, count);
    return blended;
}

Vector vectors_choose(Arena *arena, const uint8_t *marks, const Vector *chosen, const Vector *other,
                      size_t count)
{
    const uint8_t *all = memset(arena_allocate(arena, count), 1, count);
    Branch branches[] = {{all, *other}, {marks, *chosen}};
    return vectors_blend(arena, &(BranchList){branches, COUNT_OF(branches), COUNT_OF(branches)},
                         count);
}
