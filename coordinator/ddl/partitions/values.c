#include "coordinator/ddl/partitions/values.h"

#include "common/expressions/evaluator.h"
#include "common/types/duration.h"
#include "coordinator/bind/expressions/expression.h"
#include "coordinator/bind/plan_build.h"

enum { DAYS_IN_EVERY_MONTH = 28 };

/* A bound may lie past the values that its column can hold. */
static Type without_limits(Type type)
{
    if (type.id == TYPE_SMALLINT || type.id == TYPE_INTEGER)
        return type_of(TYPE_BIGINT);
    type.max_length = 0;
    type.precision = type.id == TYPE_DECIMAL ? DECIMAL_MAX_DIGITS : 0;
    return type;
}

static Status bind_constant(Binder *binder, const AstExpr *tree, Type type, Value *out)
{
    Rows rows = rows_of(make_single_row(binder));
    Scope scope = {.clause = "a partition's definition", .rows = &rows};
    const Expr *expr;
    TRY(bind_expr(binder, &scope, tree, &expr));
    if (expr_has_columns(expr))
        return bind_refuse(binder, tree->position, "a subquery in a partition's definition");
    TRY(cast_eagerly(binder, expr, without_limits(type), CAST_ASSIGNMENT, tree->position, &expr));
    if (evaluate_constant(binder->arena, expr, out, binder->err) != STATUS_OK)
        return bind_fail_at(binder, tree->position);
    return STATUS_OK;
}

static Status bind_list(Binder *binder, Type type, const AstPartition *tree, PartitionValues *out)
{
    FOR_EACH (item, &tree->values) {
        if (*item == NULL && tree->values.count > 1)
            return bind_error(binder, tree->position, INVALID_OBJECT_DEFINITION,
                              "DEFAULT cannot be listed with other values");
        if (*item == NULL)
            break;
        Value value;
        TRY(bind_constant(binder, *item, type, &value));
        LIST_APPEND(binder->arena, out, value);
    }
    return STATUS_OK;
}

Status bind_partition_values(Binder *binder, const PartitionScheme *scheme,
                             const AstPartition *tree, PartitionValues *out)
{
    if (scheme->method == PARTITION_BY_LIST)
        return bind_list(binder, scheme->keys.items[0].type, tree, out);
    if (tree->values.count != scheme->keys.count)
        return bind_error(binder, tree->position, INVALID_OBJECT_DEFINITION,
                          "the bound has %zu values for a key of %zu columns", tree->values.count,
                          scheme->keys.count);
    for (size_t key = 0; key < scheme->keys.count; key++) {
        const AstExpr *item = tree->values.items[key];
        Value value = {.is_null = true};
        if (item != NULL)
            TRY(bind_constant(binder, item, scheme->keys.items[key].type, &value));
        if (item != NULL && value.is_null)
            return bind_error(binder, item->position, INVALID_OBJECT_DEFINITION,
                              "a partition's bound cannot be NULL");
        LIST_APPEND(binder->arena, out, value);
    }
    return STATUS_OK;
}

/* Leaves the width 0 unless it is a whole number of the key's units. */
static Status bind_time_width(Binder *binder, const AstExpr *tree, Type key,
                              PartitionInterval *interval)
{
    Value value;
    if (bind_constant(binder, tree, type_of(TYPE_INTERVAL), &value) != STATUS_OK)
        return error_hint(binder->err,
                          "Write NUMTOYMINTERVAL(1, 'MONTH') or NUMTODSINTERVAL(1, 'DAY').");
    const Duration duration = value.is_null ? (Duration){0} : duration_unpack(value.exact);
    const Int128 microseconds =
        (Int128)duration.days * MICROSECONDS_PER_DAY + duration.microseconds;
    const int64_t unit = key.id == TYPE_DATE ? MICROSECONDS_PER_DAY : 1;
    interval->is_in_months = duration.months != 0;
    if (interval->is_in_months)
        interval->width = microseconds == 0 ? duration.months : 0;
    else
        interval->width = microseconds % unit == 0 ? microseconds / unit : 0;
    return STATUS_OK;
}

Status bind_interval_width(Binder *binder, const AstExpr *tree, PartitionScheme *scheme)
{
    const Type key = scheme->keys.items[0].type;
    const bool is_time = key.id == TYPE_DATE || key.id == TYPE_TIMESTAMP;
    if (scheme->keys.count > 1 ||
        !(is_time || (type_is_number(key) && type_class(key) == CLASS_EXACT)))
        return bind_error(binder, tree->position, INVALID_OBJECT_DEFINITION,
                          "INTERVAL needs one key that is an exact number, a date or a timestamp");
    if (is_time) {
        TRY(bind_time_width(binder, tree, key, &scheme->interval));
    } else {
        Value width;
        TRY(bind_constant(binder, tree, key, &width));
        scheme->interval.width = width.is_null ? 0 : width.exact;
    }
    if (scheme->interval.width > 0)
        return STATUS_OK;
    return bind_error(binder, tree->position, INVALID_OBJECT_DEFINITION,
                      "INTERVAL must be above zero, and a whole number of the key's units");
}

Status choose_interval_origin(Binder *binder, int32_t position, PartitionScheme *scheme)
{
    const Value bound = scheme->partitions.items[scheme->partitions.count - 1].values.items[0];
    if (bound.is_null)
        return bind_error(binder, position, INVALID_OBJECT_DEFINITION,
                          "a table with INTERVAL cannot have a MAXVALUE partition");
    scheme->interval.origin = bound.exact;
    if (!scheme->interval.is_in_months)
        return STATUS_OK;
    const int32_t day = scheme->keys.items[0].type.id == TYPE_DATE
                            ? (int32_t)bound.exact
                            : calendar_day_of((int64_t)bound.exact);
    if (calendar_date(day).day <= DAYS_IN_EVERY_MONTH)
        return STATUS_OK;
    return bind_error(binder, position, INVALID_OBJECT_DEFINITION,
                      "an INTERVAL of months cannot start on a day that some months lack");
}
