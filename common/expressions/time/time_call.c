#include "common/expressions/time/time_call.h"

#include "common/kernels/level.h"
#include "common/kernels/movement.h"
#include "common/types/format.h"

TimeField time_named_field(const Expr *name)
{
    const bool is_text = expr_is_value(name) && name->type.id == TYPE_TEXT;
    return is_text ? time_field_find(name->value.text) : FIELD_NONE;
}

TimeArguments time_arguments(const Call *call)
{
    TimeArguments in = {.field = time_named_field(expr_argument(call->expr, 0)),
                        .variant = call_variant(call)};
    for (size_t index = 0; index < call_argument_count(call); index++) {
        const Type type = expr_argument(call->expr, index)->type;
        const Vector *vector = &call->arguments[index];
        if (type.id == TYPE_INTERVAL)
            in.intervals[index] =
                vector_integers(call->scratch, vector, call->count, sizeof(Int128));
        else if (type_class(type) == CLASS_EXACT)
            in.integers[index] = call_integers(call, index);
        else if (type_class(type) == CLASS_REAL)
            in.reals[index] = call_reals(call, index);
        else if (index > 0 || in.field == FIELD_NONE)
            in.texts[index] = call_texts(call, index);
        if (in.zone == ZONE_UTC)
            in.zone = type.zone;
    }
    return in;
}

Status time_results(const Call *call, const int64_t *results, Vector *out, Error *err)
{
    *out = call_integer_results(call, results);
    return type_holds(call->expr->type, out->min, out->max) ? STATUS_OK
                                                            : call_out_of_range(call, err);
}

Status time_refuse_row(const Call *call, size_t row, Error *err)
{
    Buffer arguments = {0};
    for (size_t index = 0; index < call_argument_count(call); index++) {
        buffer_append_string(&arguments, index > 0 ? ", " : "");
        format_literal(&arguments, expr_argument(call->expr, index)->type,
                       vector_value(&call->arguments[index], row));
    }
    (void)error_set(err, SQLSTATE_DATETIME_OUT_OF_RANGE, "\"%s\" gives no valid %s for %s",
                    call->expr->function->name, type_name(call->expr->type).text,
                    buffer_string(&arguments));
    buffer_destroy(&arguments);
    return STATUS_FAILED;
}

void time_cast_argument(Resolution *resolution, size_t index, TypeId id)
{
    const Expr **argument = &resolution->call->arguments.items[index];
    const bool is_widened_date = (*argument)->kind == EXPR_CAST &&
                                 (*argument)->type.id == TYPE_TIMESTAMP &&
                                 expr_argument(*argument, 0)->type.id == TYPE_DATE;
    if (is_widened_date)
        *argument = expr_argument(*argument, 0);
    if ((*argument)->type.id == TYPE_TIMESTAMPTZ)
        *argument = expr_cast(resolution->arena, *argument, type_of(TYPE_TIMESTAMP));
    *argument = expr_cast(resolution->arena, *argument, type_of(id));
}

Status time_replace(Resolution *resolution, const char *name, const Expr *first, const Expr *second,
                    Error *err)
{
    const ExprList arguments = {(const Expr *[]){first, second}, second == NULL ? 1 : 2, 2};
    return build_call(resolution->arena, name, &arguments, resolution->position,
                      &resolution->replacement, err);
}

Status time_refuse_type(const Resolution *resolution, size_t index, Error *err)
{
    return error_at(err, resolution->position, SQLSTATE_UNDEFINED_FUNCTION,
                    "\"%s\" does not apply to %s here", resolution->call->function->name,
                    type_name(expr_argument(resolution->call, index)->type).text);
}

void time_restore_zone(Resolution *resolution, Type original)
{
    if (original.id == TYPE_TIMESTAMPTZ)
        resolution->replacement = expr_cast(
            resolution->arena, expr_simplify(resolution->arena, resolution->call), original);
}

Status time_check_unit(const Resolution *resolution, size_t index, Error *err)
{
    const Expr *name = expr_argument(resolution->call, index);
    if (expr_is_null_constant(name) || time_field_is_unit(time_named_field(name)))
        return STATUS_OK;
    (void)error_at(err, resolution->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                   "%s takes a constant that names a unit of time",
                   resolution->call->function->name);
    return error_hint(err, "The units are millennium, century, decade, year, quarter, month, week, "
                           "day, hour, minute, second, millisecond and microsecond.");
}

const Expr *time_units(Arena *arena, const Expr *amount, TimeField unit)
{
    const Value one = {.exact = duration_pack(duration_of_unit(unit))};
    return expr_call(arena, "*", expr_constant(arena, type_of(TYPE_INTERVAL), one), amount);
}
