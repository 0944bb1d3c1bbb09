/* Functions of doubles. A batch is computed without checks, and looked over only if some result is
 * not finite. */
#include "common/expressions/call.h"
#include "common/kernels/trigonometry.h"

#include <math.h>

static double cotangent(double angle)
{
    return 1 / tan(angle);
}

static double to_degrees(double angle)
{
    return angle * 180 / M_PI;
}

static double to_radians(double angle)
{
    return angle * M_PI / 180;
}

/* lgamma itself writes to a global. */
static double log_gamma(double value)
{
    return lgamma_r(value, &(int){0});
}

static double to_even(double value)
{
    return copysign(2 * ceil(fabs(value) / 2), value);
}

static double logarithm_to_base(double base, double value)
{
    return base > 0 ? log10(value) / log10(base) : NAN;
}

static double unless_nan(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

static double raise_to(double base, double exponent)
{
    return exponent == 2 ? base * base : pow(base, exponent);
}

/* Whether an infinite result at these finite arguments is a pole rather than an overflow. */
static bool is_pole(const Call *call, double first)
{
    return first == 0 || expr_is_call(call->expr, "log") || expr_is_call(call->expr, "atanh");
}

static Status check_result(const Call *call, double first, double second, double result, Error *err)
{
    const char *name = call->expr->function->name;
    if (isfinite(result) || isnan(first) || isnan(second))
        return STATUS_OK;
    if (isinf(result) && (isinf(first) || isinf(second)))
        return STATUS_OK;
    if (isinf(result) && !is_pole(call, first))
        return call_out_of_range(call, err);
    if (call_argument_count(call) == 2)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s is not defined for %g and %g",
                         name, first, second);
    return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s is not defined for %g", name,
                     first);
}

/* One of the two functions is given. With a kernel, it computes only what that leaves as NaN. */
static ALWAYS_INLINE Status apply(const Call *call, double (*unary)(double),
                                  double (*binary)(double, double), AngleKernel *kernel,
                                  Vector *out, Error *err)
{
    const size_t count = call->count;
    const double *first = call_reals(call, 0);
    const double *second = binary != NULL ? call_reals(call, 1) : first;
    double *results = ARENA_ARRAY(call->scratch, double, count);
    bool are_finite = true;
    if (kernel != NULL)
        kernel(first, second, count, results);
    for (size_t row = 0; row < count; row++) {
        if (kernel != NULL && LIKELY(!isnan(results[row])))
            continue;
        results[row] = binary != NULL ? binary(first[row], second[row]) : unary(first[row]);
        are_finite &= isfinite(results[row]) != 0;
    }
    for (size_t row = 0; !are_finite && row < count; row++) {
        if (call_is_null(call, row))
            results[row] = 0;
        TRY(check_result(call, first[row], second[row], results[row], err));
    }
    *out = vector_of_reals(results);
    return STATUS_OK;
}

#define DEFINE_RUN(name, unary, binary, kernel)                   \
    static Status run_##name(Call *call, Vector *out, Error *err) \
    {                                                             \
        return apply(call, unary, binary, kernel, out, err);      \
    }
#define DEFINE_UNARY(function) DEFINE_RUN(function, function, NULL, NULL)
#define DEFINE_BINARY(function) DEFINE_RUN(function, NULL, function, NULL)

DEFINE_UNARY(fabs)
DEFINE_UNARY(sqrt)
DEFINE_UNARY(cbrt)
DEFINE_UNARY(exp)
DEFINE_UNARY(log)
DEFINE_UNARY(log2)
DEFINE_UNARY(log10)
DEFINE_RUN(sin, sin, NULL, trigonometry_kernels()->sin)
DEFINE_RUN(cos, cos, NULL, trigonometry_kernels()->cos)
DEFINE_UNARY(tan)
DEFINE_UNARY(cotangent)
DEFINE_UNARY(asin)
DEFINE_UNARY(acos)
DEFINE_RUN(atan, atan, NULL, trigonometry_kernels()->atan)
DEFINE_UNARY(sinh)
DEFINE_UNARY(cosh)
DEFINE_UNARY(tanh)
DEFINE_UNARY(asinh)
DEFINE_UNARY(acosh)
DEFINE_UNARY(atanh)
DEFINE_UNARY(to_degrees)
DEFINE_UNARY(to_radians)
DEFINE_UNARY(tgamma)
DEFINE_UNARY(log_gamma)
DEFINE_UNARY(erf)
DEFINE_UNARY(erfc)
DEFINE_UNARY(to_even)
DEFINE_BINARY(raise_to)
DEFINE_RUN(atan2, NULL, atan2, trigonometry_kernels()->atan2)
DEFINE_BINARY(logarithm_to_base)
DEFINE_BINARY(unless_nan)

