/* The first and last steps of the aggregates that are computed from moments. Each formula gives
 * false where the statistic is not defined, which makes it NULL. */
#include "common/aggregates/statistics.h"

#include "common/aggregates/moments.h"
#include "common/aggregates/packing.h"

#include <math.h>

static Status run_reals(Call *call, Vector *out, Error *err)
{
    (void)err;
    const double *first = call_reals(call, 0);
    if (call_argument_count(call) == 1) {
        *out = packed_rows(call, first, sizeof(double));
        return STATUS_OK;
    }
    const double *second = call_reals(call, 1);
    double *pairs = ARENA_ARRAY(call->scratch, double, 2 * call->count);
    for (size_t row = 0; row < call->count; row++) {
        pairs[2 * row] = first[row];
        pairs[2 * row + 1] = second[row];
    }
    *out = packed_rows(call, pairs, 2 * sizeof(double));
    return STATUS_OK;
}

/* The count times the sum of products about the means. For small whole numbers it is exact, so
 * the origin, which depends on the order of the rows, leaves no trace. */
static long double centred(double count, double products, double left_sum, double right_sum)
{
    return (long double)count * products - (long double)left_sum * right_sum;
}

static long double centred_squares(double count, Spread spread)
{
    if (isfinite(spread.sum) && !isfinite(spread.squares))
        return INFINITY; /* an overflow, which merging may have turned into NaN */
    const long double squares = centred(count, spread.squares, spread.sum, spread.sum);
    return squares < 0 ? 0 : squares;
}

static long double mean_of(double count, Spread spread)
{
    return ((long double)spread.origin * count + spread.sum) / count;
}

static bool spread_statistic(Statistic which, Text state, double *out)
{
    Moments moments = {0};
    moments_read(&moments_kind, state, &moments);
    const double count = moments.count;
    const double divisor = count - (which == STATISTIC_VAR_SAMP || which == STATISTIC_STDDEV_SAMP);
    if (divisor <= 0)
        return false;
    *out = (double)(centred_squares(count, moments.x) / ((long double)count * divisor));
    if (which == STATISTIC_STDDEV_POP || which == STATISTIC_STDDEV_SAMP)
        *out = sqrt(*out);
    return true;
}

static bool shape_statistic(Statistic which, Text state, double *out)
{
    HigherMoments moments = {0};
    moments_read(&higher_moments_kind, state, &moments);
    const long double count = moments.lower.count;
    const Spread spread = moments.lower.x;
    const int least_count = which == STATISTIC_KURTOSIS ? 4 : 2 + (which == STATISTIC_SKEWNESS);
    const long double second = centred_squares(moments.lower.count, spread) / (count * count);
    if (count < least_count || second == 0)
        return false;
    const long double mean = spread.sum / count;
    const long double third = moments.cubes / count - mean * (3 * second + mean * mean);
    const long double fourth =
        moments.fourth_powers / count - mean * (4 * third + mean * (6 * second + mean * mean));
    const long double excess = fourth / (second * second) - 3;
    if (which == STATISTIC_SKEWNESS)
        *out = (double)(sqrtl(count * (count - 1) / second) / (count - 2) * third / second);
    else if (which == STATISTIC_KURTOSIS)
        *out = (double)(((count + 1) * excess + 6) * (count - 1) / ((count - 2) * (count - 3)));
    else
        *out = (double)excess;
    return true;
}

static bool pair_statistic(Statistic which, Text state, double *out)
{
    Comoments moments = {0};
    moments_read(&comoments_kind, state, &moments);
    const double count = moments.count;
    const long double x_squares = centred_squares(count, moments.x);
    const long double y_squares = centred_squares(count, moments.y);
    const long double products = centred(count, moments.products, moments.x.sum, moments.y.sum);
    long double dividend = products;
    long double divisor = count;
    switch (which) {
    case STATISTIC_COVAR_POP:
    case STATISTIC_COVAR_SAMP:
        divisor *= count - (which == STATISTIC_COVAR_SAMP);
        break;
    case STATISTIC_CORR:
        divisor = sqrtl(x_squares * y_squares);
        divisor = divisor > 0 ? fmaxl(divisor, fabsl(products)) : divisor;
        break;
    case STATISTIC_SLOPE:
        divisor = x_squares;
        break;
    case STATISTIC_INTERCEPT:
        dividend = mean_of(count, moments.y) * x_squares - mean_of(count, moments.x) * products;
        divisor = x_squares;
        break;
    case STATISTIC_R2:
        dividend = y_squares == 0 ? x_squares : products * products / y_squares;
        divisor = x_squares;
        break;
    case STATISTIC_AVG_X:
    case STATISTIC_AVG_Y:
        dividend = mean_of(count, which == STATISTIC_AVG_X ? moments.x : moments.y);
        divisor = 1;
        break;
    case STATISTIC_SXX:
    case STATISTIC_SYY:
        dividend = which == STATISTIC_SXX ? x_squares : y_squares;
        break;
    default:
        break;
    }
    *out = (double)(dividend / divisor);
    return divisor != 0;
}

static Status run_statistic(Call *call, Vector *out, Error *err)
{
    const Statistic which = (Statistic)call->arguments[1].min;
    bool (*formula)(Statistic, Text, double *) = spread_statistic;
    if (which >= STATISTIC_SKEWNESS)
        formula = which >= STATISTIC_COVAR_POP ? pair_statistic : shape_statistic;
    const Text *states = call_texts(call, 0);
    double *results = ARENA_ZEROED(call->scratch, double, call->count);
    uint8_t *nulls = ARENA_ARRAY(call->scratch, uint8_t, call->count);
    vector_copy_nulls(&call->arguments[0], call->count, nulls);
    for (size_t row = 0; row < call->count; row++) {
        nulls[row] = nulls[row] || !formula(which, states[row], &results[row]);
        if (nulls[row])
            results[row] = 0;
        else if (isinf(results[row]) && which != STATISTIC_AVG_X && which != STATISTIC_AVG_Y)
            return error_set(err, SQLSTATE_NUMERIC_OUT_OF_RANGE, "a statistic is out of range");
    }
    *out = vector_of_reals(results);
    out->nulls = nulls;
    return STATUS_OK;
}

static const Function rows[] = {
    {"$reals", .parameters = {PARAMETER_DOUBLE, PARAMETER_DOUBLE}, TYPE_TEXT, run_reals,
     .optional_count = 1, .is_cheap = true, .summary = "The moments of one row."},
    {"$statistic", .parameters = {PARAMETER_TEXT, PARAMETER_INTEGER}, TYPE_DOUBLE, run_statistic,
     .can_fail = call_always_can_fail, .handles_nulls = true, .makes_nulls = true,
     .summary = "A Statistic of moments."},
};

const FunctionFamily statistic_functions = {rows, COUNT_OF(rows)};
