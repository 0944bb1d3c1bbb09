/* Interval arithmetic: what the bounds of columns prove about an expression. A condition's bounds
 * say which of false, true and NULL it may give. */
#include "common/expressions/construct.h"
#include "common/expressions/evaluator.h"
#include "common/expressions/function.h"
#include "common/expressions/walk.h"
#include "common/types/cast.h"

typedef struct Knowledge {
    const ColumnList *columns;
    const ValueBounds *bounds; /* of those columns; if absent, they are all NULL */
} Knowledge;

static const ValueBounds anything = {{.is_null = true}, {.is_null = true}, true, true};
static const ValueBounds only_null = {{.is_null = true}, {.is_null = true}, true, false};

static ValueBounds bounds_of(const Knowledge *known, const Expr *expr);

static ValueBounds outcomes(bool may_be_false, bool may_be_true, bool may_be_null)
{
    return (ValueBounds){
        {.exact = !may_be_false}, {.exact = may_be_true}, may_be_null, may_be_false || may_be_true};
}

static bool may_be(ValueBounds condition, bool truth)
{
    const Value bound = truth ? condition.max : condition.min;
    return condition.has_values && (bound.is_null || (bound.exact > 0) == truth);
}

static ValueBounds bounds_of_column(const Knowledge *known, ColumnId column)
{
    const size_t position = column_position(known->columns, column);
    if (position == SIZE_MAX)
        return anything;
    return known->bounds == NULL ? only_null : known->bounds[position];
}

static Value cast_bound(const Expr *cast, Value bound)
{
    const Type from = expr_argument(cast, 0)->type;
    Value converted;
    Error unbounded;
    if (!cast_keeps_order(from, cast->type) ||
        cast_value(NULL, from, cast->type, false, bound, &converted, &unbounded) != STATUS_OK)
        return (Value){.is_null = true};
    return converted;
}

static ValueBounds bounds_of_cast(const Knowledge *known, const Expr *cast)
{
    ValueBounds bounds = bounds_of(known, expr_argument(cast, 0));
    if (!bounds.has_values)
        return bounds;
    bounds.min = cast_bound(cast, bounds.min);
    bounds.max = cast_bound(cast, bounds.max);
    return bounds;
}

/* Orders a lower bound against an upper one. A missing bound leaves the lower one below. */
static int order_bounds(TypeClass class, Value lower, Value upper)
{
    return lower.is_null || upper.is_null ? -1 : value_compare(class, lower, upper);
}

static ValueBounds bounds_of_compare(const Knowledge *known, const Expr *expr)
{
    const TypeClass class = type_class(expr_argument(expr, 0)->type);
    const ValueBounds left = bounds_of(known, expr_argument(expr, 0));
    const ValueBounds right = bounds_of(known, expr_argument(expr, 1));
    bool may_give[2] = {false, false};
    if (left.has_values && right.has_values) {
        const int lowest = order_bounds(class, left.min, right.max);
        const int highest = -order_bounds(class, right.min, left.max);
        may_give[comparison_holds(expr->comparison, -1)] |= lowest < 0;
        may_give[comparison_holds(expr->comparison, 0)] |= lowest <= 0 && highest >= 0;
        may_give[comparison_holds(expr->comparison, 1)] |= highest > 0;
    }
    if (expr_passes_nulls(expr))
        return outcomes(may_give[false], may_give[true], left.has_nulls || right.has_nulls);
    may_give[comparison_holds(expr->comparison, 0)] |= left.has_nulls && right.has_nulls;
    may_give[comparison_holds(expr->comparison, 1)] |=
        (left.has_nulls && right.has_values) || (left.has_values && right.has_nulls);
    return outcomes(may_give[false], may_give[true], false);
}

static ValueBounds bounds_of_connective(const Knowledge *known, const Expr *expr)
{
    const bool deciding_value = expr->kind == EXPR_OR;
    bool may_give[2];
    may_give[deciding_value] = false;
    may_give[!deciding_value] = true;
    bool has_nulls = false;
    FOR_EACH (argument, &expr->arguments) {
        const ValueBounds term = bounds_of(known, *argument);
        if (!term.has_nulls && !may_be(term, !deciding_value))
            return term;
        may_give[deciding_value] |= may_be(term, deciding_value);
        may_give[!deciding_value] &= may_be(term, !deciding_value);
        has_nulls |= term.has_nulls;
    }
    return outcomes(may_give[false], may_give[true], has_nulls);
}

static ValueBounds bounds_of_in_list(const Knowledge *known, const Expr *expr)
{
    const TypeClass class = type_class(expr_argument(expr, 0)->type);
    const ValueBounds value = bounds_of(known, expr_argument(expr, 0));
    if (!value.has_values)
        return value;
    const size_t index = value.min.is_null ? 1 : in_list_search(expr, value.min);
    const bool may_match = index < expr->arguments.count &&
                           order_bounds(class, expr_argument(expr, index)->value, value.max) <= 0;
    const bool is_one_value = order_bounds(class, value.min, value.max) == 0;
    return outcomes(!(may_match && is_one_value), may_match, value.has_nulls);
}

