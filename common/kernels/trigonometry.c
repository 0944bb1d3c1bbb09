/* Each function moves its argument close to zero, where a Taylor series converges fast. What that
 * loses to rounding is carried in a second double. */
#include "common/kernels/trigonometry.h"

#include <math.h>
#include <string.h>

#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX2__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif

typedef double Reals __attribute__((vector_size(LANES * sizeof(double))));
/* A comparison gives -1 in each lane where it holds. */
typedef int64_t Bits __attribute__((vector_size(LANES * sizeof(double))));

/* A constant in twice the precision, as a sum. */
typedef struct Precise {
    double high, low;
} Precise;

static const Precise quarter_turn = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
/* The same, in parts of which the first two have exact products with numbers of 20 bits. */
static const double quarter_turn_parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34,
                                            0x1.3198a2e037073p-69};

static ALWAYS_INLINE Reals splat(double value)
{
    return value - (Reals){0};
}

static ALWAYS_INLINE Reals choose(Bits condition, Reals chosen, Reals otherwise)
{
    return (Reals)((condition & (Bits)chosen) | (~condition & (Bits)otherwise));
}

static ALWAYS_INLINE Reals magnitude(Reals values)
{
    return (Reals)((Bits)values & INT64_MAX);
}

/* Negates the lanes in which the top bit of `signs` is set. */
static ALWAYS_INLINE Reals negate_by(Bits signs, Reals values)
{
    return (Reals)((Bits)values ^ (signs & INT64_MIN));
}

/* The highest power's coefficient comes first. */
static ALWAYS_INLINE Reals polynomial(Reals value, const double *coefficients, size_t count)
{
    Reals sum = splat(coefficients[0]);
#pragma GCC unroll 16
    for (size_t index = 1; index < count; index++)
        sum = sum * value + coefficients[index];
    return sum;
}

/* These two are of angle + rest, within an eighth of a turn of zero. */
static ALWAYS_INLINE Reals small_sine(Reals angle, Reals rest)
{
    static const double series[] = {
        1. / 355687428096000, -1. / 1307674368000, 1. / 6227020800, -1. / 39916800,
        1. / 362880,          -1. / 5040,          1. / 120,        -1. / 6};
    const Reals square = angle * angle;
    return angle + (angle * square * polynomial(square, series, COUNT_OF(series)) +
                    rest * (1 - 0.5 * square));
}

static ALWAYS_INLINE Reals small_cosine(Reals angle, Reals rest)
{
    static const double series[] = {
        1. / 20922789888000, -1. / 87178291200, 1. / 479001600, -1. / 3628800,
        1. / 40320,          -1. / 720,         1. / 24};
    const Reals square = angle * angle;
    const Reals start = 1 - 0.5 * square;
    const Reals lost = (1 - start) - 0.5 * square;
    return start +
           (lost + (square * square * polynomial(square, series, COUNT_OF(series)) - angle * rest));
}

/* The sine of the angle and some quarter turns more. */
static ALWAYS_INLINE Reals turned_sine(Reals angle, int64_t added_quarters)
{
    /* Adding this rounds to an integer, and leaves it in the lowest bits. */
    const double rounder = 0x1.8p52;
    const Reals rounded = angle * M_2_PI + rounder;
    const Reals quarters = rounded - rounder;
    const Reals exact = angle - quarters * quarter_turn_parts[0];
    const Reals second = quarters * quarter_turn_parts[1];
    const Reals near = exact - second;
    const Reals third = quarters * quarter_turn_parts[2] - ((exact - near) - second);
    const Reals small = near - third;
    const Reals rest = (near - small) - third;

    const Bits quadrant = (Bits)rounded + added_quarters;
    const Reals value =
        choose((quadrant & 1) == 0, small_sine(small, rest), small_cosine(small, rest));
    /* Very near a quarter turn, too few of the remainder's bits are right. */
    const Bits is_sure =
        (magnitude(angle) < 0x1p20) & (magnitude(small) > 0x1p-50 * magnitude(angle));
    return choose(is_sure, negate_by((quadrant & 2) != 0, value), splat(NAN));
}

