/* Casts of whole vectors. What the bounds cannot prove safe goes through cast_value row by row. */
#include "common/expressions/call.h"
#include "common/expressions/node.h"
#include "common/expressions/time/far_times.h"
#include "common/expressions/time/time_call.h"
#include "common/kernels/arithmetic.h"
#include "common/types/calendar.h"
#include "common/types/cast.h"
#include "common/types/decimal.h"
#include "common/types/parse.h"
#include "common/vectors/vector_format.h"

#include <math.h>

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

/* A decimal is rounded from the digits that the double prints as, which the product can differ
 * from only very near a half. */
static void settle_halves(const double *reals, size_t count, unsigned scale, int64_t *rounded)
{
    const double factor = real_power_of_ten(scale);
    for (size_t row = 0; row < count; row++) {
        const double scaled = reals[row] * factor;
        const double clearance = 0.5 - fabs(scaled - (double)rounded[row]);
        Int128 exact;
        if (UNLIKELY(clearance <= fabs(scaled) * 0x1p-50) &&
            decimal_from_real(reals[row], scale, &exact))
            rounded[row] = (int64_t)exact;
    }
}

static bool reals_to_exact(const Call *call, Type from, Type to, Vector *out)
{
    if (to.scale > (from.id == TYPE_REAL ? 0 : REAL_EXACT_EXPONENT))
        return false;
    const double *reals = call_reals(call, 0);
    int64_t *rounded = ARENA_ARRAY(call->scratch, int64_t, call->count);
    if (!arithmetic_kernels()->reals_to_integers(reals, real_power_of_ten(to.scale), call->count,
                                                 rounded))
        return false;
    if (!type_is_integer(to))
        settle_halves(reals, call->count, to.scale, rounded);
    *out = call_integer_results(call, rounded);
    return type_holds(to, out->min, out->max);
}

static Vector timestamps_to_dates(const Call *call)
{
    const Vector *input = &call->arguments[0];
    const int64_t *timestamps = vector_integers(call->scratch, input, call->count, sizeof(int64_t));
    int32_t *days = ARENA_ARRAY(call->scratch, int32_t, call->count);
    arithmetic_kernels()->days_of_timestamps(timestamps, call->count, days);
    return vector_of_exact(days, sizeof(int32_t),
                           calendar_day_of((int64_t)MAX(input->min, TIMESTAMP_MIN)),
                           calendar_day_of((int64_t)MIN(input->max, TIMESTAMP_MAX)));
}

