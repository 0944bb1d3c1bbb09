#include "coordinator/optimize/statistics/selectivity.h"

#include "common/expressions/function.h"
#include "common/expressions/walk.h"
#include "common/types/type_rules.h"
#include "coordinator/optimize/nodes.h"
#include "coordinator/optimize/statistics/estimates.h"

#include <math.h>

#define UNKNOWN_SELECTIVITY (1.0 / 3)
#define PATTERN_SELECTIVITY 0.1
#define BEYOND_GUESS_SELECTIVITY 0.01
#define LARGEST_EXACT 1e37

static ColumnEstimate scope_column(const Scope *scope, ColumnId column)
{
    FOR_EACH (restriction, &scope->restrictions)
        if (restriction->column == column)
            return restriction->estimate;
    FOR_EACH (node, &scope->nodes)
        if (node_gives(*node, column))
            return estimate_column(scope->optimizer, *node, column);
    return estimate_at_definition(scope->optimizer, column);
}

static ColumnEstimate estimate_constant(const Expr *constant)
{
    ColumnEstimate estimate = {.domain = 1, .distinct = 1, .table_rows = 1};
    estimate_include(&estimate, constant->type, constant->value);
    estimate.null_fraction = constant->value.is_null;
    return estimate;
}

static ColumnEstimate estimate_cast(const Scope *scope, const Expr *cast)
{
    const Type source = cast->arguments.items[0]->type;
    ColumnEstimate estimate = estimate_expr(scope, cast->arguments.items[0]);
    const double factor = pow(10, cast->type.scale - source.scale);
    estimate.has_range &= type_is_number(source) && type_is_number(cast->type);
    estimate.min *= factor;
    estimate.max *= factor;
    return estimate;
}

/* CASE and COALESCE give the values of their results. */
static ColumnEstimate estimate_choice(const Scope *scope, const Expr *expr)
{
    ColumnEstimate estimate = {0};
    for (size_t index = 0; index < expr->arguments.count; index++) {
        if (expr->kind == EXPR_CASE && index % 2 == 0 && index + 1 < expr->arguments.count)
            continue;
        const ColumnEstimate result = estimate_expr(scope, expr->arguments.items[index]);
        estimate.domain += result.domain;
        estimate.distinct += result.distinct;
        estimate.table_rows = fmax(estimate.table_rows, result.table_rows);
    }
    return estimate;
}

static bool bounds_of(const Expr *expr, const ColumnEstimate *estimate, ValueBounds *bounds)
{
    if (!estimate->has_range || type_class(expr->type) != CLASS_EXACT ||
        fmax(-estimate->min, estimate->max) > LARGEST_EXACT)
        return false;
    *bounds = (ValueBounds){
        .min.exact = (Int128)estimate->min, .max.exact = (Int128)estimate->max, .has_values = true};
    return true;
}

static ColumnEstimate estimate_call(const Scope *scope, const Expr *call)
{
    ColumnEstimate estimate = {.domain = 1, .distinct = 1};
    ValueBounds arguments[FUNCTION_MAX_PARAMETERS];
    bool is_bounded = call->function->bound != NULL && type_class(call->type) == CLASS_EXACT &&
                      call->arguments.count <= FUNCTION_MAX_PARAMETERS;
    for (size_t index = 0; index < call->arguments.count; index++) {
        const ColumnEstimate argument = estimate_expr(scope, call->arguments.items[index]);
        estimate.domain = fmax(estimate.domain, argument.domain);
        estimate.distinct = fmax(estimate.distinct, argument.distinct);
        estimate.table_rows = fmax(estimate.table_rows, argument.table_rows);
        estimate.is_range_guessed |= argument.is_range_guessed;
        is_bounded =
            is_bounded && bounds_of(call->arguments.items[index], &argument, &arguments[index]);
    }
    Value min = {0};
    Value max = {0};
    if (is_bounded && call->function->bound(call, arguments, &min.exact, &max.exact)) {
        estimate_include(&estimate, call->type, min);
        estimate_include(&estimate, call->type, max);
        estimate.domain = fmin(estimate.domain, estimate.max - estimate.min + 1);
        estimate.distinct = fmin(estimate.distinct, estimate.domain);
    }
    return estimate;
}

