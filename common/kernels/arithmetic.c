#include "common/kernels/arithmetic.h"

#include "common/types/calendar.h"
#include "common/types/type.h"

#include <float.h>
#include <math.h>

static ALWAYS_INLINE void add(OperandPair pair, int64_t addend, size_t count, void *restrict out,
                              size_t left_width, size_t right_width, size_t out_width)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t left = (uint64_t)(load_int(pair.left, i, left_width) ^ pair.left_constant);
        const uint64_t right =
            (uint64_t)(load_int(pair.right, i, right_width) ^ pair.right_constant);
        store_int(out, i, out_width, (int64_t)(left + right + (uint64_t)addend));
    }
}

static ALWAYS_INLINE void multiply(OperandPair pair, size_t count, void *restrict out,
                                   size_t left_width, size_t right_width, size_t out_width)
{
    for (size_t i = 0; i < count; i++) {
        const uint64_t left =
            (uint64_t)load_int(pair.left, i, left_width) + (uint64_t)pair.left_constant;
        const uint64_t right =
            (uint64_t)load_int(pair.right, i, right_width) + (uint64_t)pair.right_constant;
        store_int(out, i, out_width, (int64_t)(left * right));
    }
}

static ALWAYS_INLINE void multiply_halves(OperandPair pair, size_t count, int64_t *restrict out,
                                          size_t left_width, size_t right_width)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t left =
            (uint32_t)load_int(pair.left, i, left_width) + (uint32_t)pair.left_constant;
        const uint32_t right =
            (uint32_t)load_int(pair.right, i, right_width) + (uint32_t)pair.right_constant;
        out[i] = (int64_t)(int32_t)left * (int32_t)right;
    }
}

/* The widths of left, right and out that have kernels. */
#define SMALL_PAIRS(X, out) \
    X(1, 1, out) X(2, 1, out) X(2, 2, out) X(4, 1, out) X(4, 2, out) X(4, 4, out)
/* The formatter never settles on one layout for this list. */
/* clang-format off */
#define WIDTH_TRIPLES(X) \
    X(1, 1, 1) X(1, 1, 2) X(2, 1, 2) X(2, 2, 2) \
    SMALL_PAIRS(X, 4) SMALL_PAIRS(X, 8) \
    X(8, 1, 8) X(8, 2, 8) X(8, 4, 8) X(8, 8, 8)
/* clang-format on */
#define SLOT(width) [(width) / 2 - (width) / 8]

#define DEFINE_ADD(left, right, to)                                                         \
    static void add_##left##_##right##_##to(OperandPair pair, int64_t addend, size_t count, \
                                            void *out)                                      \
    {                                                                                       \
        add(pair, addend, count, out, left, right, to);                                     \
    }
#define DEFINE_MULTIPLY(left, right, to)                                                    \
    static void multiply_##left##_##right##_##to(OperandPair pair, size_t count, void *out) \
    {                                                                                       \
        multiply(pair, count, out, left, right, to);                                        \
    }
#define DEFINE_MULTIPLY_HALVES(left, right, to)                                             \
    static void multiply_halves_##left##_##right(OperandPair pair, size_t count, void *out) \
    {                                                                                       \
        multiply_halves(pair, count, out, left, right);                                     \
    }
WIDTH_TRIPLES(DEFINE_ADD)
WIDTH_TRIPLES(DEFINE_MULTIPLY)
SMALL_PAIRS(DEFINE_MULTIPLY_HALVES, 8)

static ALWAYS_INLINE double combine(double left, double right, RealOperation operation)
{
    switch (operation) {
    case REAL_ADD:
        return left + right;
    case REAL_SUBTRACT:
        return left - right;
    case REAL_MULTIPLY:
        return left * right;
    default:
        return left / right;
    }
}

static ALWAYS_INLINE bool combine_reals(const double *left, const double *right, size_t count,
                                        double *restrict out, RealOperation operation)
{
    /* An exponent of all ones, and no other, carries into the sign when one is added to it. */
    const uint64_t exponent_one = UINT64_C(1) << (DBL_MANT_DIG - 1);
    uint64_t carries = 0;
    for (size_t i = 0; i < count; i++) {
        const double result = combine(left[i], right[i], operation);
        uint64_t bits;
        memcpy(&bits, &result, sizeof bits);
        carries |= (bits & INT64_MAX) + exponent_one;
        out[i] = result;
    }
    return carries <= INT64_MAX;
}

#define DEFINE_COMBINE_REALS(name, operation)                                            \
    static bool name(const double *left, const double *right, size_t count, double *out) \
    {                                                                                    \
        return combine_reals(left, right, count, out, operation);                        \
    }
DEFINE_COMBINE_REALS(add_reals, REAL_ADD)
DEFINE_COMBINE_REALS(subtract_reals, REAL_SUBTRACT)
DEFINE_COMBINE_REALS(multiply_reals, REAL_MULTIPLY)
DEFINE_COMBINE_REALS(divide_reals, REAL_DIVIDE)

/* Before AVX-512 there is no SIMD conversion, so the integer is added into a double's low bits. */
static const double carrier = 0x1.8p52;
static const int64_t carrier_bits = 0x4338000000000000;

static bool reals_to_integers(const double *values, double factor, size_t count,
                              int64_t *restrict out)
{
    const uint64_t limit = UINT64_C(1) << 50;
    uint64_t spread = 0;
    for (size_t i = 0; i < count; i++) {
        const double carried = values[i] * factor + carrier;
        uint64_t bits;
        memcpy(&bits, &carried, sizeof bits);
        bits -= (uint64_t)carrier_bits;
        spread |= bits + limit;
        out[i] = (int64_t)bits;
    }
    return spread < 2 * limit;
}

