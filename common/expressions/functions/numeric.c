/* Functions of numbers, and GREATEST and LEAST. */
#include "common/expressions/blend.h"
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/kernels/movement.h"
#include "common/types/decimal.h"

#include <math.h>

/* Signs. */

static Status resolve_absolute(Resolution *resolution, Error *err)
{
    (void)err;
    const Type type = expr_argument(resolution->call, 0)->type;
    Int128 min, max;
    type_range(type, &min, &max);
    resolution->call->type = type_is_integer(type) ? type_for_integers(0, -min) : type;
    return STATUS_OK;
}

static Status absolute_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    if (call->expr->type.id == TYPE_DOUBLE)
        out->real = fabs(arguments[0].real);
    else
        out->exact = (Int128)decimal_magnitude(arguments[0].exact);
    return STATUS_OK;
}

static Status run_absolute(Call *call, Vector *out, Error *err)
{
    const Vector *input = &call->arguments[0];
    const Vector zero = exact_constant(call->scratch, 0);
    *out = *input;
    if (input->min >= 0)
        return STATUS_OK;
    Vector negated;
    if (!exact_add(call->scratch, &zero, input, true, call->count, &negated))
        return call_each_row(call, absolute_row, out, err);
    uint8_t *is_negative = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    exact_mark_interval(call->scratch, input, (Interval){input->min, -1}, false, call->count,
                        is_negative);
    *out = vectors_choose(call->scratch, is_negative, &negated, input, call->count);
    out->min = 0;
    return STATUS_OK;
}

static Status sign_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)err;
    const bool is_real = expr_argument(call->expr, 0)->type.id == TYPE_DOUBLE;
    const Int128 ordered = is_real ? real_to_ordered(arguments[0].real) : arguments[0].exact;
    out->exact = (ordered > 0) - (ordered < 0);
    return STATUS_OK;
}

/* Rounding. The variant is a Rounding, and the optional argument is the decimal places to keep. */

/* Beyond this many, in either direction, more places change nothing. */
enum { PLACES_LIMIT = 400 };

static int places_of(const Call *call, const Value *arguments)
{
    return call_argument_count(call) == 1
               ? 0
               : (int)MAX(MIN(arguments[1].exact, PLACES_LIMIT), -PLACES_LIMIT);
}

static Status resolve_rounding(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    const Type input = expr_argument(call, 0)->type;
    unsigned scale = 0;
    if (call->arguments.count == 2) {
        const Expr *places = expr_argument(call, 1);
        scale = expr_is_value(places) ? (unsigned)MAX(MIN(places->value.exact, input.scale), 0)
                                      : input.scale;
    } else if (input.scale == 0) {
        resolution->replacement = expr_argument(call, 0);
    }
    call->type = type_decimal(type_whole_digits(input) + 1 + scale, scale);
    call->type.trims_zeros = input.trims_zeros && scale > 0;
    return STATUS_OK;
}

static bool rounding_may_overflow(const Expr *call)
{
    return call->type.precision == DECIMAL_MAX_DIGITS;
}

static Status round_exact_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const int scale = expr_argument(call->expr, 0)->type.scale;
    const int wanted = places_of(call, arguments);
    const int places = MIN(wanted, scale);
    const Int128 rounded =
        scale - places > DECIMAL_MAX_DIGITS
            ? 0
            : round_off_digits(arguments[0].exact, (unsigned)(scale - places), call_variant(call));
    if (!decimal_shift(rounded, call->expr->type.scale - places, &out->exact))
        return call_out_of_range(call, err);
    return STATUS_OK;
}

static Status run_exact_rounding(Call *call, Vector *out, Error *err)
{
    const unsigned scale = call->expr->type.scale;
    if (call_argument_count(call) == 2 && call->arguments[1].min < scale)
        return call_each_row(call, round_exact_row, out, err);
    *out = exact_round_off(call->scratch, &call->arguments[0],
                           expr_argument(call->expr, 0)->type.scale - scale, call_variant(call),
                           call->count);
    return STATUS_OK;
}

static Status round_real_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    static double (*const by_rounding[])(double) = {
        [ROUND_NEAREST] = round, [ROUND_DOWN] = floor, [ROUND_UP] = ceil, [ROUND_TO_ZERO] = trunc};
    double (*const to_whole)(double) = by_rounding[call_variant(call)];
    const double value = arguments[0].real;
    const int places = places_of(call, arguments);
    if (places == 0 || !isfinite(value)) {
        out->real = to_whole(value);
    } else if (places > 0) {
        const double unit = pow(10, places);
        out->real =
            fabs(value * unit) < (double)REAL_EXACT_MAX ? to_whole(value * unit) / unit : value;
    } else {
        const double unit = pow(10, -places);
        out->real = isfinite(unit) ? to_whole(value / unit) * unit : 0;
    }
    return isfinite(value) && !isfinite(out->real) ? call_out_of_range(call, err) : STATUS_OK;
}

/* Functions of doubles. */

enum { SQUARE_ROOT, LOGARITHM, EXPONENTIAL, POWER };

static bool is_defined(unsigned variant, double first, double second)
{
    switch (variant) {
    case SQUARE_ROOT:
        return first >= 0;
    case LOGARITHM:
        return first > 0;
    case POWER:
        return first > 0 || (first == 0 ? second >= 0 : second == trunc(second));
    default:
        return true;
    }
}

