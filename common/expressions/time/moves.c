/* Adding to times, and subtracting them. An interval whose parts are known when the statement is
 * bound becomes steps of months, days and microseconds, which keep narrow vectors and bounds. */
#include "common/expressions/time/day_table.h"
#include "common/expressions/time/time_call.h"

typedef enum { STEP_DAYS_AHEAD, STEP_DAYS_BACK, STEP_MICROSECONDS } Step;
enum { AHEAD, BACK };
enum { MONTH_KEEPS_DAY, MONTH_KEEPS_END };

/* What one step adds to the integer that holds the time. */
static int64_t step_size(const Expr *call)
{
    const Step step = call->function->variant;
    const int64_t size =
        step == STEP_MICROSECONDS || call->type.id == TYPE_DATE ? 1 : MICROSECONDS_PER_DAY;
    return step == STEP_DAYS_BACK ? -size : size;
}

static Status step_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    out->exact = arguments[0].exact + arguments[1].exact * step_size(call->expr);
    return type_holds(call->expr->type, out->exact, out->exact) ? STATUS_OK
                                                                : call_out_of_range(call, err);
}

static Status run_steps(Call *call, Vector *out, Error *err)
{
    const Vector size = exact_constant(call->scratch, step_size(call->expr));
    Vector distance;
    if (exact_multiply(call->scratch, &call->arguments[1], &size, call->count, &distance) &&
        exact_add(call->scratch, &call->arguments[0], &distance, false, call->count, out) &&
        type_holds(call->expr->type, out->min, out->max))
        return STATUS_OK;
    return call_each_row(call, step_row, out, err);
}

static bool bound_steps(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    const int64_t size = step_size(call);
    *min = arguments[0].min.exact + (size > 0 ? arguments[1].min : arguments[1].max).exact * size;
    *max = arguments[0].max.exact + (size > 0 ? arguments[1].max : arguments[1].min).exact * size;
    return type_holds(call->type, *min, *max);
}

/* Months. */

static ALWAYS_INLINE bool months_later(unsigned variant, int64_t day, int64_t months, Int128 *out)
{
    int32_t later = 0;
    const bool is_valid = calendar_add_months((int32_t)day, months, &later);
    const bool keeps_end = variant == MONTH_KEEPS_END && calendar_date((int32_t)day + 1).day == 1;
    *out = keeps_end ? calendar_end_of_month(later) : later;
    return is_valid;
}

static ALWAYS_INLINE bool date_months_step(const TimeArguments *in, size_t row, Int128 *out)
{
    return months_later(in->variant, in->integers[0][row], in->integers[1][row], out);
}
TIME_LOOP(run_date_months, date_months_step, int64_t)

static ALWAYS_INLINE bool timestamp_months_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t time = in->integers[0][row];
    const bool is_valid =
        months_later(in->variant, calendar_day_of(time), in->integers[1][row], out);
    *out = (int64_t)*out * MICROSECONDS_PER_DAY + calendar_time_of(time);
    return is_valid;
}
TIME_LOOP(run_timestamp_months, timestamp_months_step, int64_t)

static bool days_moved(unsigned variant, int64_t months, int32_t day, int32_t *out)
{
    Int128 later;
    const bool is_valid = months_later(variant, day, months, &later);
    *out = (int32_t)later - day;
    return is_valid;
}

static bool days_moved_keeping_day(int64_t months, int32_t day, int32_t *out)
{
    return days_moved(MONTH_KEEPS_DAY, months, day, out);
}

static bool days_moved_keeping_end(int64_t months, int32_t day, int32_t *out)
{
    return days_moved(MONTH_KEEPS_END, months, day, out);
}

static Status run_months(Call *call, Vector *out, Error *err)
{
    const bool is_date = call->expr->type.id == TYPE_DATE;
    const Expr *months = expr_argument(call->expr, 1);
    DayFunction *move =
        call_variant(call) == MONTH_KEEPS_END ? days_moved_keeping_end : days_moved_keeping_day;
    int64_t *moved = expr_is_value(months)
                         ? day_table_look_up(call, 0, move, (int64_t)months->value.exact)
                         : NULL;
    if (moved == NULL)
        return is_date ? run_date_months(call, out, err) : run_timestamp_months(call, out, err);
    const int64_t *times = call_integers(call, 0);
    const int64_t day = is_date ? 1 : MICROSECONDS_PER_DAY;
    for (size_t row = 0; row < call->count; row++)
        moved[row] = times[row] + moved[row] * day;
    return time_results(call, moved, out, err);
}

