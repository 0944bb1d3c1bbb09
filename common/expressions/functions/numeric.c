/* Functions of numbers, and GREATEST and LEAST. */
#include "common/expressions/blend.h"
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/kernels/arithmetic.h"
#include "common/kernels/movement.h"
#include "common/types/decimal.h"

#include <float.h>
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
    (void)call, (void)err;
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

static Status run_sign(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Vector ordered = vector_ordered(call->scratch, call->arguments, call->count);
    uint8_t *signs = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    uint8_t *negatives = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    exact_mark_interval(call->scratch, &ordered, (Interval){1, DECIMAL_MAX}, false, call->count,
                        signs);
    exact_mark_interval(call->scratch, &ordered, (Interval){-DECIMAL_MAX, -1}, false, call->count,
                        negatives);
    for (size_t row = 0; row < call->count; row++)
        signs[row] = (uint8_t)(signs[row] - negatives[row]);
    *out = vector_of_exact(signs, 1, -1, 1);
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

static Status run_real_rounding(Call *call, Vector *out, Error *err)
{
    static const double least_rests[][2] = {[ROUND_NEAREST] = {0.5, 0.5},
                                            [ROUND_DOWN] = {1, DBL_TRUE_MIN},
                                            [ROUND_UP] = {DBL_TRUE_MIN, 1},
                                            [ROUND_TO_ZERO] = {1, 1}};
    const Vector places =
        call_argument_count(call) == 2 ? call->arguments[1] : exact_constant(call->scratch, 0);
    if (!exact_is_uniform(&places) || places.min < 0 || places.min > REAL_EXACT_EXPONENT)
        return call_each_row(call, round_real_row, out, err);
    const double unit = real_power_of_ten((unsigned)places.min);
    double *results = ARENA_ARRAY(call->scratch, double, call->count);
    arithmetic_kernels()->round_reals(call_reals(call, 0), unit, least_rests[call_variant(call)],
                                      call->count, results);
    *out = vector_of_reals(results);
    return STATUS_OK;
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
#define ROUNDS_REAL(rounding)                                                          \
    .result = TYPE_DOUBLE, .run = run_real_rounding, .can_fail = call_always_can_fail, \
    .variant = (rounding)
#define EXTREME(comparison)                                                        \
    .parameters = {PARAMETER_ANY}, .run = run_extreme, .resolve = resolve_extreme, \
    .variant = (comparison), .is_variadic = true, .handles_nulls = true

static const Function rows[] = {
    {"abs", .parameters = {PARAMETER_EXACT}, .run = run_absolute, .resolve = resolve_absolute,
     .is_cheap = true, .summary = "The magnitude."},
    {"sign", .parameters = {PARAMETER_EXACT}, TYPE_INTEGER, run_sign, .summary = "-1, 0 or 1."},
    {"sign", .parameters = {PARAMETER_DOUBLE}, TYPE_INTEGER, run_sign, .summary = "-1, 0 or 1."},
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
    {"greatest", EXTREME(COMPARE_GREATER), .summary = "The largest argument that is not NULL."},
    {"least", EXTREME(COMPARE_LESS), .summary = "The smallest argument that is not NULL."},
};

const FunctionFamily math_functions = {rows, COUNT_OF(rows)};
