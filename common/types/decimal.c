#include "common/types/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct UInt256 {
    UInt128 high, low;
} UInt256;

static unsigned leading_zeros(UInt128 value)
{
    const uint64_t high = (uint64_t)(value >> 64);
    return (unsigned)(high != 0 ? __builtin_clzll(high) : 64 + __builtin_clzll((uint64_t)value));
}

static UInt256 multiply_wide(UInt128 left, UInt128 right)
{
    const UInt128 left_low = (uint64_t)left, left_high = left >> 64;
    const UInt128 right_low = (uint64_t)right, right_high = right >> 64;
    const UInt128 low = left_low * right_low;
    const UInt128 first = left_high * right_low + (low >> 64);
    const UInt128 second = left_low * right_high + (uint64_t)first;
    return (UInt256){left_high * right_high + (first >> 64) + (second >> 64),
                     second << 64 | (uint64_t)low};
}

/* A step of long division in base 2^64: divides *remainder, followed by `digit`, by a larger
 * divisor whose top bit is set. The estimate from the top digits is at most two too large. */
static uint64_t divide_step(UInt128 *remainder, uint64_t digit, UInt128 divisor)
{
    const uint64_t divisor_high = (uint64_t)(divisor >> 64);
    UInt128 quotient = *remainder / divisor_high;
    UInt128 rest = *remainder - quotient * divisor_high;
    while (rest >> 64 == 0 &&
           (quotient >> 64 != 0 || quotient * (uint64_t)divisor > (rest << 64 | digit))) {
        quotient--;
        rest += divisor_high;
    }
    *remainder = (*remainder << 64 | digit) - quotient * divisor;
    return (uint64_t)quotient;
}

/* The upper half of the dividend is below the divisor, so the quotient fits. */
static UInt128 divide_wide(UInt256 dividend, UInt128 divisor, UInt128 *remainder)
{
    if (dividend.high == 0) {
        const UInt128 quotient = dividend.low / divisor;
        *remainder = dividend.low - quotient * divisor;
        return quotient;
    }
    const unsigned bits = leading_zeros(divisor);
    const UInt128 low = dividend.low << bits;
    UInt128 rest = dividend.high << bits | dividend.low >> 1 >> (127 - bits);
    const UInt128 upper = divide_step(&rest, (uint64_t)(low >> 64), divisor << bits);
    const UInt128 lower = divide_step(&rest, (uint64_t)low, divisor << bits);
    *remainder = rest >> bits;
    return upper << 64 | lower;
}

static bool divide_rounded(UInt256 dividend, UInt128 divisor, bool is_negative, Int128 *out)
{
    if (dividend.high >= divisor)
        return false;
    UInt128 remainder;
    const UInt128 quotient = divide_wide(dividend, divisor, &remainder);
    const bool rounds_up = remainder >= divisor - remainder;
    if (quotient > (UInt128)DECIMAL_MAX - rounds_up)
        return false;
    const Int128 magnitude = (Int128)(quotient + rounds_up);
    *out = is_negative ? -magnitude : magnitude;
    return true;
}

unsigned decimal_digits(Int128 value)
{
    const UInt128 magnitude = decimal_magnitude(value) | 1;
    const unsigned estimate = (128 - leading_zeros(magnitude)) * 1233 >> 12; /* log10(2) */
    return estimate + (magnitude >= (UInt128)power_of_ten(estimate));
}

bool decimal_shift(Int128 value, int exponent, Int128 *out)
{
    if (abs(exponent) > DECIMAL_MAX_DIGITS) {
        *out = 0;
        return exponent < 0 || value == 0;
    }
    if (exponent >= 0)
        return decimal_multiply(value, power_of_ten((unsigned)exponent), out);
    return decimal_multiply_rounded(value, 1, (unsigned)-exponent, out);
}

bool decimal_multiply_rounded(Int128 left, Int128 right, unsigned dropped_digits, Int128 *out)
{
    return divide_rounded(multiply_wide(decimal_magnitude(left), decimal_magnitude(right)),
                          (UInt128)power_of_ten(dropped_digits), (left < 0) != (right < 0), out);
}