ColumnEstimate estimate_expr(const Scope *scope, const Expr *expr)
{
    if (expr->kind == EXPR_COLUMN)
        return scope_column(scope, expr->column);
    if (expr->kind == EXPR_CONSTANT)
        return estimate_constant(expr);
    if (expr->type.id == TYPE_BOOLEAN)
        return (ColumnEstimate){.domain = 2, .distinct = 2, .table_rows = 2};
    if (expr->kind == EXPR_CAST)
        return estimate_cast(scope, expr);
    return expr->kind == EXPR_CALL ? estimate_call(scope, expr) : estimate_choice(scope, expr);
}

/* The fraction of the range that lies in [min, max]. Each value takes up one step of it. */
static double overlap(const ColumnEstimate *estimate, double min, double max)
{
    if (!estimate->has_range)
        return 1;
    const double width = estimate->max - estimate->min;
    const double shared = fmin(max, estimate->max) - fmax(min, estimate->min);
    if (shared < 0 || shared >= width)
        return shared < 0 ? 0 : 1;
    const double step = width / fmax(estimate->domain - 1, 1);
    return (shared + step) / (width + step);
}

double estimate_narrow(ColumnEstimate *estimate, double min, double max)
{
    const double least = estimate->is_range_guessed ? BEYOND_GUESS_SELECTIVITY : 0;
    const double fraction = fmax(overlap(estimate, min, max), fmax(least, 1 / estimate->domain));
    const ColumnEstimate before = *estimate;
    estimate->min = fmin(fmax(min, before.min), before.max);
    estimate->max = fmax(fmin(max, before.max), estimate->min);
    estimate->domain = fmax(before.domain * fraction, 1);
    estimate->distinct = fmax(before.distinct * fraction, 1);
    return fraction;
}

/* How many values all the columns can draw. */
static double common_domain(const ColumnEstimate *const *columns, size_t count)
{
    double min = -HUGE_VAL;
    double max = HUGE_VAL;
    for (size_t index = 0; index < count; index++) {
        if (columns[index]->has_range && !columns[index]->is_range_guessed) {
            min = MAX(min, columns[index]->min);
            max = MIN(max, columns[index]->max);
        }
    }
    double common = HUGE_VAL;
    for (size_t index = 0; index < count; index++) {
        const ColumnEstimate *column = columns[index];
        const double inside =
            column->domain * (column->is_range_guessed ? 1 : overlap(column, min, max));
        common = MIN(common, inside);
    }
    return MAX(common, 1);
}

long double equality_selectivity(const ColumnEstimate *const *columns, size_t count)
{
    long double selectivity = common_domain(columns, count);
    for (size_t index = 0; index < count; index++)
        selectivity *= (1 - columns[index]->null_fraction) / columns[index]->domain;
    return selectivity;
}

/* A key of several columns has no more values than the table that it identifies has rows. */
double composite_key_correction(const KeyEstimateList *keys)
{
    double combinations = 1;
    double largest_domain = 1;
    double table_rows[2] = {1, 1};
    FOR_EACH (key, keys) {
        const double domain = fmax(key->sides[0].domain, key->sides[1].domain);
        combinations = fmin(combinations * domain, LARGEST_EXACT);
        largest_domain = fmax(largest_domain, domain);
        for (size_t side = 0; side < 2; side++)
            table_rows[side] = fmax(table_rows[side], key->sides[side].table_rows);
    }
    return fmax(combinations / fmax(largest_domain, fmin(table_rows[0], table_rows[1])), 1);
}

double match_fraction(const ColumnEstimate *build, const ColumnEstimate *probe)
{
    const double common = common_domain((const ColumnEstimate *[]){build, probe}, 2);
    const double present = build->distinct / build->domain * common;
    return MIN(present / probe->domain, 1) * (1 - probe->null_fraction);
}

/* Narrows *left to the values that pass `left comparison right`. */
static double restrict_by_order(ColumnEstimate *left, Comparison comparison, const Expr *right,
                                const ColumnEstimate *bound)
{
    if (!left->has_range || !bound->has_range || right->kind != EXPR_CONSTANT)
        return UNKNOWN_SELECTIVITY;
    const bool is_strict = comparison == COMPARE_LESS || comparison == COMPARE_GREATER;
    const double gap = is_strict && type_class(right->type) == CLASS_EXACT;
    if (comparison == COMPARE_LESS || comparison == COMPARE_LESS_EQUAL)
        return estimate_narrow(left, -HUGE_VAL, bound->max - gap);
    return estimate_narrow(left, bound->min + gap, HUGE_VAL);
}

