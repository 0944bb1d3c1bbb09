/* generate_series over times. Any member is computed from its index, so that a series is scanned in
 * parallel, yet it is the one that adding the step again and again would give. */
#include "common/expressions/time/time_call.h"

/* A day that a short month has cut stays cut. A series meets its shortest month within so many. */
enum { SETTLING_STEPS = 200, SHORTEST_MONTH = 28 };

static bool member_at(int64_t start, Duration step, ZoneId zone, int64_t index, Int128 *out)
{
    for (int turn = 0; step.months != 0 && index > 0 && turn < SETTLING_STEPS; turn++, index--) {
        const int64_t local = calendar_clamp(start + time_zone_offset(zone, start));
        if (calendar_date(calendar_day_of(local)).day <= SHORTEST_MONTH)
            break;
        if (!time_add(start, step, zone, out) || !calendar_holds(*out))
            return false;
        start = (int64_t)*out;
    }
    const Int128 count = index;
    return duration_holds(step.months * count, step.days * count, step.microseconds * count) &&
           time_add(start,
                    (Duration){step.months * index, step.days * index, step.microseconds * index},
                    zone, out) &&
           calendar_holds(*out);
}

static ALWAYS_INLINE bool member_step(const TimeArguments *in, size_t row, Int128 *out)
{
    return member_at(in->integers[0][row], duration_unpack(in->intervals[1][row]), in->zone,
                     in->integers[2][row], out);
}
TIME_LOOP(run_member, member_step, int64_t)

static Status resolve_member(Resolution *resolution, Error *err)
{
    const Expr *start = expr_argument(resolution->call, 0);
    const Expr *step = expr_argument(resolution->call, 1);
    resolution->call->type = start->type;
    if (!expr_is_value(step) || duration_unpack(step->value.exact).months != 0)
        return STATUS_OK;
    return time_replace(resolution, "+", start,
                        expr_call(resolution->arena, "*", step, expr_argument(resolution->call, 2)),
                        err);
}

/* Bisects for the first member that is past the stop. */
static Status length_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Duration step = duration_unpack(arguments[2].exact);
    const Int128 span = duration_span(arguments[2].exact);
    if (span == 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                         "the step of generate_series must not be zero");
    if (step.months != 0 && (step.days != 0 || step.microseconds != 0))
        return error_set(
            err, SQLSTATE_FEATURE_NOT_SUPPORTED,
            "a step of generate_series that has months and smaller parts is not supported");
    const Int128 distance = arguments[1].exact - arguments[0].exact;
    int64_t low = 0;
    int64_t high = 2 * (int64_t)MAX(distance / span, 0) + 2;
    while (low < high) {
        const int64_t middle = low + (high - low) / 2;
        Int128 member;
        if (member_at((int64_t)arguments[0].exact, step, expr_argument(call->expr, 0)->type.zone,
                      middle, &member) &&
            (span > 0 ? member <= arguments[1].exact : member >= arguments[1].exact))
            low = middle + 1;
        else
            high = middle;
    }
    out->exact = low;
    return STATUS_OK;
}

static const Function rows[] = {
    {"$series_time", .parameters = {PARAMETER_MOMENT, PARAMETER_INTERVAL, PARAMETER_INTEGER},
     .run = run_member, .resolve = resolve_member, MAY_FAIL,
     .summary = "Internal: a member of a series of times."},
    {"$series_times", .parameters = {PARAMETER_MOMENT, PARAMETER_MOMENT, PARAMETER_INTERVAL},
     TYPE_BIGINT, .run_row = length_row, MAY_FAIL,
     .summary = "Internal: the rows of a series of times."},
};

const FunctionFamily time_series_functions = {rows, COUNT_OF(rows)};