/* Between an instant and what its zone's clocks show. False if a result is off the calendar. */
static bool change_zone(const Call *call, Type from, Type to, Vector *out)
{
    const int64_t *times = call_integers(call, 0);
    int64_t *results = ARENA_ARRAY(call->scratch, int64_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        results[row] = to.id == TYPE_TIMESTAMPTZ
                           ? time_zone_to_instant(to.zone, times[row])
                           : times[row] + time_zone_offset(from.zone, times[row]);
    *out = call_integer_results(call, results);
    return calendar_holds(out->min) && calendar_holds(out->max);
}

static Vector timestamps_to_times(const Call *call)
{
    const int64_t *timestamps = call_integers(call, 0);
    int64_t *times = ARENA_ARRAY(call->scratch, int64_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        times[row] = calendar_time_of(timestamps[row]);
    return vector_of_exact(times, sizeof *times, 0, MICROSECONDS_PER_DAY - 1);
}

static bool reals_to_singles(const Call *call, Vector *vector)
{
    const double *reals = vector_reals(call->scratch, vector, call->count);
    double *singles = ARENA_ARRAY(call->scratch, double, call->count);
    *vector = vector_of_reals(singles);
    return arithmetic_kernels()->round_to_singles(reals, call->count, singles);
}

static bool is_timestamp(Type type)
{
    return type.id == TYPE_TIMESTAMP || type.id == TYPE_TIMESTAMPTZ;
}

static bool convert_times(const Call *call, Type from, Type to, Vector *out)
{
    if (is_timestamp(from) && is_timestamp(to))
        return change_zone(call, from, to, out);
    if (from.id == TYPE_DATE && to.zone == ZONE_UTC) {
        const Vector day = exact_constant(call->scratch, MICROSECONDS_PER_DAY);
        return exact_multiply(call->scratch, &call->arguments[0], &day, call->count, out);
    }
    if (!is_timestamp(from) || call->expr->is_assignment)
        return false;
    Call local = *call;
    Vector times = call->arguments[0];
    local.arguments = &times;
    if (from.zone != ZONE_UTC && !change_zone(&local, from, type_of(TYPE_TIMESTAMP), &times))
        return false;
    *out = to.id == TYPE_DATE ? timestamps_to_dates(&local) : timestamps_to_times(&local);
    return true;
}

static bool convert_in_bulk(const Call *call, Type from, Type to, Vector *out)
{
    if ((type_is_about_time(from) || type_is_number(from)) && to.id == TYPE_TEXT &&
        to.max_length == 0) {
        Text *texts = ARENA_ARRAY(call->scratch, Text, call->count);
        vector_format(call->scratch, from, call->arguments, call->count, texts);
        *out = vector_of_texts(texts);
        return true;
    }
    if (type_is_exact_number(from) && type_is_exact_number(to))
        return rescale(call, from, to, out);
    if (type_class(from) == CLASS_REAL && type_is_exact_number(to))
        return reals_to_exact(call, from, to, out);
    if (type_is_exact_number(from) && to.id == TYPE_DOUBLE)
        return exact_to_reals(call, from, out);
    if (type_is_number(from) && to.id == TYPE_REAL) {
        *out = call->arguments[0];
        return (from.id == TYPE_DOUBLE || exact_to_reals(call, from, out)) &&
               reals_to_singles(call, out);
    }
    return type_is_temporal(from) && type_is_about_time(to) && convert_times(call, from, to, out);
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
    if (is_timestamp(from) && is_timestamp(to))
        return from.id == to.id || from.zone == to.zone;
    if (from.id == TYPE_REAL)
        return to.id == TYPE_DOUBLE;
    if (from.id == TYPE_BOOLEAN)
        return type_is_integer(to);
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
    TRY(refuse_far_times(&call, &argument, err));
    return call_invoke(&call, convert, out, err);
}

/* TRY_CAST. The second argument is a NULL that is there only to give the type. */

static Status resolve_attempt(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    const Expr *value = expr_argument(call, 0);
    const Expr *cast;
    call->type = expr_argument(call, 1)->type;
    TRY(build_cast(resolution->arena, value, call->type, CAST_EXPLICIT, resolution->position, &cast,
                   err));
    if (cast == value || cast->kind == EXPR_CONSTANT ||
        !cast_can_fail(value->type, call->type, false))
        resolution->replacement = cast;
    return STATUS_OK;
}

static Status attempt_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Type from = expr_argument(call->expr, 0)->type;
    const Type to = call->expr->type;
    /* Most failures are of this kind, and need no message written. */
    const bool is_hopeless = from.id == TYPE_TEXT && type_is_number(to) && !arguments[0].is_null &&
                             !parse_double(arguments[0].text, &(double){0});
    if (is_hopeless ||
        cast_value(call->scratch, from, to, false, arguments[0], out, err) != STATUS_OK)
        *out = (Value){.is_null = true};
    return STATUS_OK;
}

static const Function rows[] = {
    {"try_cast", .parameters = {PARAMETER_ANY, PARAMETER_ANY}, .run_row = attempt_row,
     .resolve = resolve_attempt, .handles_nulls = true, .makes_nulls = true,
     .summary = "TRY_CAST(x AS type) is CAST, but gives NULL for a value that does not convert."},
};

const FunctionFamily cast_functions = {rows, COUNT_OF(rows)};