static void widen(TypeClass class, ValueBounds *bounds, ValueBounds other)
{
    other.has_nulls |= bounds->has_nulls;
    if (!bounds->has_values)
        *bounds = other;
    bounds->has_nulls = other.has_nulls;
    if (!other.has_values)
        return;
    if (!bounds->min.is_null && order_bounds(class, other.min, bounds->min) < 0)
        bounds->min = other.min;
    if (value_compare(class, other.max, bounds->max) > 0)
        bounds->max = other.max;
}

static ValueBounds bounds_of_case(const Knowledge *known, const Expr *expr)
{
    const TypeClass class = type_class(expr->type);
    ValueBounds bounds = {0};
    size_t index = 0;
    for (; !case_is_result(expr, index); index += 2) {
        const ValueBounds condition = bounds_of(known, expr_argument(expr, index));
        if (may_be(condition, true))
            widen(class, &bounds, bounds_of(known, expr_argument(expr, index + 1)));
        if (!may_be(condition, false) && !condition.has_nulls)
            return bounds;
    }
    widen(class, &bounds, bounds_of(known, expr_argument(expr, index)));
    return bounds;
}

static ValueBounds bounds_of_coalesce(const Knowledge *known, const Expr *expr)
{
    ValueBounds bounds = only_null;
    for (size_t index = 0; index < expr->arguments.count && bounds.has_nulls; index++) {
        bounds.has_nulls = false;
        widen(type_class(expr->type), &bounds, bounds_of(known, expr_argument(expr, index)));
    }
    return bounds;
}

static ValueBounds bounds_of_call(const Knowledge *known, const Expr *call)
{
    if (call->function->handles_nulls || call->function->is_volatile ||
        call->arguments.count > FUNCTION_MAX_PARAMETERS)
        return anything;
    ValueBounds arguments[FUNCTION_MAX_PARAMETERS];
    ValueBounds bounds = anything;
    bounds.has_nulls = false;
    bool is_bounded = call->function->bound != NULL;
    for (size_t index = 0; index < call->arguments.count; index++) {
        arguments[index] = bounds_of(known, expr_argument(call, index));
        if (!arguments[index].has_values)
            return only_null;
        bounds.has_nulls |= arguments[index].has_nulls;
        is_bounded = is_bounded && !arguments[index].min.is_null && !arguments[index].max.is_null;
    }
    Int128 min, max;
    if (is_bounded && call->function->bound(call, arguments, &min, &max)) {
        bounds.min = (Value){.exact = min};
        bounds.max = (Value){.exact = max};
    }
    return bounds;
}

static ValueBounds bounds_of(const Knowledge *known, const Expr *expr)
{
    ValueBounds inner;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return (ValueBounds){expr->value, expr->value, expr->value.is_null, !expr->value.is_null};
    case EXPR_COLUMN:
        return bounds_of_column(known, expr->column);
    case EXPR_CAST:
        return bounds_of_cast(known, expr);
    case EXPR_COMPARE:
        return bounds_of_compare(known, expr);
    case EXPR_AND:
    case EXPR_OR:
        return bounds_of_connective(known, expr);
    case EXPR_NOT:
        inner = bounds_of(known, expr_argument(expr, 0));
        return outcomes(may_be(inner, true), may_be(inner, false), inner.has_nulls);
    case EXPR_IS_NULL:
        inner = bounds_of(known, expr_argument(expr, 0));
        return outcomes(inner.has_values, inner.has_nulls, false);
    case EXPR_CASE:
        return bounds_of_case(known, expr);
    case EXPR_COALESCE:
        return bounds_of_coalesce(known, expr);
    case EXPR_IN_LIST:
        return bounds_of_in_list(known, expr);
    default:
        return bounds_of_call(known, expr);
    }
}

Verdict condition_verdict(const Expr *condition, const ColumnList *layout,
                          const ValueBounds *bounds)
{
    const ValueBounds result = bounds_of(&(Knowledge){layout, bounds}, condition);
    if (!may_be(result, true))
        return HOLDS_NEVER;
    return may_be(result, false) || result.has_nulls ? HOLDS_SOMETIMES : HOLDS_ALWAYS;
}

bool expr_is_strict(const Expr *expr, const ColumnList *columns)
{
    return !bounds_of(&(Knowledge){columns, NULL}, expr).has_values;
}

bool expr_rejects_nulls(const Expr *condition, const ColumnList *columns)
{
    return !may_be(bounds_of(&(Knowledge){columns, NULL}, condition), true);
}
