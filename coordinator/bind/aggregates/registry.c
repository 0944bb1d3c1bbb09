/* registry.c: the aggregate functions, and the expansions of those that fold numbers. */
#include "common/aggregates/statistics.h"
#include "coordinator/bind/aggregates/aggregate_call.h"
#include "coordinator/bind/expressions/arrays.h"

static Status require_numbers(AggregateCall *call)
{
    FOR_EACH (argument, &call->arguments) {
        if ((*argument)->type.id == TYPE_NULL)
            *argument = expr_cast(call->binder->arena, *argument, type_of(TYPE_INTEGER));
        if (!type_is_number((*argument)->type))
            return aggregate_refuse_types(call);
    }
    return STATUS_OK;
}

static const Expr *or_zero(const AggregateCall *call, const Expr *count)
{
    return expr_coalesce(call->binder->arena, count, expr_integer(call->binder->arena, 0));
}

/* Where it says so, the variant is an AggregateKind. */
static Status expand_kind(AggregateCall *call, const Expr **out)
{
    *out = aggregate_fold(call, call->function->variant, call->arguments.items[0]);
    return STATUS_OK;
}

static Status expand_ordered_kind(AggregateCall *call, const Expr **out)
{
    TRY(require_order(call->binder, call->arguments.items[0], call->tree->position));
    return expand_kind(call, out);
}

static Status expand_truth_kind(AggregateCall *call, const Expr **out)
{
    const Expr **value = call->arguments.items;
    TRY(build_condition(call->binder->arena, *value, call->function->name, call->tree->position,
                        value, call->binder->err));
    return expand_kind(call, out);
}

static Status expand_bits_kind(AggregateCall *call, const Expr **out)
{
    TRY(require_numbers(call));
    const Expr **value = call->arguments.items;
    if (type_class((*value)->type) == CLASS_REAL || (*value)->type.scale > 0)
        return aggregate_refuse_types(call);
    if (!type_is_integer((*value)->type))
        *value = expr_cast(call->binder->arena, *value, type_of(TYPE_BIGINT));
    return expand_kind(call, out);
}

static Status sum_intervals(AggregateCall *call, const Expr **out)
{
    Binder *binder = call->binder;
    if (call->tree->call.is_distinct)
        return bind_refuse(binder, call->tree->position,
                           "DISTINCT in a sum or an average of intervals");
    static const char *const parts[] = {"$months", "$days", "$microseconds"};
    const Expr *sums[COUNT_OF(parts)];
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        sums[part] =
            aggregate_fold(call, AGGREGATE_SUM,
                           expr_call(binder->arena, parts[part], call->arguments.items[0], NULL));
    return build_call(binder->arena, "$interval_of_sums",
                      &(ExprList){sums, .count = COUNT_OF(sums)}, call->tree->position, out,
                      binder->err);
}

static Status expand_sum(AggregateCall *call, const Expr **out)
{
    const Expr **value = call->arguments.items;
    if ((*value)->type.id == TYPE_INTERVAL)
        return sum_intervals(call, out);
    if ((*value)->type.id == TYPE_BOOLEAN)
        *value = expr_cast(call->binder->arena, *value, type_of(TYPE_INTEGER));
    TRY(require_numbers(call));
    *out = aggregate_fold(call, AGGREGATE_SUM, *value);
    return STATUS_OK;
}

static Status expand_average(AggregateCall *call, const Expr **out);

static Status average_times(AggregateCall *call, const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Expr **time = call->arguments.items;
    const bool is_instant = (*time)->type.id == TYPE_TIMESTAMPTZ;
    *time = expr_call(arena, "epoch_us", *time, NULL);
    TRY(expand_average(call, out));
    *out = expr_call(arena, "make_timestamp", expr_cast(arena, *out, type_of(TYPE_BIGINT)), NULL);
    if (is_instant)
        *out = expr_cast(arena, *out, type_of(TYPE_TIMESTAMPTZ));
    return STATUS_OK;
}