/* By whole days, since several days may land on the last of a month, each with its own time. */
static bool bound_months(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    const int64_t unit = call->type.id == TYPE_DATE ? 1 : MICROSECONDS_PER_DAY;
    const int64_t scale = MICROSECONDS_PER_DAY / unit;
    const unsigned variant = call->function->variant;
    const int32_t first = calendar_day_of(calendar_clamp(arguments[0].min.exact * scale));
    const int32_t last = calendar_day_of(calendar_clamp(arguments[0].max.exact * scale));
    if (!months_later(variant, first, (int64_t)arguments[1].min.exact, min) ||
        !months_later(variant, last, (int64_t)arguments[1].max.exact, max))
        return false;
    *min *= unit;
    *max = (*max + 1) * unit - 1;
    return true;
}

/* Intervals that vary from row to row. */

static ALWAYS_INLINE Duration signed_duration(const TimeArguments *in, size_t row)
{
    return duration_unpack(in->variant == BACK ? -in->intervals[1][row] : in->intervals[1][row]);
}

bool time_add(int64_t time, Duration duration, ZoneId zone, Int128 *out)
{
    if (duration.months != 0 || duration.days != 0) {
        if (zone != ZONE_UTC)
            time = calendar_clamp(time + time_zone_offset(zone, time));
        if (!duration_add_to(time, (Duration){duration.months, duration.days, 0}, &time))
            return false;
        if (zone != ZONE_UTC)
            time = time_zone_to_instant(zone, time);
    }
    *out = (Int128)time + duration.microseconds;
    return true;
}

static ALWAYS_INLINE bool timestamp_sum_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const Duration duration = signed_duration(in, row);
    const int64_t time = in->integers[0][row];
    if (duration.months != 0 || in->zone != ZONE_UTC)
        return time_add(time, duration, in->zone, out);
    const Int128 whole_days_later = (Int128)duration.days * MICROSECONDS_PER_DAY + time;
    *out = whole_days_later + duration.microseconds;
    return calendar_holds(whole_days_later);
}
TIME_LOOP(run_timestamp_sum, timestamp_sum_step, int64_t)

static ALWAYS_INLINE bool time_sum_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t distance = signed_duration(in, row).microseconds % MICROSECONDS_PER_DAY;
    *out = calendar_wrap_time(in->integers[0][row] + distance);
    return true;
}
TIME_LOOP(run_time_sum, time_sum_step, int64_t)

static ALWAYS_INLINE bool interval_sum_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const Duration left = duration_unpack(in->intervals[0][row]);
    const Duration right = signed_duration(in, row);
    return duration_make(left.months + right.months, left.days + right.days,
                         (Int128)left.microseconds + right.microseconds, out);
}
TIME_LOOP(run_interval_sum, interval_sum_step, Int128)

static Status run_sum(Call *call, Vector *out, Error *err)
{
    if (call->expr->type.id == TYPE_INTERVAL)
        return run_interval_sum(call, out, err);
    return call->expr->type.id == TYPE_TIME ? run_time_sum(call, out, err)
                                            : run_timestamp_sum(call, out, err);
}

/* Intervals whose parts are known. */

/* In the order in which they are added. */
typedef enum { PART_MONTHS, PART_DAYS, PART_MICROSECONDS, PART_COUNT } Part;

typedef struct Amounts {
    const Expr *parts[PART_COUNT]; /* NULL for a part that is 0 */
} Amounts;

/* `factor` may be NULL. One that would be needed for several parts is not repeated. */
static bool add_constant(Arena *arena, Int128 held, const Expr *factor, Amounts *sum)
{
    const Duration duration = duration_unpack(held);
    const int64_t sizes[] = {duration.months, duration.days, duration.microseconds};
    if (factor != NULL && (sizes[0] != 0) + (sizes[1] != 0) + (sizes[2] != 0) != 1)
        return false;
    for (Part part = 0; part < PART_COUNT; part++) {
        if (sizes[part] == 0)
            continue;
        const Expr *amount = expr_integer(arena, sizes[part]);
        if (factor != NULL)
            amount = sizes[part] == 1 ? factor : expr_call(arena, "*", factor, amount);
        sum->parts[part] =
            sum->parts[part] != NULL ? expr_call(arena, "+", sum->parts[part], amount) : amount;
    }
    return true;
}