static void integers_to_reals(const int64_t *values, double divisor, size_t count,
                              double *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        const int64_t bits = carrier_bits + values[i];
        double carried;
        memcpy(&carried, &bits, sizeof carried);
        out[i] = (carried - carrier) / divisor;
    }
}

static bool round_to_singles(const double *values, size_t count, double *restrict out)
{
    int64_t misfits = 0;
    for (size_t i = 0; i < count; i++) {
        const double single = (float)values[i];
        out[i] = single;
        misfits |= ((single == 0) | (fabs(single) == INFINITY)) & (single != values[i]);
    }
    return misfits == 0;
}

/* A day is 2^13 times an odd number of microseconds. Without those bits a timestamp fits a double,
 * and adding a half keeps the product clear of whole numbers. */
static void days_of_timestamps(const int64_t *timestamps, size_t count, int32_t *restrict out)
{
    enum { EVEN_BITS = 13 };
    const double reciprocal = 1 / (double)(MICROSECONDS_PER_DAY >> EVEN_BITS);
    const uint64_t exponent_bits = 0x4330000000000000;
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits =
            exponent_bits | (uint64_t)(timestamps[i] - TIMESTAMP_MIN) >> EVEN_BITS;
        double carried;
        memcpy(&carried, &bits, sizeof carried);
        out[i] = (int32_t)((carried - 0x1p52 + 0.5) * reciprocal) + DATE_MIN;
    }
}

static void round_reals(const double *values, double unit, const double least_rests[2],
                        size_t count, double *restrict out)
{
    const double least_without_fraction = 0x1p52;
    const double if_positive = least_rests[0], if_negative = least_rests[1];
    for (size_t i = 0; i < count; i++) {
        const double magnitude = fabs(values[i] * unit);
        const double nearest = magnitude + least_without_fraction - least_without_fraction;
        const double whole = nearest > magnitude ? nearest - 1 : nearest;
        const double least_rest = values[i] < 0 ? if_negative : if_positive;
        const double rounded = magnitude - whole >= least_rest ? whole + 1 : whole;
        out[i] =
            magnitude < least_without_fraction ? copysign(rounded / unit, values[i]) : values[i];
    }
}

static void order_reals(const double *values, size_t count, int64_t *restrict out)
{
    const int64_t infinity = real_to_ordered(INFINITY);
    const int64_t not_a_number = real_to_ordered(NAN);
    for (size_t i = 0; i < count; i++) {
        int64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        const int64_t magnitude = bits & INT64_MAX;
        const int64_t ordered = bits < 0 ? -magnitude : magnitude;
        out[i] = magnitude > infinity ? not_a_number : ordered;
    }
}

/* A step of 0 repeats the first value. */
static ALWAYS_INLINE void blend(const uint8_t *restrict marks, const void *restrict values,
                                size_t step, size_t count, void *restrict out, size_t width)
{
    const size_t lane = MIN(width, sizeof(int64_t));
    const size_t lanes = width / lane;
    for (size_t i = 0; i < count; i++)
        for (size_t part = 0; part < lanes; part++) {
            const int64_t old = load_int(out, i * lanes + part, lane);
            const int64_t change = old ^ load_int(values, i * step * lanes + part, lane);
            store_int(out, i * lanes + part, lane, old ^ (change & -(int64_t)marks[i]));
        }
}

#define DEFINE_BLENDS(width)                                                                     \
    static void blend_##width(const uint8_t *marks, const void *values, size_t count, void *out) \
    {                                                                                            \
        blend(marks, values, 1, count, out, width);                                              \
    }                                                                                            \
    static void blend_one_##width(const uint8_t *marks, const void *value, size_t count,         \
                                  void *out)                                                     \
    {                                                                                            \
        blend(marks, value, 0, count, out, width);                                               \
    }
DEFINE_BLENDS(1)
DEFINE_BLENDS(2)
DEFINE_BLENDS(4)
DEFINE_BLENDS(8)
DEFINE_BLENDS(16)

#define DEFINE_DATE_FIELD(name, field)                                         \
    static void name(const int32_t *days, size_t count, int16_t *restrict out) \
    {                                                                          \
        for (size_t i = 0; i < count; i++)                                     \
            out[i] = (int16_t)calendar_date(days[i]).field;                    \
    }
DEFINE_DATE_FIELD(years, year)
DEFINE_DATE_FIELD(months, month)
DEFINE_DATE_FIELD(days_of_month, day)

#define ADD_ENTRY(left, right, to) SLOT(left) SLOT(right) SLOT(to) = add_##left##_##right##_##to,
#define MULTIPLY_ENTRY(left, right, to) \
    SLOT(left) SLOT(right) SLOT(to) = multiply_##left##_##right##_##to,
#define HALVES_ENTRY(left, right, to) SLOT(left) SLOT(right) = multiply_halves_##left##_##right,

const ArithmeticKernels KERNEL_TABLE(arithmetic_kernels) = {
    .add = {WIDTH_TRIPLES(ADD_ENTRY)},
    .multiply = {WIDTH_TRIPLES(MULTIPLY_ENTRY)},
    .multiply_halves = {SMALL_PAIRS(HALVES_ENTRY, 8)},
    .combine_reals = {add_reals, subtract_reals, multiply_reals, divide_reals},
    .integers_to_reals = integers_to_reals,
    .reals_to_integers = reals_to_integers,
    .round_reals = round_reals,
    .order_reals = order_reals,
    .blend = {blend_1, blend_2, blend_4, blend_8, blend_16},
    .blend_one = {blend_one_1, blend_one_2, blend_one_4, blend_one_8, blend_one_16},
    .round_to_singles = round_to_singles,
    .days_of_timestamps = days_of_timestamps,
    .years = years,
    .months = months,
    .days_of_month = days_of_month,
};