static ALWAYS_INLINE Reals sine(Reals angle, Reals unused)
{
    (void)unused;
    return turned_sine(angle, 0);
}

static ALWAYS_INLINE Reals cosine(Reals angle, Reals unused)
{
    (void)unused;
    return turned_sine(angle, 1);
}

/* The inverse tangent of least / most, as *high plus the result. It is measured from the nearest of
 * a few slopes, whose products are exact. */
static ALWAYS_INLINE Reals shallow_angle(Reals least, Reals most, Reals *high)
{
    static const struct {
        double threshold, slope;
        Precise angle;
    } steps[] = {{0.2, 0.25, {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57}},
                 {0.37, 0.5, {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56}},
                 {0.72, 1, {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}}};
    static const double series[] = {-1. / 23, 1. / 21, -1. / 19, 1. / 17, -1. / 15, 1. / 13,
                                    -1. / 11, 1. / 9,  -1. / 7,  1. / 5,  -1. / 3};
    Reals slope = {0}, low = {0};
    *high = splat(0);
#pragma GCC unroll 4
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        const Bits is_steeper = least > steps[step].threshold * most;
        slope = choose(is_steeper, splat(steps[step].slope), slope);
        *high = choose(is_steeper, splat(steps[step].angle.high), *high);
        low = choose(is_steeper, splat(steps[step].angle.low), low);
    }
    const Reals tangent = (least - slope * most) / (most + slope * least);
    const Reals square = tangent * tangent;
    return tangent + (tangent * square * polynomial(square, series, COUNT_OF(series)) + low);
}

static ALWAYS_INLINE Reals angle_of_point(Reals y, Reals x)
{
    const Bits is_steep = magnitude(y) > magnitude(x), is_behind = x < 0;
    const Reals least = magnitude(choose(is_steep, x, y)), most = magnitude(choose(is_steep, y, x));
    Reals high;
    const Reals low = negate_by(is_steep ^ is_behind, shallow_angle(least, most, &high));
    high = negate_by(is_steep ^ is_behind, high);

    const Reals quarters = choose(is_steep, splat(1), choose(is_behind, splat(2), splat(0)));
    const Reals axis = quarters * quarter_turn.high;
    const Reals sum = axis + high;
    const Reals angle = sum + (((axis - sum) + high) + quarters * quarter_turn.low + low);
    const Bits is_sure = (most > 0x1p-900) & (most < 0x1p900);
    return choose(is_sure, negate_by((Bits)y, angle), splat(NAN));
}

static ALWAYS_INLINE Reals inverse_tangent(Reals slope, Reals unused)
{
    (void)unused;
    return angle_of_point(slope, splat(1));
}

static ALWAYS_INLINE void apply_to_lanes(Reals (*function)(Reals, Reals), const double *first,
                                         const double *second, size_t count, double *out)
{
    Reals left = {0}, right = {0};
    memcpy(&left, first, count * sizeof *out);
    memcpy(&right, second, count * sizeof *out);
    const Reals results = function(left, right);
    memcpy(out, &results, count * sizeof *out);
}

static ALWAYS_INLINE void apply(Reals (*function)(Reals, Reals), const double *first,
                                const double *second, size_t count, double *out)
{
    size_t row = 0;
    for (; row + LANES <= count; row += LANES)
        apply_to_lanes(function, first + row, second + row, LANES, out + row);
    if (row < count)
        apply_to_lanes(function, first + row, second + row, count % LANES, out + row);
}

#define DEFINE_KERNEL(function)                                                           \
    static void apply_##function(const double *first, const double *second, size_t count, \
                                 double *out)                                             \
    {                                                                                     \
        apply(function, first, second, count, out);                                       \
    }
DEFINE_KERNEL(sine)
DEFINE_KERNEL(cosine)
DEFINE_KERNEL(inverse_tangent)
DEFINE_KERNEL(angle_of_point)

const TrigonometryKernels KERNEL_TABLE(trigonometry_kernels) = {.sin = apply_sine,
                                                                .cos = apply_cosine,
                                                                .atan = apply_inverse_tangent,
                                                                .atan2 = apply_angle_of_point};
