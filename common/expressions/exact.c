#include "common/expressions/exact.h"

#include "common/kernels/arithmetic.h"
#include "common/kernels/movement.h"
#include "common/types/decimal.h"

/* Leaves out the least int64_t, so that whatever fits may be negated. */
static bool fits_lanes(Interval interval)
{
    return interval.min > INT64_MIN && interval.max <= INT64_MAX;
}

Vector exact_constant(Arena *arena, Int128 value)
{
    return vector_constant(arena, CLASS_EXACT, (Value){.exact = value});
}

Vector exact_narrowed(Arena *arena, const Vector *vector, size_t count)
{
    const uint8_t width = width_for_range(vector->min, vector->max);
    return vector_of_exact(vector_integers(arena, vector, count, width), width, vector->min,
                           vector->max);
}

Vector exact_from_wide(Arena *arena, const Int128 *values, size_t count)
{
    Vector wide = vector_of_exact(values, sizeof(Int128), values[0], values[0]);
    for (size_t row = 1; row < count; row++) {
        wide.min = MIN(wide.min, values[row]);
        wide.max = MAX(wide.max, values[row]);
    }
    return exact_narrowed(arena, &wide, count);
}

const void *exact_stored(Arena *arena, const Vector *vector, size_t count)
{
    Vector bare = *vector;
    bare.nulls = NULL;
    return vector_flatten(arena, &bare, count).values;
}

static bool is_offset_from_base(const Vector *vector)
{
    return vector->shift == 0 && vector->width <= sizeof(int64_t);
}

Vector exact_in_lanes(Arena *arena, const Vector *vector, size_t count)
{
    if (!is_offset_from_base(vector))
        return exact_narrowed(arena, vector, count);
    Vector lanes = vector_of_exact(exact_stored(arena, vector, count), vector->width, vector->min,
                                   vector->max);
    lanes.base = vector->base;
    return lanes;
}

unsigned exact_spare_zeros(const Vector *vector)
{
    if (!exact_is_uniform(vector))
        return vector->shift;
    if (vector->min == 0)
        return DECIMAL_MAX_DIGITS;
    unsigned zeros = 0;
    UInt128 wide = decimal_magnitude(vector->min);
    for (; wide > UINT64_MAX; wide /= 10, zeros++)
        if (wide % 10 != 0)
            return zeros;
    for (uint64_t narrow = (uint64_t)wide; narrow % 10 == 0; narrow /= 10)
        zeros++;
    return zeros;
}

Vector exact_drop_zeros(Arena *arena, const Vector *vector, unsigned zeros)
{
    if (zeros == 0)
        return *vector;
    const Int128 divisor = power_of_ten(zeros);
    if (exact_is_uniform(vector))
        return exact_constant(arena, vector->min / divisor);
    Vector dropped = *vector;
    dropped.shift = (uint8_t)(vector->shift - zeros);
    dropped.min = divide_up(vector->min, divisor);
    dropped.max = divide_down(vector->max, divisor);
    return dropped;
}

bool exact_add_zeros(Arena *arena, Vector *vector, unsigned zeros)
{
    if (zeros == 0)
        return true;
    Vector shifted = exact_drop_zeros(arena, vector, vector->shift);
    const unsigned shift = vector->shift + zeros;
    if (!decimal_shift(shifted.min, (int)shift, &shifted.min) ||
        !decimal_shift(shifted.max, (int)shift, &shifted.max))
        return false;
    shifted.shift = (uint8_t)shift;
    *vector = exact_is_uniform(&shifted) ? exact_constant(arena, shifted.min) : shifted;
    return true;
}

Int128 round_off_digits(Int128 value, unsigned digits, Rounding rounding)
{
    const Int128 divisor = power_of_ten(digits);
    const Int128 quotient = value / divisor;
    const Int128 remainder = value - quotient * divisor;
    switch (rounding) {
    case ROUND_NEAREST:
        if (2 * decimal_magnitude(remainder) < (UInt128)divisor)
            return quotient;
        return value < 0 ? quotient - 1 : quotient + 1;
    case ROUND_DOWN:
        return quotient - (remainder < 0);
    case ROUND_UP:
        return quotient + (remainder > 0);
    default:
        return quotient;
    }
}

/* What is added to a magnitude before its last digits are cut off. */
static uint64_t rounding_addend(Rounding rounding, uint64_t unit, bool is_negative)
{
    if (rounding == ROUND_NEAREST)
        return unit / 2;
    return rounding == (is_negative ? ROUND_DOWN : ROUND_UP) ? unit - 1 : 0;
}

