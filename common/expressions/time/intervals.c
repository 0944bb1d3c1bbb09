/* Making, scaling and normalising intervals. */
#include "common/expressions/time/time_call.h"

enum { MULTIPLY, DIVIDE };
enum { JUSTIFY_HOURS = 1, JUSTIFY_DAYS = 2 };

static ALWAYS_INLINE bool multiple_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const Duration duration = duration_unpack(in->intervals[0][row]);
    const Int128 factor = in->integers[1][row];
    return duration_make(duration.months * factor, duration.days * factor,
                         duration.microseconds * factor, out);
}
TIME_LOOP(run_multiple, multiple_step, Int128)

static ALWAYS_INLINE bool scale_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const double number = in->reals[1][row];
    return duration_scale(duration_unpack(in->intervals[0][row]),
                          in->variant == MULTIPLY ? number : 1, in->variant == DIVIDE ? number : 1,
                          out);
}
TIME_LOOP(run_scale, scale_step, Int128)

static Status run_quotient(Call *call, Vector *out, Error *err)
{
    const double *divisors = call_reals(call, 1);
    for (size_t row = 0; row < call->count; row++)
        if (divisors[row] == 0 && !call_is_null(call, row))
            return error_set(err, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
    return run_scale(call, out, err);
}

static Status resolve_exchanged(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    return time_replace(resolution, "*", expr_argument(call, 1), expr_argument(call, 0), err);
}

static Status resolve_negation(Resolution *resolution, Error *err)
{
    const Expr *zero = expr_constant(resolution->arena, type_of(TYPE_INTERVAL), (Value){0});
    return time_replace(resolution, "-", zero, expr_argument(resolution->call, 0), err);
}

/* Moves whole units from *small to *large, and leaves the two with one sign. */
static void carry(int64_t *large, int64_t *small, int64_t unit)
{
    const Int128 total = (Int128)*large * unit + *small;
    *large = (int64_t)(total / unit);
    *small = (int64_t)(total % unit);
}

static ALWAYS_INLINE bool justify_step(const TimeArguments *in, size_t row, Int128 *out)
{
    Duration duration = duration_unpack(in->intervals[0][row]);
    if (in->variant == (JUSTIFY_HOURS | JUSTIFY_DAYS))
        duration =
            (Duration){0, duration.months * DAYS_PER_MONTH + duration.days, duration.microseconds};
    if ((in->variant & JUSTIFY_HOURS) != 0)
        carry(&duration.days, &duration.microseconds, MICROSECONDS_PER_DAY);
    if ((in->variant & JUSTIFY_DAYS) != 0)
        carry(&duration.months, &duration.days, DAYS_PER_MONTH);
    return duration_make(duration.months, duration.days, duration.microseconds, out);
}
TIME_LOOP(run_justify, justify_step, Int128)

/* Parts, for comparing and summing. */

static ALWAYS_INLINE bool span_step(const TimeArguments *in, size_t row, Int128 *out)
{
    *out = duration_span(in->intervals[0][row]);
    return true;
}
TIME_LOOP(run_span, span_step, Int128)

static Status resolve_span(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type =
        type_for_integers(duration_span(-DURATION_LIMIT), duration_span(DURATION_LIMIT));
    return STATUS_OK;
}

static bool bound_span(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    (void)call;
    *min = duration_span(arguments[0].min.exact);
    *max = duration_span(arguments[0].max.exact);
    return true;
}

static Status run_held(Call *call, Vector *out, Error *err)
{
    (void)err;
    *out = call->arguments[0];
    return STATUS_OK;
}

static Status resolve_held(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = time_argument_id(resolution, 0) == TYPE_INTERVAL
                                 ? type_decimal(DECIMAL_MAX_DIGITS, 0)
                                 : type_of(TYPE_INTERVAL);
    return STATUS_OK;
}

static ALWAYS_INLINE bool part_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const Duration duration = duration_unpack(in->intervals[0][row]);
    if (in->variant == FIELD_MICROSECOND)
        *out = duration.microseconds;
    else
        *out = in->variant == FIELD_MONTH ? duration.months : duration.days;
    return true;
}
TIME_LOOP(run_part, part_step, int64_t)

/* The sums may be far wider than an interval's parts. Whole days of too much time are carried. */
static Status sums_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Int128 time = arguments[2].exact;
    const Int128 carried = duration_holds(0, 0, time) ? 0 : time / MICROSECONDS_PER_DAY;
    const bool fits = duration_make(arguments[0].exact, arguments[1].exact + carried,
                                    time - carried * MICROSECONDS_PER_DAY, &out->exact);
    return fits ? STATUS_OK : call_out_of_range(call, err);
}

