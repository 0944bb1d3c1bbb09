/* quantiles.c: median, percentiles and mode. Those of one value share one list of it. */
#include "coordinator/bind/aggregates/aggregate_call.h"
#include "coordinator/bind/expressions/arrays.h"
#include "coordinator/bind/expressions/expression.h"

/* The function's value is its first argument, unless it has only an order to take it from. */
static Status take_value(AggregateCall *call, size_t other_argument_count)
{
    Binder *binder = call->binder;
    const bool is_in_order = call->arguments.count == other_argument_count;
    if (call->keys.count != (is_in_order ? 3 : 0))
        return bind_error(binder, call->tree->position, UNDEFINED_FUNCTION,
                          "function %s takes its value as an argument or as the one key of its "
                          "WITHIN GROUP",
                          call->function->name);
    if (is_in_order) {
        ExprList arguments = {0};
        LIST_APPEND(binder->arena, &arguments, call->keys.items[0]);
        LIST_EXTEND(binder->arena, &arguments, &call->arguments);
        call->arguments = arguments;
    }
    return require_order(binder, call->arguments.items[0], call->tree->position);
}

static const Expr *is_descending(const AggregateCall *call)
{
    return call->keys.count > 0 ? call->keys.items[1] : expr_boolean(call->binder->arena, false);
}

/* `fraction` is NULL for a step that takes none. */
static Status summarize(const AggregateCall *call, const char *last_step, const Expr *value,
                        const Expr *fraction, const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Expr *items[] = {
        aggregate_fold(call, AGGREGATE_CONCATENATE, expr_call(arena, "$packed", value, NULL)),
        expr_null(arena, value->type), is_descending(call), fraction};
    const ExprList arguments = {items, .count = COUNT_OF(items) - (fraction == NULL)};
    return build_call(arena, last_step, &arguments, call->tree->position, out, call->binder->err);
}

static bool can_interpolate(Type type)
{
    return type_is_number(type) || type_is_about_time(type) || type.id == TYPE_NULL;
}

/* Intervals are interpolated by their lengths. */
static Status interval_quantile(const AggregateCall *call, const Expr *value, const Expr *fraction,
                                const Expr **out)
{
    Arena *arena = call->binder->arena;
    const Type whole = type_of(TYPE_BIGINT);
    TRY(summarize(call, "$quantile_cont",
                  expr_cast(arena, expr_call(arena, "$span", value, NULL), whole), fraction, out));
    *out = expr_call(arena, "to_microseconds", expr_cast(arena, *out, whole), NULL);
    *out = expr_call(arena, "justify_hours", *out, NULL);
    return STATUS_OK;
}

static Status quantile_at(const AggregateCall *call, unsigned variant, const Expr *fraction,
                          const Expr **out)
{
    Binder *binder = call->binder;
    const int32_t position = call->tree->position;
    TRY(cast_eagerly(binder, fraction, type_number(), CAST_ASSIGNMENT, position, &fraction));
    if (fraction->kind != EXPR_CONSTANT ||
        (!fraction->value.is_null &&
         (fraction->value.exact < 0 || fraction->value.exact > power_of_ten(QUOTIENT_SCALE))))
        return bind_error(binder, position, INVALID_PARAMETER_VALUE,
                          "the fraction of %s must be a constant from 0 to 1",
                          call->function->name);
    const Expr *value = call->arguments.items[0];
    if (fraction->value.is_null)
        value = expr_null(binder->arena, value->type);
    if (variant != QUANTILE_CONTINUOUS)
        return summarize(call, "$quantile_disc", value, fraction, out);
    if (!can_interpolate(value->type))
        return aggregate_refuse_types(call);
    if (value->type.id == TYPE_INTERVAL)
        return interval_quantile(call, value, fraction, out);
    if (value->type.id == TYPE_REAL)
        value = expr_cast(binder->arena, value, type_of(TYPE_DOUBLE));
    if (value->type.id == TYPE_DATE)
        value = expr_cast(binder->arena, value, type_of(TYPE_TIMESTAMP));
    return summarize(call, "$quantile_cont", value, fraction, out);
}

Status expand_quantile(AggregateCall *call, const Expr **out)
{
    Binder *binder = call->binder;
    TRY(take_value(call, 1));
    const Expr *fraction = call->arguments.items[1];
    if (fraction->type.id != TYPE_ARRAY || fraction->kind != EXPR_CONSTANT ||
        fraction->value.is_null)
        return quantile_at(call, call->function->variant, fraction, out);
    ExprList quantiles = {0};
    TRY(array_constants(binder, fraction, call->tree->position, &quantiles));
    FOR_EACH (quantile, &quantiles)
        TRY(quantile_at(call, call->function->variant, *quantile, quantile));
    TRY(build_call(binder->arena, "$array", &quantiles, call->tree->position, out, binder->err));
    const Expr *is_empty =
        expr_is_null(binder->arena, quantiles.count > 0 ? quantiles.items[0] : *out);
    *out = expr_if(binder->arena, is_empty, expr_null(binder->arena, (*out)->type), *out);
    return STATUS_OK;
}

Status expand_median(AggregateCall *call, const Expr **out)
{
    TRY(take_value(call, 0));
    const Expr *half = expr_constant(call->binder->arena, type_decimal(1, 1), (Value){.exact = 5});
    const bool is_continuous = can_interpolate(call->arguments.items[0]->type);
    return quantile_at(call, is_continuous ? QUANTILE_CONTINUOUS : QUANTILE_DISCRETE, half, out);
}

Status expand_mode(AggregateCall *call, const Expr **out)
{
    TRY(take_value(call, 0));
    const Expr *value = call->arguments.items[0];
    /* Windows and grouping sets merge lists, so theirs must keep every value. */
    if (call->tree->call.window != NULL || call->node->aggregate.sets != NULL ||
        call->tree->call.is_distinct || value->type.id == TYPE_BINARY)
        return summarize(call, "$mode", value, NULL, out);
    Arena *arena = call->binder->arena;
    const Expr *none = expr_null(arena, value->type);
    const Expr *packed = expr_call(arena, "$packed_for_mode",
                                   expr_if(arena, call->filter, value, none), is_descending(call));
    call->filter = expr_boolean(arena, true);
    const Expr *items[] = {aggregate_fold(call, AGGREGATE_CONCATENATE, packed), none,
                           is_descending(call)};
    return build_call(arena, "$mode", &(ExprList){items, .count = COUNT_OF(items)},
                      call->tree->position, out, call->binder->err);
}
