/* decimal.h: checked arithmetic on integers of up to 38 digits. Rounding is half away from zero.
 * A function that returns false has met a result of more than 38 digits. */
#pragma once
#include "common/types/type.h"

/* 10^38 - 1. */
#define DECIMAL_MAX ((Int128)10000000000000000000U * 10000000000000000000U - 1)

static inline bool decimal_fits(Int128 value)
{
    return value >= -DECIMAL_MAX && value <= DECIMAL_MAX;
}

static inline UInt128 decimal_magnitude(Int128 value)
{
    return value < 0 ? -(UInt128)value : (UInt128)value;
}

static inline bool decimal_add(Int128 left, Int128 right, Int128 *out)
{
    return !__builtin_add_overflow(left, right, out) && decimal_fits(*out);
}

static inline bool decimal_multiply(Int128 left, Int128 right, Int128 *out)
{
    return !__builtin_mul_overflow(left, right, out) && decimal_fits(*out);
}

/* Quotients rounded down and up. The divisor is positive. */
static inline Int128 divide_down(Int128 dividend, Int128 divisor)
{
    return divisor == 1 ? dividend : dividend / divisor - (dividend % divisor < 0);
}

static inline Int128 divide_up(Int128 dividend, Int128 divisor)
{
    return divisor == 1 ? dividend : dividend / divisor + (dividend % divisor > 0);
}

/* At least 1. */
unsigned decimal_digits(Int128 value);

/* value * 10^exponent, rounded if the exponent is negative. */
bool decimal_shift(Int128 value, int exponent, Int128 *out);

/* left * right / 10^dropped_digits, rounded. At most 38 digits are dropped. */
bool decimal_multiply_rounded(Int128 left, Int128 right, unsigned dropped_digits, Int128 *out);

/* dividend * 10^exponent / divisor, rounded. The divisor is not 0; the exponent is at most 76. */
bool decimal_divide(Int128 dividend, unsigned exponent, Int128 divisor, Int128 *out);

/* Doubles hold every integer up to REAL_EXACT_MAX and every power of ten up to REAL_EXACT_EXPONENT,
 * so one operation on two of them is correctly rounded. */
#define REAL_EXACT_MAX (INT64_C(1) << 53)
enum { REAL_EXACT_EXPONENT = 22 };
double real_power_of_ten(unsigned exponent);

/* The fewest digits that read back as a finite double: its magnitude is *digits * 10^*exponent. */
void real_shortest_digits(double real, uint64_t *digits, int *exponent);

/* The same for many, but the digits may end in zeros. Below 2^52, no exponent is positive. */
void reals_find_digits(const double *reals, size_t count, uint64_t *digits, int *exponents);

/* For a double that a float holds: the number of fewest digits that rounds to that float. */
double real_shorten_single(double single);
/* Rounds to a float. False if a finite number becomes infinite, or another than 0 becomes 0. */
bool real_to_single(double real, double *out);

/* The nearest double to value / 10^scale. */
double decimal_to_real(Int128 value, unsigned scale);

/* real * 10^scale. A fraction is rounded from the digits that it prints as. False for NaN too. */
bool decimal_from_real(double real, unsigned scale, Int128 *out);