static Status expand_average(AggregateCall *call, const Expr **out)
{
    if (type_is_temporal(call->arguments.items[0]->type))
        return average_times(call, out);
    TRY(expand_sum(call, out));
    const Expr *count = aggregate_fold(call, AGGREGATE_COUNT, call->arguments.items[0]);
    *out = expr_call(call->binder->arena, "/", *out, count);
    return STATUS_OK;
}

static Status expand_count_if(AggregateCall *call, const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Expr *condition;
    TRY(build_condition(arena, call->arguments.items[0], call->function->name, call->tree->position,
                        &condition, call->binder->err));
    *out = aggregate_fold(call, AGGREGATE_SUM, expr_cast(arena, condition, type_of(TYPE_INTEGER)));
    *out = or_zero(call, expr_cast(arena, *out, type_of(TYPE_BIGINT)));
    return STATUS_OK;
}

static Status expand_product(AggregateCall *call, const Expr **out)
{
    TRY(require_numbers(call));
    *out = aggregate_fold(
        call, AGGREGATE_PRODUCT,
        expr_cast(call->binder->arena, call->arguments.items[0], type_of(TYPE_DOUBLE)));
    return STATUS_OK;
}

static Status expand_geometric_mean(AggregateCall *call, const Expr **out)
{
    TRY(require_numbers(call));
    call->arguments.items[0] = expr_call(call->binder->arena, "ln", call->arguments.items[0], NULL);
    TRY(expand_average(call, out));
    *out = expr_call(call->binder->arena, "exp", *out, NULL);
    return STATUS_OK;
}

static const Expr *moments_of_row(const AggregateCall *call)
{
    const ExprList *arguments = &call->arguments;
    return expr_call(call->binder->arena, "$reals", arguments->items[0],
                     arguments->count > 1 ? arguments->items[1] : NULL);
}

/* The variant is a Statistic. Those of the same arguments share their moments. */
static Status expand_statistic(AggregateCall *call, const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Statistic which = call->function->variant;
    TRY(require_numbers(call));
    AggregateKind kind = AGGREGATE_MOMENTS;
    if (which >= STATISTIC_SKEWNESS)
        kind = which >= STATISTIC_COVAR_POP ? AGGREGATE_COMOMENTS : AGGREGATE_HIGHER_MOMENTS;
    *out = expr_call(arena, "$statistic", aggregate_fold(call, kind, moments_of_row(call)),
                     expr_integer(arena, which));
    return STATUS_OK;
}

static Status expand_pair_count(AggregateCall *call, const Expr **out)
{
    TRY(require_numbers(call));
    *out = aggregate_fold(call, AGGREGATE_COUNT, moments_of_row(call));
    return STATUS_OK;
}

static Status expand_distinct_estimate(AggregateCall *call, const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Expr *sketch = aggregate_fold(
        call, AGGREGATE_SKETCH, expr_call(arena, "$sketch", call->arguments.items[0], NULL));
    *out = or_zero(call, expr_call(arena, "$distinct_count", sketch, NULL));
    return STATUS_OK;
}

#define OF_ONE(expansion, which) "(x)", 1, 1, expansion, which, .order = ORDER_NONE
#define OF_TRUTH(expansion, which) "(condition)", 1, 1, expansion, which, .order = ORDER_NONE
#define OF_PAIR(which) "(y, x)", 2, 2, expand_statistic, which, .order = ORDER_NONE
#define OF_ROW(which) "(x, key)", 2, 2, expand_extreme_row, which, .order = ORDER_NONE
#define OF_END(which) \
    "(x [ORDER BY key, ...])", 1, 1, expand_end_row, which, .order = ORDER_INHERITED_OR_STORED
#define QUANTILE(which) "(x, fraction)", 1, 2, expand_quantile, which, .order = ORDER_OPTIONAL
#define PERCENTILE(which) \
    "(fraction) WITHIN GROUP (ORDER BY x)", 1, 1, expand_quantile, which, .order = ORDER_REQUIRED
#define STRING_LIST                                                          \
    "(x [, delimiter] [ORDER BY key, ...])", 1, 2, expand_string_list, true, \
        .order = ORDER_INHERITED
#define ARRAY_LIST "(x [ORDER BY key, ...])", 1, 1, expand_array_list, 0, .order = ORDER_INHERITED