/* False unless the interval is a sum of constants and of their whole multiples. */
static bool add_amounts(Arena *arena, const Expr *interval, int sign, Amounts *sum)
{
    if (expr_is_value(interval))
        return add_constant(arena, sign * interval->value.exact, NULL, sum);
    if (interval->kind != EXPR_CALL || interval->arguments.count != 2 ||
        expr_argument(interval, 0)->type.id != TYPE_INTERVAL)
        return false;
    const Expr *left = expr_argument(interval, 0);
    const Expr *right = expr_argument(interval, 1);
    if (expr_is_call(interval, "*"))
        return expr_is_value(left) && type_is_integer(right->type) &&
               add_constant(arena, sign * left->value.exact, right, sum);
    const bool is_difference = expr_is_call(interval, "-");
    return (is_difference || expr_is_call(interval, "+")) && add_amounts(arena, left, sign, sum) &&
           add_amounts(arena, right, is_difference ? -sign : sign, sum);
}

static const Expr *take_steps(Arena *arena, const Expr *time, const Amounts *amounts)
{
    static const char *const functions[] = {"plus_months", "add_days", "add_microseconds"};
    const Type type = time->type;
    for (Part part = 0; part < PART_COUNT; part++) {
        if (amounts->parts[part] == NULL)
            continue;
        if (type.id == TYPE_TIMESTAMPTZ)
            time =
                expr_cast(arena, time, part == PART_MICROSECONDS ? type : type_of(TYPE_TIMESTAMP));
        time = expr_call(arena, functions[part], time, amounts->parts[part]);
    }
    return type.id == TYPE_TIMESTAMPTZ ? expr_cast(arena, time, type) : time;
}

static Status resolve_sum(Resolution *resolution, Error *err)
{
    (void)err;
    Expr *call = resolution->call;
    const Expr *time = expr_argument(call, 0);
    Amounts amounts = {0};
    if (type_is_temporal(time->type) &&
        add_amounts(resolution->arena, expr_argument(call, 1),
                    call->function->variant == BACK ? -1 : 1, &amounts))
        resolution->replacement = take_steps(resolution->arena, time, &amounts);
    else if (time->type.id == TYPE_DATE)
        time_cast_argument(resolution, 0, TYPE_TIMESTAMP);
    call->type = expr_argument(call, 0)->type;
    return STATUS_OK;
}

static Status resolve_exchanged(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    return time_replace(resolution, "+", expr_argument(call, 1), expr_argument(call, 0), err);
}

/* A number is so many days, as in Oracle. */
static Status resolve_days(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    if (!type_is_temporal(expr_argument(call, 0)->type))
        return time_refuse_type(resolution, 0, err);
    return time_replace(resolution, call->function->name, expr_argument(call, 0),
                        time_units(resolution->arena, expr_argument(call, 1), FIELD_DAY), err);
}

static Status resolve_date_and_time(Resolution *resolution, Error *err)
{
    time_cast_argument(resolution, 0, TYPE_TIMESTAMP);
    time_cast_argument(resolution, 1, TYPE_INTERVAL);
    return time_replace(resolution, "+", expr_argument(resolution->call, 0),
                        expr_argument(resolution->call, 1), err);
}

static Status resolve_operator(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    return time_replace(resolution, call->function->variant == BACK ? "-" : "+",
                        expr_argument(call, 0), expr_argument(call, 1), err);
}

static ALWAYS_INLINE bool difference_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t span = in->integers[0][row] - in->integers[1][row];
    const int64_t days = in->variant == TYPE_TIME ? 0 : span / MICROSECONDS_PER_DAY;
    *out = duration_pack((Duration){0, days, span - days * MICROSECONDS_PER_DAY});
    return true;
}
TIME_LOOP(run_difference, difference_step, Int128)