/* Leaves in *left what remains of the first argument. */
static double restrict_by_comparison(const Scope *scope, const Expr *condition,
                                     ColumnEstimate *left)
{
    const Expr *other = condition->arguments.items[1];
    const ColumnEstimate right = estimate_expr(scope, other);
    const double equal = (1 - left->null_fraction) / fmax(left->domain, right.domain);
    switch (condition->comparison) {
    case COMPARE_EQUAL:
    case COMPARE_NOT_DISTINCT:
        if (right.has_range)
            estimate_narrow(left, right.min, right.max);
        left->domain = left->distinct = 1;
        return equal;
    case COMPARE_NOT_EQUAL:
    case COMPARE_DISTINCT:
        return fmax(1 - equal, UNKNOWN_SELECTIVITY);
    default:
        return (1 - left->null_fraction) *
               restrict_by_order(left, condition->comparison, other, &right);
    }
}

static double connective_selectivity(const Scope *scope, const Expr *condition)
{
    double product = 1;
    if (condition->kind == EXPR_OR) {
        FOR_EACH (branch, &condition->arguments)
            product *= 1 - condition_selectivity(scope, *branch);
        return 1 - product;
    }
    Scope inner = {scope->optimizer, .nodes = scope->nodes};
    LIST_EXTEND(scope->optimizer->arena, &inner.restrictions, &scope->restrictions);
    FOR_EACH (term, &condition->arguments)
        product *= scope_restrict(&inner, *term);
    return product;
}

double condition_selectivity(const Scope *scope, const Expr *condition)
{
    const Expr *const *arguments = condition->arguments.items;
    switch (condition->kind) {
    case EXPR_CONSTANT:
        return expr_is_true(condition);
    case EXPR_AND:
    case EXPR_OR:
        return connective_selectivity(scope, condition);
    case EXPR_NOT:
        return fmax(1 - condition_selectivity(scope, arguments[0]), BEYOND_GUESS_SELECTIVITY);
    case EXPR_IS_NULL:
        return fmax(estimate_expr(scope, arguments[0]).null_fraction, BEYOND_GUESS_SELECTIVITY);
    case EXPR_IN_LIST:
        return fmin((double)(condition->arguments.count - 1) /
                        estimate_expr(scope, arguments[0]).domain,
                    1);
    case EXPR_COMPARE: {
        ColumnEstimate left = estimate_expr(scope, arguments[0]);
        return restrict_by_comparison(scope, condition, &left);
    }
    case EXPR_CALL:
        return PATTERN_SELECTIVITY;
    default:
        return UNKNOWN_SELECTIVITY;
    }
}

static ColumnEstimate *restriction_of(Scope *scope, ColumnId column)
{
    FOR_EACH (restriction, &scope->restrictions)
        if (restriction->column == column)
            return &restriction->estimate;
    LIST_APPEND(scope->optimizer->arena, &scope->restrictions,
                (Restriction){column, scope_column(scope, column)});
    return &scope->restrictions.items[scope->restrictions.count - 1].estimate;
}

double scope_restrict(Scope *scope, const Expr *condition)
{
    ColumnList columns = {0};
    expr_collect_columns(scope->optimizer->arena, condition, &columns);
    if (columns.count != 1)
        return condition_selectivity(scope, condition);

    ColumnEstimate *estimate = restriction_of(scope, columns.items[0]);
    double selectivity = 0;
    if (condition->kind == EXPR_COMPARE && is_constant_comparison(condition)) {
        selectivity = restrict_by_comparison(scope, condition, estimate);
    } else {
        selectivity = condition_selectivity(scope, condition);
        estimate->domain = fmax(estimate->domain * selectivity, 1);
        estimate->distinct = fmax(estimate->distinct * selectivity, 1);
    }
    if (expr_rejects_nulls(condition, &columns))
        estimate->null_fraction = 0;
    return selectivity;
}