/* Amounts of units. */

static Status resolve_units(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->replacement = time_units(resolution->arena, expr_argument(resolution->call, 0),
                                         resolution->call->function->variant);
    return STATUS_OK;
}

/* The variant is the largest unit allowed. */
static Status resolve_named_units(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    const bool is_months = call->function->variant == FIELD_YEAR;
    const TimeField unit = time_named_field(expr_argument(call, 1));
    if (is_months ? unit != FIELD_YEAR && unit != FIELD_MONTH
                  : unit < FIELD_DAY || unit > FIELD_SECOND)
        return error_at(err, resolution->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                        "the unit of %s must be the constant %s", call->function->name,
                        is_months ? "'YEAR' or 'MONTH'" : "'DAY', 'HOUR', 'MINUTE' or 'SECOND'");
    Arena *arena = resolution->arena;
    const Expr *amount = expr_argument(call, 0);
    if (!is_months)
        return time_replace(resolution, "justify_hours", time_units(arena, amount, unit), NULL,
                            err);
    const Expr *months =
        expr_call(arena, "*", amount, expr_integer(arena, time_fields[unit].months));
    resolution->replacement =
        time_units(arena, expr_cast(arena, months, type_of(TYPE_BIGINT)), FIELD_MONTH);
    return STATUS_OK;
}

static Status resolve_make_interval(Resolution *resolution, Error *err)
{
    (void)err;
    static const TimeField units[] = {FIELD_YEAR, FIELD_MONTH,  FIELD_WEEK,  FIELD_DAY,
                                      FIELD_HOUR, FIELD_MINUTE, FIELD_SECOND};
    Arena *arena = resolution->arena;
    const Expr *sum = expr_constant(arena, type_of(TYPE_INTERVAL), (Value){0});
    for (size_t index = 0; index < MIN(resolution->call->arguments.count, COUNT_OF(units));
         index++) {
        const Expr *term = time_units(arena, expr_argument(resolution->call, index), units[index]);
        sum = expr_is_value(sum) && sum->value.exact == 0 ? term : expr_call(arena, "+", sum, term);
    }
    resolution->replacement = sum;
    return STATUS_OK;
}

static Status resolve_literal(Resolution *resolution, Error *err)
{
    return build_cast(resolution->arena, expr_argument(resolution->call, 0), type_of(TYPE_INTERVAL),
                      CAST_EXPLICIT, resolution->position, &resolution->replacement, err);
}

/* The parts of the difference, borrowing the length of the earlier time's month. */
static ALWAYS_INLINE bool age_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t later = MAX(in->integers[0][row], in->integers[1][row]);
    const int64_t earlier = MIN(in->integers[0][row], in->integers[1][row]);
    const CivilDate end = calendar_date(calendar_day_of(later));
    const CivilDate start = calendar_date(calendar_day_of(earlier));
    Duration age = {(end.year - start.year) * 12 + end.month - start.month, end.day - start.day,
                    calendar_time_of(later) - calendar_time_of(earlier)};
    const bool borrows_day = age.microseconds < 0;
    age.microseconds += borrows_day * MICROSECONDS_PER_DAY;
    age.days -= borrows_day;
    const bool borrows_month = age.days < 0;
    age.days += (int64_t)borrows_month * calendar_days_in_month(start.year, start.month);
    age.months -= borrows_month;
    *out = duration_pack(age) * (later == in->integers[0][row] ? 1 : -1);
    return true;
}
TIME_LOOP(run_age, age_step, Int128)