bool decimal_divide(Int128 dividend, unsigned exponent, Int128 divisor, Int128 *out)
{
    enum { WORD_DIGITS = 18 };
    const UInt128 magnitude = decimal_magnitude(dividend), unit = decimal_magnitude(divisor);
    if (magnitude <= UINT64_MAX && unit <= UINT64_MAX && exponent <= WORD_DIGITS) {
        /* The product has at most 38 digits. */
        const UInt128 product = (UInt128)(uint64_t)magnitude * (uint64_t)power_of_ten(exponent);
        const Int128 quotient = (Int128)((product + unit / 2) / (uint64_t)unit);
        *out = (dividend < 0) != (divisor < 0) ? -quotient : quotient;
        return true;
    }
    const unsigned first = MIN(exponent, DECIMAL_MAX_DIGITS);
    UInt256 scaled = multiply_wide(magnitude, (UInt128)power_of_ten(first));
    if (exponent > first) {
        const UInt128 factor = (UInt128)power_of_ten(exponent - first);
        UInt128 carried;
        if (__builtin_mul_overflow(scaled.high, factor, &carried))
            return false;
        scaled = multiply_wide(scaled.low, factor);
        if (__builtin_add_overflow(scaled.high, carried, &scaled.high))
            return false;
    }
    return divide_rounded(scaled, unit, (dividend < 0) != (divisor < 0), out);
}

double real_power_of_ten(unsigned exponent)
{
    static const double powers[REAL_EXACT_EXPONENT + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    return powers[exponent];
}

double real_shorten_single(double single)
{
    if (!isfinite(single) || single == 0)
        return single;
    const int leading_exponent = (int)floor(log10(fabs(single)));
    for (int count = fabs(single) < FLT_MIN ? 1 : FLT_DIG;; count++) {
        const int places = count - 1 - leading_exponent;
        double rounded;
        if (abs(places) <= REAL_EXACT_EXPONENT) {
            const double unit = real_power_of_ten((unsigned)abs(places));
            rounded = places >= 0 ? rint(single * unit) / unit : rint(single / unit) * unit;
        } else {
            char text[32];
            (void)snprintf(text, sizeof text, "%.*e", count - 1, single);
            rounded = strtod(text, NULL);
        }
        if ((float)rounded == single || count > FLT_DECIMAL_DIG)
            return rounded;
    }
}

bool real_to_single(double real, double *out)
{
    *out = (float)real;
    return !isfinite(real) || real == 0 || (isfinite(*out) && *out != 0);
}

/* As below, with one short division: 10^scale is a power of five that fits a word, times 2^scale.
 */
static double short_decimal_to_real(uint64_t magnitude, unsigned scale)
{
    const uint64_t fives = (uint64_t)(power_of_ten(scale) >> scale);
    const int spare_bits = __builtin_clzll(magnitude);
    const int divisor_bits = __builtin_clzll(fives);
    const UInt128 dividend = (UInt128)(magnitude << spare_bits) << 62;
    const uint64_t divisor = fives << divisor_bits;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    const bool is_inexact = (uint64_t)dividend != quotient * divisor;
    const int exponent = divisor_bits - spare_bits - 62 - (int)scale;
    const uint64_t bits = (uint64_t)(DBL_MAX_EXP - 1 + exponent) << (DBL_MANT_DIG - 1);
    double power;
    memcpy(&power, &bits, sizeof power);
    return (double)(int64_t)(quotient | is_inexact) * power;
}

double decimal_to_real(Int128 value, unsigned scale)
{
    const UInt128 magnitude = decimal_magnitude(value);
    if (scale == 0 || value == 0)
        return (double)value;
    if (magnitude <= REAL_EXACT_MAX && scale <= REAL_EXACT_EXPONENT)
        return (double)(int64_t)value / real_power_of_ten(scale);
    enum { MOST_FIVES_IN_A_WORD = 27 };
    if (magnitude <= UINT64_MAX && scale <= MOST_FIVES_IN_A_WORD)
        return (value < 0 ? -1 : 1) * short_decimal_to_real((uint64_t)magnitude, scale);

    /* A quotient of over 60 bits, whose last says whether it is inexact, rounds as the true one. */
    const UInt128 divisor = (UInt128)power_of_ten(scale);
    const unsigned spare_bits = leading_zeros(magnitude);
    const unsigned extra_bits = 127 - leading_zeros(divisor);
    const UInt256 dividend = multiply_wide(magnitude << spare_bits, (UInt128)1 << extra_bits);
    UInt128 remainder;
    const UInt128 quotient = divide_wide(dividend, divisor, &remainder);
    const double real =
        ldexp((double)(quotient | (remainder != 0)), -(int)(spare_bits + extra_bits));
    return value < 0 ? -real : real;
}

bool decimal_from_real(double real, unsigned scale, Int128 *out)
{
    if (!isfinite(real))
        return false;
    if (scale == 0 && fabs(real) < (double)DECIMAL_MAX) {
        *out = (Int128)round(real);
        return true;
    }
    uint64_t digits;
    int exponent;
    real_shortest_digits(real, &digits, &exponent);
    return decimal_shift(real < 0 ? -(Int128)digits : (Int128)digits, exponent + (int)scale, out);
}
