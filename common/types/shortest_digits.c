/* shortest_digits.c: real_shortest_digits, by the method that Giulietti named Schubfach.
 *
 * The numbers that read back as a double form an interval. Scaled by the right power of ten, it is
 * from 1 to 10 wide. So it holds at most one multiple of ten, which is then the shortest, and
 * otherwise one of the two integers round the double itself. */
#include "common/types/decimal.h"

#include <float.h>
#include <pthread.h>

enum {
    FRACTION_BITS = DBL_MANT_DIG - 1,
    LEAST_BINARY_EXPONENT = DBL_MIN_EXP - DBL_MANT_DIG,
    LEAST_POWER = -292,
    GREATEST_POWER = 324,
    LONG_WORDS = 20 /* enough for either of those powers of ten, and 128 bits more */
};

/* Each power of ten's first 128 bits, rounded up. */
static UInt128 powers[GREATEST_POWER - LEAST_POWER + 1];

/* `words` come least first, and the number has more than 128 bits. */
static UInt128 leading_bits(const uint64_t *words, bool is_inexact)
{
    size_t top = LONG_WORDS - 1;
    while (words[top] == 0)
        top--;
    const unsigned spare = 64 - bit_length(words[top]);
    const UInt128 third = (UInt128)words[top - 2] << spare;
    is_inexact |= (uint64_t)third != 0;
    for (size_t index = 0; index + 2 < top; index++)
        is_inexact |= words[index] != 0;
    return (((UInt128)words[top] << 64 | words[top - 1]) << spare | third >> 64) + is_inexact;
}

static void compute_powers(void)
{
    uint64_t rising[LONG_WORDS] = {[2] = 1};
    for (int power = 0; power <= GREATEST_POWER; power++) {
        powers[power - LEAST_POWER] = leading_bits(rising, false);
        UInt128 carry = 0;
        for (size_t index = 0; index < LONG_WORDS; index++, carry >>= 64)
            rising[index] = (uint64_t)(carry += (UInt128)rising[index] * 10);
    }
    uint64_t falling[LONG_WORDS] = {[LONG_WORDS - 1] = 1};
    for (int power = -1; power >= LEAST_POWER; power--) {
        UInt128 remainder = 0;
        for (size_t index = LONG_WORDS; index-- > 0; remainder %= 10) {
            remainder = remainder << 64 | falling[index];
            falling[index] = (uint64_t)(remainder / 10);
        }
        powers[power - LEAST_POWER] = leading_bits(falling, true);
    }
}

/* The product over 2^128, made odd if it has a fraction, so that it compares rightly with any even
 * number. A fraction as small as the power's rounding error is none. */
static uint64_t scale(UInt128 power, uint64_t number)
{
    const UInt128 product = (power >> 64) * number + ((UInt128)(uint64_t)power * number >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

/* The bounds and the double itself are in quarters. Gives a number of the same scale. */
static uint64_t choose_digits(uint64_t least, uint64_t middle, uint64_t greatest)
{
    const uint64_t below = middle / 4;
    const uint64_t ten_below = below - below % 10;
    /* Which of these holds is as good as random, so none is a branch. */
    const bool takes_ten_below = 4 * ten_below >= least;
    const bool takes_ten_above = 4 * (ten_below + 10) <= greatest;
    const bool is_nearer_above = middle % 4 + below % 2 > 2;
    const uint64_t nearest =
        below + ((4 * below < least) | (is_nearer_above & (4 * (below + 1) <= greatest)));
    const uint64_t ten = ten_below + 10 * (uint64_t)!takes_ten_below;
    return nearest ^ ((nearest ^ ten) & -(uint64_t)(takes_ten_below | takes_ten_above));
}

static uint64_t find_digits(uint64_t bits, int *exponent)
{
    const int biased = (int)(bits >> FRACTION_BITS);
    const uint64_t fraction = bits & ((UINT64_C(1) << FRACTION_BITS) - 1);
    const uint64_t mantissa = fraction | (uint64_t)(biased > 0) << FRACTION_BITS;
    const int binary_exponent = LEAST_BINARY_EXPONENT + MAX(biased - 1, 0);
    const bool is_lower_gap_halved = fraction == 0 && biased > 1;

    /* The constants are log10(2), -log10(3/4) and log2(10), in fixed point. */
    *exponent = (binary_exponent * 1262611 - is_lower_gap_halved * 524031) >> 22;
    const int shift = binary_exponent + (-*exponent * 1741647 >> 19) + 1;
    const UInt128 power = powers[-*exponent - LEAST_POWER];
    const uint64_t quarters = 4 * mantissa;
    const uint64_t excludes_ends = mantissa % 2; /* a tie reads as the even neighbour */
    return choose_digits(
        scale(power, (quarters - 2 + is_lower_gap_halved) << shift) + excludes_ends,
        scale(power, quarters << shift), scale(power, (quarters + 2) << shift) - excludes_ends);
}

void reals_find_digits(const double *reals, size_t count, uint64_t *digits, int *exponents)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, compute_powers);
    for (size_t row = 0; row < count; row++) {
        uint64_t bits;
        memcpy(&bits, &reals[row], sizeof bits);
        bits &= INT64_MAX;
        exponents[row] = 0;
        digits[row] = bits != 0 ? find_digits(bits, &exponents[row]) : 0;
    }
}

void real_shortest_digits(double real, uint64_t *digits, int *exponent)
{
    reals_find_digits(&real, 1, digits, exponent);
    uint64_t found = *digits;
    if (found == 0)
        return;
    for (; found % 10000 == 0; found /= 10000)
        *exponent += 4;
    for (; found % 100 == 0; found /= 100)
        *exponent += 2;
    const bool ends_in_zero = found % 10 == 0;
    *exponent += ends_in_zero;
    *digits = found ^ ((found ^ found / 10) & -(uint64_t)ends_in_zero);
}