static Status resolve_pi(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->replacement =
        expr_constant(resolution->arena, type_of(TYPE_DOUBLE), (Value){.real = M_PI});
    return STATUS_OK;
}

enum { IS_FINITE, IS_INFINITE, IS_NAN };

static Status run_classify(Call *call, Vector *out, Error *err)
{
    (void)err;
    const unsigned wanted = call_variant(call);
    const double *values = call_reals(call, 0);
    uint8_t *marks = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        marks[row] = (unsigned)(!isfinite(values[row]) + (isnan(values[row]) != 0)) == wanted;
    *out = vector_of_exact(marks, 1, 0, 1);
    return STATUS_OK;
}

#define TOTAL(function) .parameters = {PARAMETER_DOUBLE}, TYPE_DOUBLE, run_##function
#define PARTIAL(function) TOTAL(function), .can_fail = call_always_can_fail
#define OF_TWO(function) \
    .parameters = {PARAMETER_DOUBLE, PARAMETER_DOUBLE}, TYPE_DOUBLE, run_##function
#define CLASSIFIES(which) \
    .parameters = {PARAMETER_DOUBLE}, TYPE_BOOLEAN, run_classify, .variant = (which)

static const Function rows[] = {
    {"abs", TOTAL(fabs), .is_cheap = true, .summary = "The magnitude."},
    {"sqrt", PARTIAL(sqrt), .summary = "The square root."},
    {"cbrt", TOTAL(cbrt), .summary = "The cube root."},
    {"power", "pow", OF_TWO(raise_to), .can_fail = call_always_can_fail,
     .summary = "The first number to the power of the second. Also `^` and `**`."},
    {"exp", PARTIAL(exp), .summary = "e to a power."},
    {"ln", PARTIAL(log), .summary = "The natural logarithm."},
    {"log", "log10", PARTIAL(log10), .summary = "The logarithm to the base 10."},
    {"log", OF_TWO(logarithm_to_base), .can_fail = call_always_can_fail,
     .summary = "The logarithm of the second number, to the base of the first."},
    {"log2", PARTIAL(log2), .summary = "The logarithm to the base 2."},
    {"pi", .result = TYPE_DOUBLE, .resolve = resolve_pi, .summary = "3.14159..."},
    {"degrees", PARTIAL(to_degrees), .summary = "Radians as degrees."},
    {"radians", PARTIAL(to_radians), .summary = "Degrees as radians."},
    {"sin", PARTIAL(sin), .summary = "The sine of an angle in radians."},
    {"cos", PARTIAL(cos), .summary = "The cosine."},
    {"tan", PARTIAL(tan), .summary = "The tangent."},
    {"cot", PARTIAL(cotangent), .summary = "The cotangent."},
    {"asin", PARTIAL(asin), .summary = "The inverse sine."},
    {"acos", PARTIAL(acos), .summary = "The inverse cosine."},
    {"atan", TOTAL(atan), .summary = "The inverse tangent."},
    {"atan2", OF_TWO(atan2), .summary = "The angle of the point with this y and x."},
    {"sinh", PARTIAL(sinh), .summary = "The hyperbolic sine."},
    {"cosh", PARTIAL(cosh), .summary = "The hyperbolic cosine."},
    {"tanh", TOTAL(tanh), .summary = "The hyperbolic tangent."},
    {"asinh", TOTAL(asinh), .summary = "The inverse hyperbolic sine."},
    {"acosh", PARTIAL(acosh), .summary = "The inverse hyperbolic cosine."},
    {"atanh", PARTIAL(atanh), .summary = "The inverse hyperbolic tangent."},
    {"gamma", PARTIAL(tgamma), .summary = "The gamma function."},
    {"lgamma", PARTIAL(log_gamma), .summary = "The natural logarithm of its magnitude."},
    {"erf", TOTAL(erf), .summary = "The error function."},
    {"erfc", TOTAL(erfc), .summary = "1 less the error function."},
    {"even", TOTAL(to_even), .summary = "Rounds away from zero to an even number."},
    {"nanvl", OF_TWO(unless_nan), .summary = "The first number, or the second if that is NaN."},
    {"isfinite", CLASSIFIES(IS_FINITE), .summary = "Whether it is neither infinite nor NaN."},
    {"isinf", CLASSIFIES(IS_INFINITE), .summary = "Whether it is infinite."},
    {"isnan", CLASSIFIES(IS_NAN), .summary = "Whether it is NaN."},
};

const FunctionFamily real_functions = {rows, COUNT_OF(rows)};