static Status real_function_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    static double (*const functions[])(double) = {
        [SQUARE_ROOT] = sqrt, [LOGARITHM] = log, [EXPONENTIAL] = exp};
    const unsigned variant = call_variant(call);
    const double first = arguments[0].real;
    const double second = variant == POWER ? arguments[1].real : 0;
    out->real = variant == POWER ? pow(first, second) : functions[variant](first);
    if (isfinite(out->real) || isnan(first) || isnan(second))
        return STATUS_OK;
    if (is_defined(variant, first, second))
        return isfinite(first) && isfinite(second) ? call_out_of_range(call, err) : STATUS_OK;
    if (variant == POWER)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "power is not defined for %g and %g", first, second);
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s is not defined for %g",
                     call->expr->function->name, first);
}

/* GREATEST and LEAST. The variant is the comparison by which an argument wins. */

static Status resolve_extreme(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    TRY(build_common_type(resolution->arena, call->arguments.items, call->arguments.count,
                          call->function->name, resolution->position, err));
    call->type = expr_argument(call, 0)->type;
    return STATUS_OK;
}

static Status run_extreme(Call *call, Vector *out, Error *err)
{
    (void)err;
    Arena *scratch = call->scratch;
    const size_t count = call->count;
    uint8_t *wins = ARENA_ARRAY(scratch, uint8_t, count);
    *out = call->arguments[0];
    for (size_t index = 1; index < call_argument_count(call); index++) {
        const Vector *next = &call->arguments[index];
        vectors_compare(scratch, call_variant(call), next, out, count, wins);
        if (out->nulls != NULL)
            movement_kernels()->or_marks(wins, vector_nulls(scratch, out, count), count);
        if (next->nulls != NULL)
            movement_kernels()->clear_marks(wins, vector_nulls(scratch, next, count), count);
        *out = vectors_choose(scratch, wins, next, out, count);
    }
    return STATUS_OK;
}

#define ROUNDS_EXACT(rounding)                                                                 \
    .run = run_exact_rounding, .resolve = resolve_rounding, .can_fail = rounding_may_overflow, \
    .variant = (rounding)
#define ROUNDS_REAL(rounding)                                                           \
    .result = TYPE_DOUBLE, .run_row = round_real_row, .can_fail = call_always_can_fail, \
    .variant = (rounding)
#define REAL_FUNCTION(which)                                                               \
    .result = TYPE_DOUBLE, .run_row = real_function_row, .can_fail = call_always_can_fail, \
    .variant = (which)
#define EXTREME(comparison)                                                        \
    .parameters = {PARAMETER_ANY}, .run = run_extreme, .resolve = resolve_extreme, \
    .variant = (comparison), .is_variadic = true, .handles_nulls = true

static const Function rows[] = {
    {"abs", .parameters = {PARAMETER_EXACT}, .run = run_absolute, .resolve = resolve_absolute,
     .is_cheap = true, .summary = "The magnitude."},
    {"abs", .parameters = {PARAMETER_DOUBLE}, TYPE_DOUBLE, .run_row = absolute_row,
     .summary = "The magnitude."},
    {"sign", .parameters = {PARAMETER_EXACT}, TYPE_INTEGER, .run_row = sign_row,
     .summary = "-1, 0 or 1."},
    {"sign", .parameters = {PARAMETER_DOUBLE}, TYPE_INTEGER, .run_row = sign_row,
     .summary = "-1, 0 or 1."},
    {"round", .parameters = {PARAMETER_EXACT, PARAMETER_INTEGER}, ROUNDS_EXACT(ROUND_NEAREST),
     .optional_count = 1, .summary = "Rounds half away from zero, to some decimal places."},
    {"round", .parameters = {PARAMETER_DOUBLE, PARAMETER_INTEGER}, ROUNDS_REAL(ROUND_NEAREST),
     .optional_count = 1, .summary = "Rounds half away from zero, to some decimal places."},
    {"trunc", .parameters = {PARAMETER_EXACT, PARAMETER_INTEGER}, ROUNDS_EXACT(ROUND_TO_ZERO),
     .optional_count = 1, .summary = "Rounds towards zero, to some decimal places."},
    {"trunc", .parameters = {PARAMETER_DOUBLE, PARAMETER_INTEGER}, ROUNDS_REAL(ROUND_TO_ZERO),
     .optional_count = 1, .summary = "Rounds towards zero, to some decimal places."},
    {"floor", .parameters = {PARAMETER_EXACT}, ROUNDS_EXACT(ROUND_DOWN), .summary = "Rounds down."},
    {"floor", .parameters = {PARAMETER_DOUBLE}, ROUNDS_REAL(ROUND_DOWN), .summary = "Rounds down."},
    {"ceil", "ceiling", {PARAMETER_EXACT}, ROUNDS_EXACT(ROUND_UP), .summary = "Rounds up."},
    {"ceil", "ceiling", {PARAMETER_DOUBLE}, ROUNDS_REAL(ROUND_UP), .summary = "Rounds up."},
    {"sqrt", .parameters = {PARAMETER_DOUBLE}, REAL_FUNCTION(SQUARE_ROOT),
     .summary = "The square root."},
    {"ln", .parameters = {PARAMETER_DOUBLE}, REAL_FUNCTION(LOGARITHM),
     .summary = "The natural logarithm."},
    {"exp", .parameters = {PARAMETER_DOUBLE}, REAL_FUNCTION(EXPONENTIAL),
     .summary = "e to a power."},
    {"power",
     "pow",
     {PARAMETER_DOUBLE, PARAMETER_DOUBLE},
     REAL_FUNCTION(POWER),
     .summary = "The first number to the power of the second."},
    {"greatest", EXTREME(COMPARE_GREATER), .summary = "The largest argument that is not NULL."},
    {"least", EXTREME(COMPARE_LESS), .summary = "The smallest argument that is not NULL."},
};

const FunctionFamily math_functions = {rows, COUNT_OF(rows)};
