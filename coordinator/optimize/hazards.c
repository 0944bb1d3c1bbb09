#include "coordinator/optimize/hazards.h"

#include "common/expressions/construct.h"
#include "common/expressions/function.h"

#include <float.h>
#include <math.h>

/* Days from 1970 that are valid dates in both directions. */
enum { SAFE_DATE_DAYS = 700000 };

PlanNode *note_scan_statistics(Optimizer *optimizer, PlanNode *node)
{
    FOR_EACH (input, &node->inputs)
        note_scan_statistics(optimizer, *input);
    if (node->kind != PLAN_SCAN)
        return node;
    const ScanNode *scan = &node->scan;
    for (size_t index = 0; index < scan->columns.count; index++)
        column_facts(optimizer, scan->columns.items[index])->statistics =
            &table_column(scan->table, scan->ordinals.items[index])->statistics;
    return node;
}

/* Numbers of this size and below fit the type. 0 for a type that is not reckoned with. */
static double type_capacity(Type type)
{
    switch (type.id) {
    case TYPE_SMALLINT:
        return INT16_MAX;
    case TYPE_INTEGER:
        return INT32_MAX;
    case TYPE_BIGINT:
        return (double)INT64_MAX;
    case TYPE_DECIMAL:
        return (double)power_of_ten((unsigned)(type.precision - type.scale));
    case TYPE_DOUBLE:
        return DBL_MAX;
    case TYPE_REAL:
        return FLT_MAX;
    case TYPE_DATE:
        return SAFE_DATE_DAYS;
    default:
        return 0;
    }
}

static double value_magnitude(Type type, Value value)
{
    if (type_class(type) == CLASS_REAL)
        return isnan(value.real) ? HUGE_VAL : fabs(value.real);
    return fabs((double)value.exact) / (double)power_of_ten(type.scale);
}

static double column_magnitude(Optimizer *optimizer, const Expr *column)
{
    const ColumnStatistics *statistics = column_facts(optimizer, column->column)->statistics;
    if (statistics == NULL || statistics->bounds.min.is_null || statistics->bounds.max.is_null)
        return column->type.id == TYPE_DATE ? HUGE_VAL : type_capacity(column->type);
    return fmax(value_magnitude(column->type, statistics->bounds.min),
                value_magnitude(column->type, statistics->bounds.max));
}

static double magnitude(Optimizer *optimizer, const Expr *expr);

static double call_magnitude(Optimizer *optimizer, const Expr *call)
{
    if (expr_is_call(call, "negate"))
        return magnitude(optimizer, call->arguments.items[0]);
    if (call->arguments.count != 2)
        return HUGE_VAL;
    const Expr *left = call->arguments.items[0];
    const Expr *right = call->arguments.items[1];
    if (expr_is_call(call, "+") || expr_is_call(call, "-"))
        return magnitude(optimizer, left) + magnitude(optimizer, right);
    if (expr_is_call(call, "*"))
        return magnitude(optimizer, left) * magnitude(optimizer, right);
    const double divisor = right->kind == EXPR_CONSTANT ? magnitude(optimizer, right) : 0;
    if (divisor > 0 && expr_is_call(call, "/"))
        return magnitude(optimizer, left) / divisor;
    return divisor > 0 && expr_is_call(call, "%") ? divisor : HUGE_VAL;
}

/* A bound on the absolute value of a number or a date; infinite or NaN where none is known. */
static double magnitude(Optimizer *optimizer, const Expr *expr)
{
    if (type_capacity(expr->type) == 0)
        return HUGE_VAL;
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr->value.is_null ? 0 : value_magnitude(expr->type, expr->value);
    case EXPR_COLUMN:
        return column_magnitude(optimizer, expr);
    case EXPR_CAST:
        return magnitude(optimizer, expr->arguments.items[0]) + 1; /* it may round up */
    case EXPR_CALL:
        return call_magnitude(optimizer, expr);
    default:
        return expr->type.id == TYPE_DATE ? HUGE_VAL : type_capacity(expr->type);
    }
}

bool is_hazardous(Optimizer *optimizer, const Expr *expr)
{
    FOR_EACH (argument, &expr->arguments)
        if (is_hazardous(optimizer, *argument))
            return true;
    if (!expr_operation_can_fail(expr))
        return false;
    /* Half leaves room for the rounding of these bounds. */
    const bool surely_fits = magnitude(optimizer, expr) < type_capacity(expr->type) / 2;
    return !surely_fits;
}