#define MOVES(kind) \
    .parameters = {PARAMETER_##kind, PARAMETER_INTEGER}, .result = TYPE_##kind, MAY_FAIL
#define STEPS(kind, step) \
    MOVES(kind), .run = run_steps, .bound = bound_steps, .variant = (step), .is_cheap = true
#define MONTHS(kind, manner) \
    MOVES(kind), .run = run_months, .bound = bound_months, .variant = (manner)
#define SUM(direction)                                                                            \
    .parameters = {PARAMETER_MOMENT, PARAMETER_INTERVAL}, .run = run_sum, .resolve = resolve_sum, \
    MAY_FAIL, .variant = (direction)
#define DIFFERENCE(kind)                                                         \
    .parameters = {PARAMETER_##kind, PARAMETER_##kind}, .result = TYPE_INTERVAL, \
    .run = run_difference, .variant = TYPE_##kind
#define TAKES(left, right, how) \
    .parameters = {PARAMETER_##left, PARAMETER_##right}, .resolve = (how)

static const Function rows[] = {
    {"+", "add_days", TAKES(TIMESTAMPTZ, INTEGER, resolve_days),
     .summary = "The time some days later."},
    {"+", "add_days", STEPS(DATE, STEP_DAYS_AHEAD), .summary = "The date some days later."},
    {"+", "add_days", STEPS(TIMESTAMP, STEP_DAYS_AHEAD), .summary = "The time some days later."},
    {"+", SUM(AHEAD), .summary = "The time an interval later, or the sum of two intervals."},
    {"+", TAKES(MOMENT, DOUBLE, resolve_days),
     .summary = "The time some days and a fraction later."},
    {"+", TAKES(DATE, TIME, resolve_date_and_time), .summary = "That time on that day."},
    {"+", TAKES(TIME, DATE, resolve_exchanged), .summary = "That time on that day."},
    {"+", TAKES(INTEGER, DATE, resolve_exchanged), .summary = "The date some days later."},
    {"+", TAKES(INTEGER, MOMENT, resolve_exchanged), .summary = "The time some days later."},
    {"+", TAKES(INTERVAL, MOMENT, resolve_exchanged), .summary = "The time an interval later."},
    {"-", TAKES(TIMESTAMPTZ, INTEGER, resolve_days), .summary = "The time some days earlier."},
    {"-", STEPS(DATE, STEP_DAYS_BACK), .summary = "The date some days earlier."},
    {"-", STEPS(TIMESTAMP, STEP_DAYS_BACK), .summary = "The time some days earlier."},
    {"-", SUM(BACK),
     .summary = "The time an interval earlier, or the difference of two intervals."},
    {"-", TAKES(MOMENT, DOUBLE, resolve_days),
     .summary = "The time some days and a fraction earlier."},
    {"-", DIFFERENCE(TIMESTAMPTZ), .summary = "The time between them, in days of 24 hours."},
    {"-", DIFFERENCE(TIMESTAMP), .summary = "The days and time between them."},
    {"-", DIFFERENCE(TIME), .summary = "The time between them."},
    {"date_add", TAKES(MOMENT, INTERVAL, resolve_operator),
     .summary = "The time an interval later."},
    {"date_add", TAKES(MOMENT, INTEGER, resolve_operator), .summary = "The time some days later."},
    {"date_sub", "date_subtract", TAKES(MOMENT, INTERVAL, resolve_operator), .variant = BACK,
     .summary = "The time an interval earlier."},
    {"add_microseconds", STEPS(TIMESTAMPTZ, STEP_MICROSECONDS),
     .summary = "The time some microseconds later."},
    {"add_microseconds", STEPS(TIMESTAMP, STEP_MICROSECONDS),
     .summary = "The time some microseconds later."},
    {"plus_months", MONTHS(DATE, MONTH_KEEPS_DAY),
     .summary = "The same day some months later, or the last of a shorter month."},
    {"plus_months", MONTHS(TIMESTAMP, MONTH_KEEPS_DAY),
     .summary = "The same day some months later, or the last of a shorter month."},
    {"add_months", MONTHS(DATE, MONTH_KEEPS_END),
     .summary = "As plus_months, but the last day of a month stays the last, as in Oracle."},
    {"add_months", MONTHS(TIMESTAMP, MONTH_KEEPS_END),
     .summary = "As plus_months, but the last day of a month stays the last, as in Oracle."},
};

const FunctionFamily time_move_functions = {rows, COUNT_OF(rows)};
