#include "common/expressions/time/far_times.h"

#include "common/expressions/construct.h"
#include "common/types/calendar.h"

static Status refuse_in(const Call *call, Vector *argument, Error *err)
{
    int64_t *times = ARENA_ARRAY(call->scratch, int64_t, call->count);
    vector_copy_integers(argument, call->count, sizeof *times, times);
    const uint8_t *nulls = vector_nulls(call->scratch, argument, call->count);
    for (size_t row = 0; row < call->count; row++) {
        if (times[row] > TIMESTAMP_MAX && (nulls == NULL || nulls[row] == 0))
            return error_set(err, SQLSTATE_DATETIME_OUT_OF_RANGE,
                             "cannot compute with a timestamp after the year 9999");
        times[row] = MIN(times[row], TIMESTAMP_MAX);
    }
    *argument =
        vector_of_exact(times, sizeof *times, MIN(argument->min, TIMESTAMP_MAX), TIMESTAMP_MAX);
    argument->nulls = nulls;
    return STATUS_OK;
}

static bool takes_far_times(const Expr *expr)
{
    return expr->kind == EXPR_CAST ? expr->type.id == TYPE_TEXT : expr_is_call(expr, "epoch");
}

Status refuse_far_times(const Call *call, Vector *arguments, Error *err)
{
    for (size_t index = 0; index < call_argument_count(call); index++)
        if (UNLIKELY(expr_argument(call->expr, index)->type.id == TYPE_TIMESTAMP &&
                     arguments[index].max > TIMESTAMP_MAX) &&
            !takes_far_times(call->expr))
            TRY(refuse_in(call, &arguments[index], err));
    return STATUS_OK;
}