/* The values fit lanes, and so does the unit. */
static Vector round_off_in_lanes(Arena *arena, const Vector *vector, unsigned digits,
                                 Rounding rounding, size_t count)
{
    const uint64_t unit = (uint64_t)power_of_ten(digits);
    const uint64_t addends[] = {rounding_addend(rounding, unit, false),
                                rounding_addend(rounding, unit, true)};
    int64_t *values = ARENA_ARRAY(arena, int64_t, count);
    vector_copy_integers(vector, count, sizeof(int64_t), values);
    for (size_t row = 0; row < count; row++) {
        const bool is_negative = values[row] < 0;
        const uint64_t sign = -(uint64_t)is_negative;
        const uint64_t magnitude = ((uint64_t)values[row] ^ sign) - sign;
        values[row] = (int64_t)(((magnitude + addends[is_negative]) / unit ^ sign) - sign);
    }
    return vector_of_exact(values, sizeof *values, round_off_digits(vector->min, digits, rounding),
                           round_off_digits(vector->max, digits, rounding));
}

Vector exact_round_off(Arena *arena, const Vector *vector, unsigned digits, Rounding rounding,
                       size_t count)
{
    const unsigned spare = exact_spare_zeros(vector);
    const Vector dropped = exact_drop_zeros(arena, vector, MIN(spare, digits));
    if (spare >= digits)
        return dropped;
    enum { LANE_DIGITS = 18 };
    if (fits_lanes(exact_interval(&dropped)) && digits - spare <= LANE_DIGITS)
        return round_off_in_lanes(arena, &dropped, digits - spare, rounding, count);
    Int128 *values = ARENA_ARRAY(arena, Int128, count);
    vector_copy_integers(&dropped, count, sizeof(Int128), values);
    for (size_t row = 0; row < count; row++)
        values[row] = round_off_digits(values[row], digits - spare, rounding);
    return exact_from_wide(arena, values, count);
}

bool interval_add(Interval left, Interval right, bool is_subtraction, Interval *out)
{
    if (is_subtraction)
        right = (Interval){-right.max, -right.min};
    return decimal_add(left.min, right.min, &out->min) &&
           decimal_add(left.max, right.max, &out->max);
}

bool interval_multiply(Interval left, Interval right, Interval *out)
{
    *out = (Interval){DECIMAL_MAX, -DECIMAL_MAX};
    for (unsigned corner = 0; corner < 4; corner++) {
        Int128 product;
        if (!decimal_multiply(corner & 1 ? left.max : left.min, corner & 2 ? right.max : right.min,
                              &product))
            return false;
        out->min = MIN(out->min, product);
        out->max = MAX(out->max, product);
    }
    return true;
}

/* The sum fits lanes. Mostly this only moves the base. */
static Vector add_constant(Arena *arena, const Vector *vector, Int128 addend, size_t count)
{
    const Int128 base = vector->base + addend;
    const bool is_reusable = is_offset_from_base(vector) && fits_lanes((Interval){base, base});
    Vector sum = is_reusable ? *vector : exact_narrowed(arena, vector, count);
    sum.base += (int64_t)addend;
    sum.min += addend;
    sum.max += addend;
    return sum;
}

static Vector multiply_by_constant(Arena *arena, const Vector *vector, int64_t factor,
                                   Interval result, size_t count)
{
    if (factor == 1)
        return *vector;
    const Vector source =
        is_offset_from_base(vector) ? *vector : exact_narrowed(arena, vector, count);
    const uint8_t width = width_for_range(result.min, result.max);
    void *values = arena_allocate(arena, count * width);
    movement_kernels()->convert[width_index(source.width)][width_index(width)](
        source.values, source.rows, count, source.base, factor, values);
    return vector_of_exact(values, width, result.min, result.max);
}

/* Two operands as the kernels take them, the wider first, and room for the result. */
typedef struct Lanes {
    Vector wide, narrow;
    bool is_swapped;
    uint8_t width;
    void *values;
} Lanes;

static Lanes prepare_lanes(Arena *arena, const Vector *left, const Vector *right, Interval result,
                           size_t count)
{
    const Vector first = exact_in_lanes(arena, left, count);
    const Vector second = exact_in_lanes(arena, right, count);
    Lanes lanes = {.is_swapped = second.width > first.width};
    lanes.wide = lanes.is_swapped ? second : first;
    lanes.narrow = lanes.is_swapped ? first : second;
    const uint8_t needed = width_for_range(result.min, result.max);
    lanes.width = MAX(needed, lanes.wide.width);
    lanes.values = arena_allocate(arena, count * lanes.width);
    return lanes;
}

