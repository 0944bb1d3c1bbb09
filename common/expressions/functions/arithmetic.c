/* The arithmetic operators. An exact result's type holds whatever its operands' types could give,
 * up to 38 digits. How wide it is in a batch depends on the values alone. */
#include "common/kernels/arithmetic.h"
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/types/decimal.h"

#include <math.h>

enum { ADD, SUBTRACT };

static Status division_by_zero(Error *err)
{
    return error_set(err, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
}

static unsigned scale_of(const Expr *call, size_t index)
{
    return expr_argument(call, index)->type.scale;
}

static Interval range_of(const Expr *call, size_t index)
{
    Interval range;
    expr_range(expr_argument(call, index), &range.min, &range.max);
    return range;
}

/* `range` is absent if it would pass 38 digits. */
static void set_result_type(Expr *call, const Interval *range, unsigned scale)
{
    call->type = range != NULL ? type_for_range(range->min, range->max, scale)
                               : type_decimal(DECIMAL_MAX_DIGITS, scale);
    FOR_EACH (argument, &call->arguments)
        call->type.trims_zeros |= (*argument)->type.trims_zeros && scale > 0;
}

static unsigned align_scales(Resolution *resolution)
{
    Expr *call = resolution->call;
    const unsigned scale = MAX(scale_of(call, 0), scale_of(call, 1));
    FOR_EACH (argument, &call->arguments)
        *argument = expr_at_scale(resolution->arena, *argument, scale);
    return scale;
}

static unsigned rounded_scale(const Expr *call)
{
    const unsigned scale = MAX(scale_of(call, 0), scale_of(call, 1));
    return MAX(scale, QUOTIENT_SCALE);
}

static bool may_overflow(const Expr *call)
{
    return call->type.precision == DECIMAL_MAX_DIGITS;
}

static Interval bounds_interval(ValueBounds bounds)
{
    return (Interval){bounds.min.exact, bounds.max.exact};
}

/* One checked operation on two exact values. `digits` means what the operation wants it to. */
typedef bool WideOperation(Int128 left, Int128 right, unsigned digits, Int128 *out);

static ALWAYS_INLINE Status run_wide(const Call *call, const Vector *left, const Vector *right,
                                     WideOperation *operation, unsigned digits, Vector *out,
                                     Error *err)
{
    const Int128 *lefts = vector_integers(call->scratch, left, call->count, sizeof(Int128));
    const Int128 *rights = vector_integers(call->scratch, right, call->count, sizeof(Int128));
    Int128 *results = ARENA_ARRAY(call->scratch, Int128, call->count);
    for (size_t row = 0; row < call->count; row++) {
        if (call_is_null(call, row))
            results[row] = 0;
        else if (!operation(lefts[row], rights[row], digits, &results[row]))
            return rights[row] == 0 ? division_by_zero(err) : call_out_of_range(call, err);
    }
    *out = exact_from_wide(call->scratch, results, call->count);
    return STATUS_OK;
}

/* Sums and differences. */

static Status resolve_sum(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    const unsigned scale = align_scales(resolution);
    Interval range;
    const bool fits = interval_add(range_of(call, 0), range_of(call, 1),
                                   call->function->variant == SUBTRACT, &range);
    set_result_type(call, fits ? &range : NULL, scale);
    return STATUS_OK;
}

static bool bound_sum(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    Interval range = {0};
    const bool fits = interval_add(bounds_interval(arguments[0]), bounds_interval(arguments[1]),
                                   call->function->variant == SUBTRACT, &range);
    *min = range.min;
    *max = range.max;
    return fits;
}

static bool add_wide(Int128 left, Int128 right, unsigned variant, Int128 *out)
{
    return decimal_add(left, variant == SUBTRACT ? -right : right, out);
}

static Status run_sum(Call *call, Vector *out, Error *err)
{
    const Vector *arguments = call->arguments;
    if (exact_add(call->scratch, &arguments[0], &arguments[1], call_variant(call) == SUBTRACT,
                  call->count, out))
        return STATUS_OK;
    return run_wide(call, &arguments[0], &arguments[1], add_wide, call_variant(call), out, err);
}

static Status resolve_negation(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    const Interval range = range_of(call, 0);
    set_result_type(call, &(Interval){-range.max, -range.min}, scale_of(call, 0));
    return STATUS_OK;
}

static Status run_negation(Call *call, Vector *out, Error *err)
{
    const Vector zero = exact_constant(call->scratch, 0);
    if (exact_add(call->scratch, &zero, &call->arguments[0], true, call->count, out))
        return STATUS_OK;
    return run_wide(call, &zero, &call->arguments[0], add_wide, SUBTRACT, out, err);
}

/* Products. */

static Status resolve_product(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    const unsigned scale = scale_of(call, 0) + scale_of(call, 1);
    Interval range;
    if (scale <= DECIMAL_MAX_DIGITS &&
        interval_multiply(range_of(call, 0), range_of(call, 1), &range))
        set_result_type(call, &range, scale);
    else
        set_result_type(call, NULL, MIN(scale, rounded_scale(call)));
    return STATUS_OK;
}

static unsigned dropped_digits(const Expr *product)
{
    return scale_of(product, 0) + scale_of(product, 1) - product->type.scale;
}

static bool bound_product(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    Interval range;
    const bool fits =
        interval_multiply(bounds_interval(arguments[0]), bounds_interval(arguments[1]), &range);
    *min = range.min;
    *max = range.max;
    return fits && dropped_digits(call) == 0;
}

static bool multiply_wide(Int128 left, Int128 right, unsigned digits, Int128 *out)
{
    return digits == 0 ? decimal_multiply(left, right, out)
                       : decimal_multiply_rounded(left, right, digits, out);
}

/* Drops up to *digits of the vector's trailing zeros, and takes them off *digits. */
static Vector cancel_zeros(const Call *call, const Vector *vector, unsigned *digits)
{
    const unsigned spare = exact_spare_zeros(vector);
    const unsigned zeros = MIN(spare, *digits);
    *digits -= zeros;
    return exact_drop_zeros(call->scratch, vector, zeros);
}

static Status run_product(Call *call, Vector *out, Error *err)
{
    unsigned digits = dropped_digits(call->expr);
    const Vector left = cancel_zeros(call, &call->arguments[0], &digits);
    const Vector right = cancel_zeros(call, &call->arguments[1], &digits);
    if (digits == 0 && exact_multiply(call->scratch, &left, &right, call->count, out))
        return STATUS_OK;
    return run_wide(call, &left, &right, multiply_wide, digits, out, err);
}

/* Quotients and remainders. */

/* A column has one scale for all rows, but a quotient of constants can give up places to fit. */
static unsigned quotient_scale(const Expr *call)
{
    const Expr *dividend = expr_argument(call, 0);
    const Expr *divisor = expr_argument(call, 1);
    unsigned scale = rounded_scale(call);
    if (!expr_is_value(dividend) || !expr_is_value(divisor) || divisor->value.exact == 0)
        return scale;
    for (Int128 unused; scale > 0 && scale + scale_of(call, 1) > scale_of(call, 0); scale--)
        if (decimal_divide(dividend->value.exact, scale + scale_of(call, 1) - scale_of(call, 0),
                           divisor->value.exact, &unused))
            break;
    return scale;
}

static Status resolve_quotient(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    call->type = type_decimal(DECIMAL_MAX_DIGITS, quotient_scale(call));
    call->type.trims_zeros = true;
    return STATUS_OK;
}

static bool divide_wide(Int128 dividend, Int128 divisor, unsigned exponent, Int128 *out)
{
    return divisor != 0 && decimal_divide(dividend, exponent, divisor, out);
}

/* Dividing by a constant that divides a power of ten, as 2, 25 and 1000 do, is multiplying. */
static bool multiply_by_reciprocal(const Call *call, const Vector *divisor, unsigned exponent,
                                   Vector *out)
{
    if (!exact_is_uniform(divisor) || divisor->min == 0 || exponent >= DECIMAL_MAX_DIGITS ||
        power_of_ten(exponent) % divisor->min != 0)
        return false;
    const Vector reciprocal = exact_constant(call->scratch, power_of_ten(exponent) / divisor->min);
    return exact_multiply(call->scratch, &call->arguments[0], &reciprocal, call->count, out);
}

static Status run_quotient(Call *call, Vector *out, Error *err)
{
    unsigned exponent = call->expr->type.scale - scale_of(call->expr, 0) + scale_of(call->expr, 1);
    const Vector divisor = cancel_zeros(call, &call->arguments[1], &exponent);
    if (multiply_by_reciprocal(call, &divisor, exponent, out))
        return STATUS_OK;
    if (run_wide(call, &call->arguments[0], &divisor, divide_wide, exponent, out, err) == STATUS_OK)
        return STATUS_OK;
    if (err->sqlstate == SQLSTATE_DIVISION_BY_ZERO)
        return STATUS_FAILED;
    return error_hint(err,
                      "An exact quotient has room for %u digits before the point. CAST an operand "
                      "to DOUBLE for more.",
                      type_whole_digits(call->expr->type));
}

static Interval remainder_range(Interval dividend, Interval divisor)
{
    const Int128 largest = MAX(MAX(-divisor.min, divisor.max) - 1, 0);
    return (Interval){MAX(MIN(dividend.min, 0), -largest), MIN(MAX(dividend.max, 0), largest)};
}

static Status resolve_remainder(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    const unsigned scale = align_scales(resolution);
    const Interval range = remainder_range(range_of(call, 0), range_of(call, 1));
    set_result_type(call, &range, scale);
    return STATUS_OK;
}

static bool may_divide_by_zero(const Expr *call)
{
    const Interval divisor = range_of(call, 1);
    return divisor.min <= 0 && divisor.max >= 0;
}

static bool remainder_wide(Int128 dividend, Int128 divisor, unsigned unused, Int128 *out)
{
    (void)unused;
    *out = divisor != 0 ? dividend % divisor : 0;
    return divisor != 0;
}

/* For dividends of 32 bits. Multiplying by the rounded-up reciprocal leaves the quotient's fraction
 * in 64 bits, precisely enough for that times the divisor to be the remainder. */
static void reduce_by_constant(const int64_t *dividends, size_t count, uint32_t divisor,
                               int64_t *remainders)
{
    const uint64_t reciprocal = UINT64_MAX / divisor + 1;
    for (size_t row = 0; row < count; row++) {
        const uint64_t fraction = reciprocal * (uint64_t)dividends[row];
        remainders[row] = (int64_t)((UInt128)fraction * divisor >> 64);
    }
}

static Status run_remainder(Call *call, Vector *out, Error *err)
{
    const Vector *left = &call->arguments[0];
    const Vector *right = &call->arguments[1];
    if (!vector_fits_int64(left) || !vector_fits_int64(right) || right->min <= 0)
        return run_wide(call, left, right, remainder_wide, 0, out, err);
    const int64_t *dividends = vector_integers(call->scratch, left, call->count, sizeof(int64_t));
    int64_t *remainders = ARENA_ARRAY(call->scratch, int64_t, call->count);
    if (right->min == right->max && left->min >= 0 && MAX(left->max, right->max) <= UINT32_MAX) {
        reduce_by_constant(dividends, call->count, (uint32_t)right->max, remainders);
    } else {
        const int64_t *divisors =
            vector_integers(call->scratch, right, call->count, sizeof(int64_t));
        for (size_t row = 0; row < call->count; row++)
            remainders[row] = dividends[row] % divisors[row];
    }
    const Interval range = remainder_range(exact_interval(left), exact_interval(right));
    const Vector wide = vector_of_exact(remainders, sizeof(int64_t), range.min, range.max);
    *out = exact_narrowed(call->scratch, &wide, call->count);
    return STATUS_OK;
}

/* Doubles. */

static Status run_reals(Call *call, Vector *out, Error *err)
{
    const double *left = vector_reals(call->scratch, &call->arguments[0], call->count);
    const double *right = vector_reals(call->scratch, &call->arguments[1], call->count);
    double *results = ARENA_ARRAY(call->scratch, double, call->count);
    *out = vector_of_reals(results);
    if (arithmetic_kernels()->combine_reals[call_variant(call)](left, right, call->count, results))
        return STATUS_OK;
    for (size_t row = 0; row < call->count; row++) {
        if (isfinite(results[row]) || call_is_null(call, row))
            continue;
        if (call_variant(call) == REAL_DIVIDE && right[row] == 0)
            return division_by_zero(err);
        if (isfinite(left[row]) && isfinite(right[row]))
            return call_out_of_range(call, err);
    }
    return STATUS_OK;
}

/* Rounding the double gives what single precision would have, for each of these operations. */
static Status run_singles(Call *call, Vector *out, Error *err)
{
    TRY(run_reals(call, out, err));
    const double *doubles = out->values;
    double *singles = ARENA_ARRAY(call->scratch, double, call->count);
    *out = vector_of_reals(singles);
    if (arithmetic_kernels()->round_to_singles(doubles, call->count, singles))
        return STATUS_OK;
    for (size_t row = 0; row < call->count; row++)
        if (isinf(singles[row]) && isfinite(doubles[row]) && !call_is_null(call, row))
            return call_out_of_range(call, err);
    return STATUS_OK;
}

static Status real_remainder(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call;
    out->real = fmod(arguments[0].real, arguments[1].real);
    return arguments[1].real == 0 ? division_by_zero(err) : STATUS_OK;
}

static Status real_negation(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call, (void)err;
    out->real = -arguments[0].real;
    return STATUS_OK;
}

/* Rescaling for a comparison. What has no room at the new scale becomes 10^38 or its negative, and
 * so stays beyond every value that it is compared with. */

static Status resolve_rescaling(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    const Expr *scale = expr_argument(call, 1);
    if (!expr_is_value(scale) || scale->value.exact < scale_of(call, 0) ||
        scale->value.exact > DECIMAL_MAX_DIGITS)
        return error_at(err, resolution->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                        "scale must be a constant from %u to %d", scale_of(call, 0),
                        DECIMAL_MAX_DIGITS);
    set_result_type(call, NULL, (unsigned)scale->value.exact);
    return STATUS_OK;
}

static Int128 rescale_clamped(const Expr *call, Int128 value)
{
    Int128 rescaled;
    if (decimal_shift(value, call->type.scale - (int)scale_of(call, 0), &rescaled))
        return rescaled;
    return value < 0 ? -DECIMAL_MAX - 1 : DECIMAL_MAX + 1;
}

static bool bound_rescaling(const Expr *call, const ValueBounds *arguments, Int128 *min,
                            Int128 *max)
{
    *min = rescale_clamped(call, arguments[0].min.exact);
    *max = rescale_clamped(call, arguments[0].max.exact);
    return true;
}

static Status rescale_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    out->exact = rescale_clamped(call->expr, arguments[0].exact);
    return STATUS_OK;
}