#define GIVES_INTERVAL(...) .parameters = {__VA_ARGS__}, .result = TYPE_INTERVAL
#define UNITS(kind, unit) \
    GIVES_INTERVAL(PARAMETER_##kind), .resolve = resolve_units, .variant = FIELD_##unit
#define JUSTIFY(what) \
    GIVES_INTERVAL(PARAMETER_INTERVAL), .run = run_justify, MAY_FAIL, .variant = (what)
#define PART(unit)                                                              \
    .parameters = {PARAMETER_INTERVAL}, .result = TYPE_BIGINT, .run = run_part, \
    .variant = FIELD_##unit

static const Function rows[] = {
    {"*", GIVES_INTERVAL(PARAMETER_INTERVAL, PARAMETER_INTEGER), run_multiple, MAY_FAIL,
     .summary = "The interval so many times over."},
    {"*", GIVES_INTERVAL(PARAMETER_INTERVAL, PARAMETER_DOUBLE), run_scale, MAY_FAIL,
     .summary = "The interval scaled. A fraction of a month becomes days, and one of a day time."},
    {"*", GIVES_INTERVAL(PARAMETER_INTEGER, PARAMETER_INTERVAL), .resolve = resolve_exchanged,
     .summary = "The interval so many times over."},
    {"*", GIVES_INTERVAL(PARAMETER_DOUBLE, PARAMETER_INTERVAL), .resolve = resolve_exchanged,
     .summary = "The interval scaled."},
    {"/", GIVES_INTERVAL(PARAMETER_INTERVAL, PARAMETER_DOUBLE), run_quotient, MAY_FAIL,
     .variant = DIVIDE, .summary = "That part of the interval."},
    {"negate", GIVES_INTERVAL(PARAMETER_INTERVAL), .resolve = resolve_negation,
     .summary = "The interval with the opposite signs."},
    {"age", GIVES_INTERVAL(PARAMETER_TIMESTAMP, PARAMETER_TIMESTAMP), run_age,
     .summary =
         "The first less the second, in months, days and time. age(t) is age(current_date, t)."},
    {"justify_hours", JUSTIFY(JUSTIFY_HOURS), .summary = "With each 24 hours as a day."},
    {"justify_days", JUSTIFY(JUSTIFY_DAYS), .summary = "With each 30 days as a month."},
    {"justify_interval", JUSTIFY(JUSTIFY_HOURS | JUSTIFY_DAYS),
     .summary = "With each 24 hours as a day, each 30 days as a month, and one sign."},
    {"make_interval",
     GIVES_INTERVAL(PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_INTEGER,
                    PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_DOUBLE),
     .resolve = resolve_make_interval, .optional_count = 7,
     .summary =
         "Of years, months, weeks, days, hours, mins and secs, which may be named: days => 3."},
    {"numtoyminterval", GIVES_INTERVAL(PARAMETER_DOUBLE, PARAMETER_TEXT),
     .resolve = resolve_named_units, .variant = FIELD_YEAR,
     .summary = "So many of 'YEAR' or 'MONTH', rounded to months."},
    {"numtodsinterval", GIVES_INTERVAL(PARAMETER_DOUBLE, PARAMETER_TEXT),
     .resolve = resolve_named_units, .variant = FIELD_DAY,
     .summary = "So many of 'DAY', 'HOUR', 'MINUTE' or 'SECOND'."},
    {"to_yminterval", "to_dsinterval", GIVES_INTERVAL(PARAMETER_TEXT), .resolve = resolve_literal,
     .summary = "The text as an interval."},
    {"to_millennia", UNITS(INTEGER, MILLENNIUM), .summary = "So many millennia."},
    {"to_centuries", UNITS(INTEGER, CENTURY), .summary = "So many centuries."},
    {"to_decades", UNITS(INTEGER, DECADE), .summary = "So many decades."},
    {"to_years", UNITS(INTEGER, YEAR), .summary = "So many years."},
    {"to_quarters", UNITS(INTEGER, QUARTER), .summary = "So many quarters."},
    {"to_months", UNITS(INTEGER, MONTH), .summary = "So many months."},
    {"to_weeks", UNITS(INTEGER, WEEK), .summary = "So many weeks."},
    {"to_days", UNITS(INTEGER, DAY), .summary = "So many days."},
    {"to_hours", UNITS(INTEGER, HOUR), .summary = "So many hours."},
    {"to_minutes", UNITS(INTEGER, MINUTE), .summary = "So many minutes."},
    {"to_seconds", UNITS(DOUBLE, SECOND), .summary = "So many seconds."},
    {"to_milliseconds", UNITS(DOUBLE, MILLISECOND), .summary = "So many milliseconds."},
    {"to_microseconds", UNITS(INTEGER, MICROSECOND), .summary = "So many microseconds."},
    {"$span", .parameters = {PARAMETER_INTERVAL}, .run = run_span, .resolve = resolve_span,
     .bound = bound_span, .summary = "Internal: the length by which an interval compares."},
    {"$held", .parameters = {PARAMETER_ANY}, .run = run_held, .resolve = resolve_held,
     .is_cheap = true, .summary = "Internal: the integer that holds an interval, and the reverse."},
    {"$months", PART(MONTH), .summary = "Internal: an interval's months."},
    {"$days", PART(DAY), .summary = "Internal: an interval's days."},
    {"$microseconds", PART(MICROSECOND), .summary = "Internal: the rest of an interval."},
    {"$interval_of_sums", GIVES_INTERVAL(PARAMETER_EXACT, PARAMETER_EXACT, PARAMETER_EXACT),
     .run_row = sums_row, MAY_FAIL, .summary = "Internal: the last step of a sum of intervals."},
};

const FunctionFamily interval_functions = {rows, COUNT_OF(rows)};
