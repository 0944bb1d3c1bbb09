/* Casts of whole vectors. What the bounds cannot prove safe goes through cast_value row by row. */
#include "common/expressions/call.h"
#include "common/expressions/node.h"
#include "common/kernels/arithmetic.h"
#include "common/types/calendar.h"
#include "common/types/cast.h"
#include "common/types/decimal.h"

static bool rescale(const Call *call, Type from, Type to, Vector *out)
{
    *out = call->arguments[0];
    if (to.scale < from.scale)
        *out = exact_round_off(call->scratch, out, (unsigned)(from.scale - to.scale), ROUND_NEAREST,
                               call->count);
    else if (!exact_add_zeros(call->scratch, out, (unsigned)(to.scale - from.scale)))
        return false;
    return type_holds(to, out->min, out->max);
}

static bool exact_to_reals(const Call *call, Type from, Vector *out)
{
    const unsigned spare = exact_spare_zeros(&call->arguments[0]);
    const unsigned zeros = MIN(spare, from.scale);
    const Vector dropped = exact_drop_zeros(call->scratch, &call->arguments[0], zeros);
    if (dropped.min < -REAL_CONVERTIBLE_MAX || dropped.max > REAL_CONVERTIBLE_MAX ||
        from.scale - zeros > REAL_EXACT_EXPONENT)
        return false;
    double *reals = ARENA_ARRAY(call->scratch, double, call->count);
    arithmetic_kernels()->integers_to_reals(
        vector_integers(call->scratch, &dropped, call->count, sizeof(int64_t)),
        real_power_of_ten(from.scale - zeros), call->count, reals);
    *out = vector_of_reals(reals);
    return true;
}

static Vector timestamps_to_dates(const Call *call)
{
    const Vector *input = &call->arguments[0];
    const int64_t *timestamps = vector_integers(call->scratch, input, call->count, sizeof(int64_t));
    int32_t *days = ARENA_ARRAY(call->scratch, int32_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        days[row] = calendar_day_of(timestamps[row]);
    return vector_of_exact(days, sizeof(int32_t),
                           calendar_day_of((int64_t)MAX(input->min, TIMESTAMP_MIN)),
                           calendar_day_of((int64_t)MIN(input->max, TIMESTAMP_MAX)));
}

static bool convert_in_bulk(const Call *call, Type from, Type to, Vector *out)
{
    if (type_is_exact_number(from) && type_is_exact_number(to))
        return rescale(call, from, to, out);
    if (type_is_exact_number(from) && to.id == TYPE_DOUBLE)
        return exact_to_reals(call, from, out);
    if (from.id == TYPE_DATE && to.id == TYPE_TIMESTAMP) {
        const Vector day = exact_constant(call->scratch, MICROSECONDS_PER_DAY);
        return exact_multiply(call->scratch, &call->arguments[0], &day, call->count, out);
    }
    if (from.id == TYPE_TIMESTAMP && to.id == TYPE_DATE && !call->expr->is_assignment) {
        *out = timestamps_to_dates(call);
        return true;
    }
    return false;
}

static Status convert_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    return cast_value(call->scratch, expr_argument(call->expr, 0)->type, call->expr->type,
                      call->expr->is_assignment, arguments[0], out, err);
}

static Status convert(Call *call, Vector *out, Error *err)
{
    if (convert_in_bulk(call, expr_argument(call->expr, 0)->type, call->expr->type, out))
        return STATUS_OK;
    return call_each_row(call, convert_row, out, err);
}

/* Whether the values stand for themselves in the new type. */
static bool changes_nothing(Type from, Type to, const Vector *vector)
{
    if (from.id == TYPE_TEXT && to.id == TYPE_TEXT)
        return type_can_cast(from, to, CAST_IMPLICIT);
    return type_is_exact_number(from) && type_is_exact_number(to) && from.scale == to.scale &&
           type_holds(to, vector->min, vector->max);
}

Status run_cast(Node *node, const Frame *frame, Vector *out, Error *err)
{
    Vector argument;
    TRY(node_run(node->arguments.items[0], frame, &argument, err));
    if (changes_nothing(expr_argument(node->expr, 0)->type, node->expr->type, &argument)) {
        *out = argument;
        return STATUS_OK;
    }
    Call call = {.expr = node->expr,
                 .arguments = &argument,
                 .count = frame->count,
                 .scratch = frame->scratch};
    return call_invoke(&call, convert, out, err);
}
