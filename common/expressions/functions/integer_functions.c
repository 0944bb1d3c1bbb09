/* Functions of whole numbers and of their bits, which are those of a BIGINT. */
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/types/decimal.h"

#include <math.h>
#include <stdlib.h>

/* Returns false where there is no result. */
typedef bool Operation(int64_t left, int64_t right, int64_t *out);

static bool and_bits(int64_t left, int64_t right, int64_t *out)
{
    *out = left & right;
    return true;
}

static bool or_bits(int64_t left, int64_t right, int64_t *out)
{
    *out = left | right;
    return true;
}

static bool xor_bits(int64_t left, int64_t right, int64_t *out)
{
    *out = left ^ right;
    return true;
}

static bool shift_left(int64_t left, int64_t right, int64_t *out)
{
    *out = (int64_t)((uint64_t)left << (right & 63));
    return right >= 0 && (right < 64 ? *out >> right == left : left == 0);
}

static bool shift_right(int64_t left, int64_t right, int64_t *out)
{
    *out = left >> MIN((uint64_t)right, 63U);
    return right >= 0;
}

static bool divide_whole(int64_t left, int64_t right, int64_t *out)
{
    if (right == 0 || (left == INT64_MIN && right == -1))
        return false;
    /* Division is much faster in 32 bits. */
    *out = (uint64_t)(left | right) >> 32 == 0 ? (uint32_t)left / (uint32_t)right : left / right;
    return true;
}

/* Of two odd numbers. The twos of a difference are counted while its sign is still being found. */
static uint64_t greatest_odd_divisor(int64_t first, int64_t second)
{
    for (int64_t difference = first - second; difference != 0; difference = first - second) {
        const int twos = __builtin_ctzll((uint64_t)difference);
        second = MIN(first, second);
        first = llabs(difference) >> twos;
    }
    return (uint64_t)first;
}

static bool greatest_divisor(int64_t left, int64_t right, int64_t *out)
{
    const uint64_t magnitudes[] = {(uint64_t)decimal_magnitude(left),
                                   (uint64_t)decimal_magnitude(right)};
    const uint64_t smaller = MIN(magnitudes[0], magnitudes[1]);
    const uint64_t larger = MAX(magnitudes[0], magnitudes[1]);
    /* One division evens their sizes, which would take a subtraction for each bit. */
    const uint64_t rest = smaller == 0 ? 0 : larger % smaller;
    uint64_t divisor = smaller == 0 ? larger : smaller;
    if (rest != 0)
        divisor = greatest_odd_divisor((int64_t)(smaller >> __builtin_ctzll(smaller)),
                                       (int64_t)(rest >> __builtin_ctzll(rest)))
                  << __builtin_ctzll(smaller | rest);
    *out = (int64_t)divisor;
    return *out >= 0;
}

static bool least_multiple(int64_t left, int64_t right, int64_t *out)
{
    int64_t divisor;
    *out = 0;
    return left == 0 || right == 0 ||
           (greatest_divisor(left, right, &divisor) &&
            !__builtin_mul_overflow(left / divisor, right, out) &&
            (*out >= 0 || !__builtin_mul_overflow(*out, -1, out)));
}

static Status refuse_row(const Call *call, int64_t right, Error *err)
{
    if (right == 0 && (expr_is_call(call->expr, "//") || expr_is_call(call->expr, "div")))
        return error_set(err, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
    return call_out_of_range(call, err);
}

static ALWAYS_INLINE Status apply(const Call *call, Operation *operation, Vector *out, Error *err)
{
    const size_t count = call->count;
    const int64_t *left = call_integers(call, 0);
    const int64_t *right = call_integers(call, 1);
    int64_t *results = ARENA_ARRAY(call->scratch, int64_t, count);
    for (size_t row = 0; row < count; row++) {
        if (LIKELY(operation(left[row], right[row], &results[row])))
            continue;
        if (!call_is_null(call, row))
            return refuse_row(call, right[row], err);
        results[row] = 0;
    }
    *out = call_integer_results(call, results);
    return STATUS_OK;
}

#define DEFINE_RUN(operation)                                          \
    static Status run_##operation(Call *call, Vector *out, Error *err) \
    {                                                                  \
        return apply(call, operation, out, err);                       \
    }

DEFINE_RUN(and_bits)
DEFINE_RUN(or_bits)
DEFINE_RUN(xor_bits)
DEFINE_RUN(shift_left)
DEFINE_RUN(shift_right)
DEFINE_RUN(divide_whole)
DEFINE_RUN(greatest_divisor)
DEFINE_RUN(least_multiple)

static Status resolve_complement(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->replacement = expr_call(resolution->arena, "#", expr_argument(resolution->call, 0),
                                        expr_integer(resolution->arena, -1));
    return STATUS_OK;
}

static Status resolve_plain_division(Resolution *resolution, Error *err)
{
    return build_call(resolution->arena, "/", &resolution->call->arguments, resolution->position,
                      &resolution->replacement, err);
}

static Status resolve_exact_quotient(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    call->type = type_decimal(DECIMAL_MAX_DIGITS, 0);
    const unsigned scale =
        MAX(expr_argument(call, 0)->type.scale, expr_argument(call, 1)->type.scale);
    FOR_EACH (argument, &call->arguments)
        *argument = expr_at_scale(resolution->arena, *argument, scale);
    return STATUS_OK;
}

static Status exact_quotient_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    if (arguments[1].exact == 0)
        return refuse_row(call, 0, err);
    out->exact = arguments[0].exact / arguments[1].exact;
    return STATUS_OK;
}