static Vector add_columns(Arena *arena, const Vector *left, const Vector *right,
                          bool is_subtraction, Interval result, size_t count)
{
    const Lanes lanes = prepare_lanes(arena, left, right, result, count);
    const int64_t wide_mask = -(is_subtraction && lanes.is_swapped);
    const int64_t narrow_mask = -(is_subtraction && !lanes.is_swapped);
    const Int128 addend = (Int128)(lanes.wide.base ^ wide_mask) +
                          (lanes.narrow.base ^ narrow_mask) + (is_subtraction ? 2 : 0);
    const OperandPair pair = {lanes.wide.values, lanes.narrow.values, wide_mask, narrow_mask};
    arithmetic_kernels()->add[width_index(lanes.wide.width)][width_index(lanes.narrow.width)]
                             [width_index(lanes.width)](pair, (int64_t)addend, count, lanes.values);
    return vector_of_exact(lanes.values, lanes.width, result.min, result.max);
}

bool exact_add(Arena *arena, const Vector *left, const Vector *right, bool is_subtraction,
               size_t count, Vector *out)
{
    const unsigned left_zeros = exact_spare_zeros(left);
    const unsigned right_zeros = exact_spare_zeros(right);
    const unsigned zeros = MIN(left_zeros, right_zeros);
    const Vector first = exact_drop_zeros(arena, left, zeros);
    const Vector second = exact_drop_zeros(arena, right, zeros);
    Interval result;
    if (!fits_lanes(exact_interval(&first)) || !fits_lanes(exact_interval(&second)) ||
        !interval_add(exact_interval(&first), exact_interval(&second), is_subtraction, &result) ||
        !fits_lanes(result))
        return false;

    if (exact_is_uniform(&second)) {
        *out = add_constant(arena, &first, is_subtraction ? -second.min : second.min, count);
    } else if (exact_is_uniform(&first)) {
        const Vector sum =
            add_constant(arena, &second, is_subtraction ? -first.min : first.min, count);
        *out = multiply_by_constant(arena, &sum, is_subtraction ? -1 : 1, result, count);
    } else {
        *out = add_columns(arena, &first, &second, is_subtraction, result, count);
    }
    return exact_add_zeros(arena, out, zeros);
}

static bool fits_half_lanes(const Vector *vector)
{
    return vector->width <= sizeof(int32_t) && vector->min >= INT32_MIN && vector->max <= INT32_MAX;
}

static Vector multiply_columns(Arena *arena, const Vector *left, const Vector *right,
                               Interval result, size_t count)
{
    const Lanes lanes = prepare_lanes(arena, left, right, result, count);
    const OperandPair pair = {lanes.wide.values, lanes.narrow.values, lanes.wide.base,
                              lanes.narrow.base};
    const unsigned wide = width_index(lanes.wide.width);
    const unsigned narrow = width_index(lanes.narrow.width);
    if (lanes.width == sizeof(int64_t) && fits_half_lanes(&lanes.wide) &&
        fits_half_lanes(&lanes.narrow))
        arithmetic_kernels()->multiply_halves[wide][narrow](pair, count, lanes.values);
    else
        arithmetic_kernels()->multiply[wide][narrow][width_index(lanes.width)](pair, count,
                                                                               lanes.values);
    return vector_of_exact(lanes.values, lanes.width, result.min, result.max);
}

static Vector multiply_widening(Arena *arena, const Vector *left, const Vector *right,
                                Interval result, size_t count)
{
    const int64_t *first = vector_integers(arena, left, count, sizeof(int64_t));
    const int64_t *second = vector_integers(arena, right, count, sizeof(int64_t));
    Int128 *products = ARENA_ARRAY(arena, Int128, count);
    for (size_t row = 0; row < count; row++)
        products[row] = (Int128)first[row] * second[row];
    return vector_of_exact(products, sizeof(Int128), result.min, result.max);
}

bool exact_multiply(Arena *arena, const Vector *left, const Vector *right, size_t count,
                    Vector *out)
{
    const unsigned left_zeros = exact_spare_zeros(left);
    const unsigned right_zeros = exact_spare_zeros(right);
    const Vector first = exact_drop_zeros(arena, left, left_zeros);
    const Vector second = exact_drop_zeros(arena, right, right_zeros);
    Interval result;
    if (!vector_fits_int64(&first) || !vector_fits_int64(&second) ||
        !interval_multiply(exact_interval(&first), exact_interval(&second), &result))
        return false;

    if (result.min == result.max)
        *out = exact_constant(arena, result.min);
    else if (!fits_lanes(result))
        *out = multiply_widening(arena, &first, &second, result, count);
    else if (exact_is_uniform(&second))
        *out = multiply_by_constant(arena, &first, (int64_t)second.min, result, count);
    else if (exact_is_uniform(&first))
        *out = multiply_by_constant(arena, &second, (int64_t)first.min, result, count);
    else
        *out = multiply_columns(arena, &first, &second, result, count);
    return exact_add_zeros(arena, out, left_zeros + right_zeros);
}