static Status run_rescaling(Call *call, Vector *out, Error *err)
{
    *out = call->arguments[0];
    if (exact_add_zeros(call->scratch, out, call->expr->type.scale - scale_of(call->expr, 0)))
        return STATUS_OK;
    return call_each_row(call, rescale_row, out, err);
}

#define EXACT_PAIR .parameters = {PARAMETER_EXACT, PARAMETER_EXACT}
#define REAL_PAIR                                                              \
    .parameters = {PARAMETER_DOUBLE, PARAMETER_DOUBLE}, .result = TYPE_DOUBLE, \
    .can_fail = call_always_can_fail
#define SINGLE_PAIR(operation)                                                               \
    .parameters = {PARAMETER_REAL, PARAMETER_REAL}, .result = TYPE_REAL, .run = run_singles, \
    .can_fail = call_always_can_fail, .variant = (operation), .is_cheap = true

static const Function rows[] = {
    {"+", EXACT_PAIR, .run = run_sum, .resolve = resolve_sum, .can_fail = may_overflow,
     .bound = bound_sum, .variant = ADD, .is_cheap = true, .summary = "The exact sum."},
    {"+", SINGLE_PAIR(REAL_ADD), .summary = "The sum, in single precision."},
    {"+", REAL_PAIR, .run = run_reals, .variant = REAL_ADD, .is_cheap = true,
     .summary = "The sum."},
    {"-", EXACT_PAIR, .run = run_sum, .resolve = resolve_sum, .can_fail = may_overflow,
     .bound = bound_sum, .variant = SUBTRACT, .is_cheap = true, .summary = "The exact difference."},
    {"-", SINGLE_PAIR(REAL_SUBTRACT), .summary = "The difference, in single precision."},
    {"-", REAL_PAIR, .run = run_reals, .variant = REAL_SUBTRACT, .is_cheap = true,
     .summary = "The difference."},
    {"-", .parameters = {PARAMETER_DATE, PARAMETER_DATE}, TYPE_INTEGER, run_sum, .bound = bound_sum,
     .variant = SUBTRACT, .is_cheap = true, .summary = "Days from the second date to the first."},
    {"*", EXACT_PAIR, .run = run_product, .resolve = resolve_product, .can_fail = may_overflow,
     .bound = bound_product, .is_cheap = true,
     .summary = "The product, exact if its type has room."},
    {"*", SINGLE_PAIR(REAL_MULTIPLY), .summary = "The product, in single precision."},
    {"*", REAL_PAIR, .run = run_reals, .variant = REAL_MULTIPLY, .is_cheap = true,
     .summary = "The product."},
    {"/", EXACT_PAIR, .run = run_quotient, .resolve = resolve_quotient,
     .can_fail = call_always_can_fail, .summary = "The quotient, rounded to at least 18 places."},
    {"/", SINGLE_PAIR(REAL_DIVIDE), .summary = "The quotient, in single precision."},
    {"/", REAL_PAIR, .run = run_reals, .variant = REAL_DIVIDE, .is_cheap = true,
     .summary = "The quotient."},
    {"%", "mod", EXACT_PAIR, .run = run_remainder, .resolve = resolve_remainder,
     .can_fail = may_divide_by_zero, .summary = "The remainder, with the sign of the dividend."},
    {"%", "mod", REAL_PAIR, .run_row = real_remainder,
     .summary = "The remainder, with the sign of the dividend."},
    {"negate", .parameters = {PARAMETER_EXACT}, .run = run_negation, .resolve = resolve_negation,
     .is_cheap = true, .summary = "The number with the opposite sign."},
    {"negate", .parameters = {PARAMETER_REAL}, TYPE_REAL, .run_row = real_negation,
     .summary = "The number with the opposite sign."},
    {"negate", .parameters = {PARAMETER_DOUBLE}, TYPE_DOUBLE, .run_row = real_negation,
     .summary = "The number with the opposite sign."},
    {"$rescale", .parameters = {PARAMETER_EXACT, PARAMETER_INTEGER}, .run = run_rescaling,
     .resolve = resolve_rescaling, .bound = bound_rescaling, .is_cheap = true,
     .summary = "Internal: a number at a larger scale, good only for comparing."},
};

const FunctionFamily arithmetic_functions = {rows, COUNT_OF(rows)};