static Status run_bit_count(Call *call, Vector *out, Error *err)
{
    (void)err;
    Int128 min, max;
    type_range(expr_argument(call->expr, 0)->type, &min, &max);
    const uint64_t type_bits = 2 * (uint64_t)max + 1;
    const int64_t *values = call_integers(call, 0);
    uint8_t *counts = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        counts[row] = (uint8_t)__builtin_popcountll((uint64_t)values[row] & type_bits);
    *out = vector_of_exact(counts, 1, 0, 64);
    return STATUS_OK;
}

static Status resolve_whole(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = type_decimal(DECIMAL_MAX_DIGITS, 0);
    return STATUS_OK;
}

static Status factorial_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    if (arguments[0].exact < 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "factorial is not defined for a negative number");
    out->exact = 1;
    for (int factor = 2; factor <= arguments[0].exact; factor++)
        if (!decimal_multiply(out->exact, factor, &out->exact))
            return call_out_of_range(call, err);
    return STATUS_OK;
}

static Status refuse_buckets(Error *err)
{
    return error_set(
        err, SQLSTATE_INVALID_PARAMETER_VALUE,
        "width_bucket needs a number, two different finite bounds and a count above 0");
}

static Status resolve_exact_bucket(Resolution *resolution, Error *err)
{
    return build_common_type(resolution->arena, resolution->call->arguments.items, 3,
                             "width_bucket", resolution->position, err);
}

static Status exact_bucket_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Int128 count = arguments[3].exact;
    Int128 offset, range;
    if (count <= 0 || count >= INT32_MAX || arguments[1].exact == arguments[2].exact)
        return refuse_buckets(err);
    if (!decimal_add(arguments[0].exact, -arguments[1].exact, &offset) ||
        !decimal_add(arguments[2].exact, -arguments[1].exact, &range))
        return call_out_of_range(call, err);
    offset = range < 0 ? -offset : offset;
    range = range < 0 ? -range : range;
    if (offset < 0 || offset >= range)
        out->exact = offset < 0 ? 0 : count + 1;
    else if (decimal_multiply(offset, count, &offset))
        out->exact = offset / range + 1;
    else
        return call_out_of_range(call, err);
    return STATUS_OK;
}

static Status real_bucket_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call;
    const double value = arguments[0].real;
    const double first = arguments[1].real;
    const double last = arguments[2].real;
    const int64_t count = (int64_t)arguments[3].exact;
    if (count <= 0 || count >= INT32_MAX || first == last || isnan(value) ||
        !isfinite(last - first))
        return refuse_buckets(err);
    if (first < last ? value < first : value > first)
        out->exact = 0;
    else if (first < last ? value >= last : value <= last)
        out->exact = count + 1;
    else
        out->exact =
            (int64_t)fmin((double)count * (value - first) / (last - first), (double)(count - 1)) +
            1;
    return STATUS_OK;
}

#define TOTAL(operation) \
    .parameters = {PARAMETER_INTEGER, PARAMETER_INTEGER}, TYPE_BIGINT, run_##operation
#define PARTIAL(operation) TOTAL(operation), .can_fail = call_always_can_fail

static const Function rows[] = {
    {"//", PARTIAL(divide_whole), .summary = "The quotient of integers, rounded towards zero."},
    {"//", .parameters = {PARAMETER_ANY, PARAMETER_ANY}, .resolve = resolve_plain_division,
     .summary = "Of other numbers, `/`."},
    {"div", .parameters = {PARAMETER_EXACT, PARAMETER_EXACT}, .run_row = exact_quotient_row,
     .resolve = resolve_exact_quotient, .can_fail = call_always_can_fail,
     .summary = "The quotient, rounded towards zero."},
    {"gcd", "greatest_common_divisor", PARTIAL(greatest_divisor),
     .summary = "The greatest common divisor."},
    {"lcm", "least_common_multiple", PARTIAL(least_multiple),
     .summary = "The least common multiple."},
    {"factorial", .parameters = {PARAMETER_INTEGER}, .run_row = factorial_row,
     .resolve = resolve_whole, .can_fail = call_always_can_fail,
     .summary = "The factorial, of at most 33."},
    {"width_bucket",
     .parameters = {PARAMETER_EXACT, PARAMETER_EXACT, PARAMETER_EXACT, PARAMETER_INTEGER},
     TYPE_INTEGER, .run_row = exact_bucket_row, .resolve = resolve_exact_bucket,
     .can_fail = call_always_can_fail,
     .summary = "Which of some equal parts of a range holds a number; 0 or one more if none does."},
    {"width_bucket",
     .parameters = {PARAMETER_DOUBLE, PARAMETER_DOUBLE, PARAMETER_DOUBLE, PARAMETER_INTEGER},
     TYPE_INTEGER, .run_row = real_bucket_row, .can_fail = call_always_can_fail,
     .summary = "Which of some equal parts of a range holds a number; 0 or one more if none does."},
    {"&", "bitand", TOTAL(and_bits), .is_cheap = true, .summary = "The bits set in both."},
    {"|", "bitor", TOTAL(or_bits), .is_cheap = true, .summary = "The bits set in either."},
    {"#", "xor", TOTAL(xor_bits), .is_cheap = true, .summary = "The bits set in just one."},
    {"bitnot", .parameters = {PARAMETER_INTEGER}, .resolve = resolve_complement,
     .summary = "With every bit changed. Also `~x`."},
    {"<<", PARTIAL(shift_left), .summary = "Shifts left. Losing a bit is an error."},
    {">>", PARTIAL(shift_right), .summary = "Shifts right, keeping the sign."},
    {"bit_count", .parameters = {PARAMETER_INTEGER}, TYPE_INTEGER, run_bit_count,
     .summary = "How many bits are set."},
};

const FunctionFamily integer_functions = {rows, COUNT_OF(rows)};