/* A row without a summary is another name for the one before it. */
static const AggregateFunction functions[] = {
    {"count", "(x)", 0, 1, expand_kind, AGGREGATE_COUNT, .order = ORDER_NONE,
     "The values that are not NULL, or with `*` the rows."},
    {"count_if", OF_TRUTH(expand_count_if, 0), "The rows in which it is true."},
    {"countif", OF_TRUTH(expand_count_if, 0)},
    {"approx_count_distinct", OF_ONE(expand_distinct_estimate, 0),
     "The distinct values, with a standard error of 1.2%."},
    {"sum", OF_ONE(expand_sum, 0), "The total. A true `BOOLEAN` counts as 1."},
    {"avg", OF_ONE(expand_average, 0), "The mean."},
    {"mean", OF_ONE(expand_average, 0)},
    {"product", OF_ONE(expand_product, 0), "The product, as a `DOUBLE`."},
    {"geomean", OF_ONE(expand_geometric_mean, 0), "The geometric mean of positive numbers."},
    {"geometric_mean", OF_ONE(expand_geometric_mean, 0)},
    {"min", OF_ONE(expand_ordered_kind, AGGREGATE_MIN), "The least value."},
    {"max", OF_ONE(expand_ordered_kind, AGGREGATE_MAX), "The greatest value."},
    {"any_value", OF_ONE(expand_kind, AGGREGATE_ANY), "Some value that is not NULL."},
    {"arg_min", OF_ROW(0), "`x` where `key` is least, among the rows in which neither is NULL."},
    {"argmin", OF_ROW(0)},
    {"min_by", OF_ROW(0)},
    {"arg_max", OF_ROW(PICKS_LAST), "`x` where `key` is greatest, likewise."},
    {"argmax", OF_ROW(PICKS_LAST)},
    {"max_by", OF_ROW(PICKS_LAST)},
    {"arg_min_null", OF_ROW(KEEPS_NULLS), "`arg_min`, but `x` may be NULL."},
    {"arg_max_null", OF_ROW(PICKS_LAST | KEEPS_NULLS), "`arg_max`, but `x` may be NULL."},
    {"first", OF_END(0), "`x` in the first row of that order, even if it is NULL."},
    {"arbitrary", OF_END(0)},
    {"last", OF_END(PICKS_LAST), "`x` in the last row, even if it is NULL."},
    {"bool_and", OF_TRUTH(expand_truth_kind, AGGREGATE_MIN), "Whether all are true."},
    {"every", OF_TRUTH(expand_truth_kind, AGGREGATE_MIN)},
    {"bool_or", OF_TRUTH(expand_truth_kind, AGGREGATE_MAX), "Whether any is true."},
    {"bit_and", OF_ONE(expand_bits_kind, AGGREGATE_BIT_AND), "The bits set in every integer."},
    {"bit_and_agg", OF_ONE(expand_bits_kind, AGGREGATE_BIT_AND)},
    {"bit_or", OF_ONE(expand_bits_kind, AGGREGATE_BIT_OR), "The bits set in any."},
    {"bit_or_agg", OF_ONE(expand_bits_kind, AGGREGATE_BIT_OR)},
    {"bit_xor", OF_ONE(expand_bits_kind, AGGREGATE_BIT_XOR), "The bits set in an odd number."},
    {"bit_xor_agg", OF_ONE(expand_bits_kind, AGGREGATE_BIT_XOR)},
    {"var_samp", OF_ONE(expand_statistic, STATISTIC_VAR_SAMP),
     "The variance of a sample; NULL for one value."},
    {"variance", OF_ONE(expand_statistic, STATISTIC_VAR_SAMP)},
    {"var_pop", OF_ONE(expand_statistic, STATISTIC_VAR_POP), "The variance of a population."},
    {"stddev_samp", OF_ONE(expand_statistic, STATISTIC_STDDEV_SAMP),
     "The standard deviation of a sample; NULL for one value."},
    {"stddev", OF_ONE(expand_statistic, STATISTIC_STDDEV_SAMP)},
    {"stddev_pop", OF_ONE(expand_statistic, STATISTIC_STDDEV_POP),
     "The standard deviation of a population."},
    {"skewness", OF_ONE(expand_statistic, STATISTIC_SKEWNESS), "The skewness of a sample."},
    {"kurtosis", OF_ONE(expand_statistic, STATISTIC_KURTOSIS), "The excess kurtosis of a sample."},
    {"kurtosis_pop", OF_ONE(expand_statistic, STATISTIC_KURTOSIS_POP),
     "The excess kurtosis of a population."},
    {"covar_samp", OF_PAIR(STATISTIC_COVAR_SAMP), "The covariance of a sample."},
    {"covar_pop", OF_PAIR(STATISTIC_COVAR_POP), "The covariance of a population."},
    {"corr", OF_PAIR(STATISTIC_CORR), "Pearson's correlation; NULL if either does not vary."},
    {"regr_count", "(y, x)", 2, 2, expand_pair_count, 0, .order = ORDER_NONE,
     "The rows in which neither is NULL."},
    {"regr_slope", OF_PAIR(STATISTIC_SLOPE),
     "The slope of the least-squares line; NULL if `x` does not vary."},
    {"regr_intercept", OF_PAIR(STATISTIC_INTERCEPT), "That line's `y` where `x` is 0."},
    {"regr_r2", OF_PAIR(STATISTIC_R2), "The share of the variance of `y` that it explains."},
    {"regr_avgx", OF_PAIR(STATISTIC_AVG_X), "The mean of `x`."},
    {"regr_avgy", OF_PAIR(STATISTIC_AVG_Y), "The mean of `y`."},
    {"regr_sxx", OF_PAIR(STATISTIC_SXX), "The sum of the squares of `x` about its mean."},
    {"regr_syy", OF_PAIR(STATISTIC_SYY), "The sum of the squares of `y` about its mean."},
    {"regr_sxy", OF_PAIR(STATISTIC_SXY), "The sum of the products about the means."},
    {"median", OF_ONE(expand_median, 0),
     "`quantile_cont` at 0.5 of numbers and times, and `quantile_disc` of the rest."},
    {"approx_median", OF_ONE(expand_median, 0)},
    {"quantile_cont", QUANTILE(QUANTILE_CONTINUOUS),
     "The value interpolated at a constant fraction of the order, or at each of an array's."},
    {"quantile_disc", QUANTILE(QUANTILE_DISCRETE),
     "The first value that reaches that fraction of the rows."},
    {"quantile", QUANTILE(QUANTILE_DISCRETE)},
    {"approx_quantile", QUANTILE(QUANTILE_DISCRETE)},
    {"percentile_cont", PERCENTILE(QUANTILE_CONTINUOUS), "`quantile_cont`."},
    {"percentile_disc", PERCENTILE(QUANTILE_DISCRETE), "`quantile_disc`."},
    {"approx_percentile", PERCENTILE(QUANTILE_DISCRETE)},
    {"mode", "(x)", 0, 1, expand_mode, 0, .order = ORDER_OPTIONAL,
     "The most frequent value, and of several the least. Also `mode() WITHIN GROUP (ORDER BY x)`."},
    {"stats_mode", OF_ONE(expand_mode, 0)},
    {"string_agg", STRING_LIST, "The values as text, joined by commas or by the delimiter."},
    {"group_concat", STRING_LIST},
    {"listagg", "(x [, delimiter]) [WITHIN GROUP (ORDER BY key, ...)]", 1, 2, expand_string_list,
     false, .order = ORDER_INHERITED, "`string_agg`, with no delimiter by default."},
    {"array_agg", ARRAY_LIST, "The values as an array, NULLs included."},
    {"list", ARRAY_LIST},
};

const AggregateFunction *aggregate_function_at(size_t index)
{
    return index < COUNT_OF(functions) ? &functions[index] : NULL;
}

const AggregateFunction *aggregate_function_find(const char *name)
{
    for (const AggregateFunction *row = functions; row < functions + COUNT_OF(functions); row++)
        if (strcmp(row->name, name) == 0)
            return row;
    return NULL;
}
