/* Functions of dates and timestamps. */
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/kernels/arithmetic.h"
#include "common/types/calendar.h"
#include "common/types/scanner.h"

#include <inttypes.h>

typedef enum {
    FIELD_YEAR,
    FIELD_QUARTER,
    FIELD_MONTH,
    FIELD_WEEK,
    FIELD_DAY,
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND, /* the last that date_trunc takes */
    FIELD_DOW,
    FIELD_DOY,
    FIELD_EPOCH,
    FIELD_COUNT
} Field;

typedef struct FieldFacts {
    const char *name;
    int64_t min, max;
    int64_t microseconds; /* of one unit, if that is always the same */
} FieldFacts;

static const FieldFacts fields[FIELD_COUNT] = {
    [FIELD_YEAR] = {"year", YEAR_MIN, YEAR_MAX, 0},
    [FIELD_QUARTER] = {"quarter", 1, 4, 0},
    [FIELD_MONTH] = {"month", 1, 12, 0},
    [FIELD_WEEK] = {"week", 1, 53, 7 * MICROSECONDS_PER_DAY},
    [FIELD_DAY] = {"day", 1, 31, MICROSECONDS_PER_DAY},
    [FIELD_HOUR] = {"hour", 0, 23, MICROSECONDS_PER_HOUR},
    [FIELD_MINUTE] = {"minute", 0, 59, MICROSECONDS_PER_MINUTE},
    [FIELD_SECOND] = {"second", 0, MICROSECONDS_PER_MINUTE - 1, MICROSECONDS_PER_SECOND},
    [FIELD_DOW] = {"dow", 0, 6, 0},
    [FIELD_DOY] = {"doy", 1, 366, 0},
    [FIELD_EPOCH] = {"epoch", TIMESTAMP_MIN, TIMESTAMP_MAX, 0},
};

/* Fields. The variant is a Field. */

/* A field of the date is taken from a DATE, whatever the argument was. */
static Status resolve_date_field(Resolution *resolution, Error *err)
{
    (void)err;
    const Expr **argument = &resolution->call->arguments.items[0];
    if ((*argument)->kind == EXPR_CAST && expr_argument(*argument, 0)->type.id == TYPE_DATE)
        *argument = expr_argument(*argument, 0);
    *argument = expr_cast(resolution->arena, *argument, type_of(TYPE_DATE));
    return STATUS_OK;
}

static Status resolve_seconds(Resolution *resolution, Error *err)
{
    (void)err;
    enum { FRACTION_DIGITS = 6 };
    const FieldFacts *field = &fields[resolution->call->function->variant];
    resolution->call->type = type_for_range(field->min, field->max, FRACTION_DIGITS);
    resolution->call->type.trims_zeros = true;
    return STATUS_OK;
}

static int32_t year_of(Int128 day)
{
    return calendar_date((int32_t)MAX(MIN(day, DATE_MAX), DATE_MIN)).year;
}

static Interval field_range(Field field, Int128 min, Int128 max)
{
    if (field == FIELD_YEAR)
        return (Interval){year_of(min), year_of(max)};
    return (Interval){fields[field].min, fields[field].max};
}

static bool bound_field(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    const Interval range =
        field_range(call->function->variant, arguments[0].min.exact, arguments[0].max.exact);
    *min = range.min;
    *max = range.max;
    return true;
}

static int32_t rare_date_field(Field field, int32_t day)
{
    switch (field) {
    case FIELD_QUARTER:
        return (calendar_date(day).month + 2) / 3;
    case FIELD_WEEK:
        return calendar_week(day);
    case FIELD_DOW:
        return (calendar_weekday(day) + 1) % 7;
    default:
        return calendar_day_of_year(day);
    }
}

static Status run_date_field(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Field field = call_variant(call);
    const Vector *input = &call->arguments[0];
    const int32_t *days = vector_integers(call->scratch, input, call->count, sizeof(int32_t));
    int16_t *values = ARENA_ARRAY(call->scratch, int16_t, call->count);
    if (field == FIELD_YEAR)
        arithmetic_kernels()->years(days, call->count, values);
    else if (field == FIELD_MONTH)
        arithmetic_kernels()->months(days, call->count, values);
    else if (field == FIELD_DAY)
        arithmetic_kernels()->days_of_month(days, call->count, values);
    else
        for (size_t row = 0; row < call->count; row++)
            values[row] = (int16_t)rare_date_field(field, days[row]);
    const Interval range = field_range(field, input->min, input->max);
    *out = vector_of_exact(values, sizeof(int16_t), range.min, range.max);
    return STATUS_OK;
}

static Status run_time_field(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Field field = call_variant(call);
    const int64_t *timestamps =
        vector_integers(call->scratch, &call->arguments[0], call->count, sizeof(int64_t));
    int32_t *values = ARENA_ARRAY(call->scratch, int32_t, call->count);
    for (size_t row = 0; row < call->count; row++) {
        const int64_t time = calendar_time_of(timestamps[row]);
        if (field == FIELD_HOUR)
            values[row] = (int32_t)(time / MICROSECONDS_PER_HOUR);
        else if (field == FIELD_MINUTE)
            values[row] = (int32_t)(time / MICROSECONDS_PER_MINUTE % 60);
        else
            values[row] = (int32_t)(time % MICROSECONDS_PER_MINUTE);
    }
    *out = vector_of_exact(values, sizeof(int32_t), fields[field].min, fields[field].max);
    return STATUS_OK;
}

static Status run_epoch(Call *call, Vector *out, Error *err)
{
    (void)err;
    *out = call->arguments[0];
    return STATUS_OK;
}

/* The field that the call's first argument names, or FIELD_COUNT. */
static Field named_field(const Expr *call)
{
    const Expr *name = expr_argument(call, 0);
    Field field = expr_is_value(name) ? FIELD_YEAR : FIELD_COUNT;
    while (field < FIELD_COUNT && !scan_is_word(name->value.text, fields[field].name))
        field++;
    return field;
}

static Status check_field_name(const Resolution *resolution, Field last, Error *err)
{
    if (named_field(resolution->call) <= last)
        return STATUS_OK;
    (void)error_at(err, resolution->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                   "the first argument of %s must be a constant that names a field",
                   resolution->call->function->name);
    return error_hint(err, "The fields are year, quarter, month, week, day, hour, minute%s.",
                      last == FIELD_SECOND ? " and second" : ", second, dow, doy and epoch");
}

static Status resolve_date_part(Resolution *resolution, Error *err)
{
    /* The type holds any field, since this is how a parameter is described. */
    if (expr_is_null_constant(expr_argument(resolution->call, 0))) {
        resolution->replacement = expr_null(resolution->arena, type_number());
        return STATUS_OK;
    }
    TRY(check_field_name(resolution, FIELD_EPOCH, err));
    resolution->replacement =
        expr_call(resolution->arena, fields[named_field(resolution->call)].name,
                  expr_argument(resolution->call, 1), NULL);
    return STATUS_OK;
}

/* Truncation. */

static Status resolve_truncation(Resolution *resolution, Error *err)
{
    if (expr_is_null_constant(expr_argument(resolution->call, 0)))
        return STATUS_OK;
    return check_field_name(resolution, FIELD_SECOND, err);
}

static int64_t truncate_timestamp(Field field, int64_t timestamp)
{
    if (fields[field].microseconds != 0) /* the calendar begins with a week */
        return timestamp - (timestamp - TIMESTAMP_MIN) % fields[field].microseconds;
    const int32_t months = field == FIELD_YEAR ? 12 : field == FIELD_QUARTER ? 3 : 1;
    const CivilDate date = calendar_date(calendar_day_of(timestamp));
    return calendar_days((CivilDate){date.year, date.month - (date.month - 1) % months, 1}) *
           MICROSECONDS_PER_DAY;
}

static int64_t truncate_bound(Field field, Int128 bound)
{
    return truncate_timestamp(field, (int64_t)MAX(MIN(bound, TIMESTAMP_MAX), TIMESTAMP_MIN));
}

static bool bound_truncation(const Expr *call, const ValueBounds *arguments, Int128 *min,
                             Int128 *max)
{
    *min = truncate_bound(named_field(call), arguments[1].min.exact);
    *max = truncate_bound(named_field(call), arguments[1].max.exact);
    return true;
}

static Status run_truncation(Call *call, Vector *out, Error *err)
{
    (void)err;
    const Field field = named_field(call->expr);
    const Vector *input = &call->arguments[1];
    int64_t *timestamps = ARENA_ARRAY(call->scratch, int64_t, call->count);
    vector_copy_integers(input, call->count, sizeof(int64_t), timestamps);
    for (size_t row = 0; row < call->count; row++)
        timestamps[row] = truncate_timestamp(field, timestamps[row]);
    *out = vector_of_exact(timestamps, sizeof(int64_t), truncate_bound(field, input->min),
                           truncate_bound(field, input->max));
    return STATUS_OK;
}

/* Moving in time. */

typedef enum { STEP_DAYS_AHEAD, STEP_DAYS_BACK, STEP_MICROSECONDS } Step;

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

static Status resolve_exchanged(Resolution *resolution, Error *err)
{
    (void)err;
    const Expr *call = resolution->call;
    resolution->replacement = expr_call(resolution->arena, call->function->name,
                                        expr_argument(call, 1), expr_argument(call, 0));
    return STATUS_OK;
}

static Status refuse_interval(Resolution *resolution, Error *err)
{
    (void)error_at(err, resolution->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                   "subtracting timestamps gives an INTERVAL, which is not supported");
    return error_hint(err, "epoch(a) - epoch(b) gives the seconds between them.");
}

static Status add_months_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const int64_t unit = call->expr->type.id == TYPE_DATE ? 1 : MICROSECONDS_PER_DAY;
    const int64_t time = (int64_t)arguments[0].exact;
    const int32_t day = unit == 1 ? (int32_t)time : calendar_day_of(time);
    int32_t new_day;
    if (!calendar_add_months(day, (int64_t)arguments[1].exact, &new_day))
        return call_out_of_range(call, err);
    out->exact = time + (new_day - day) * unit;
    return STATUS_OK;
}

static Status make_date_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call;
    const int64_t year = (int64_t)arguments[0].exact;
    const int64_t month = (int64_t)arguments[1].exact;
    const int64_t day = (int64_t)arguments[2].exact;
    const CivilDate date = {(int32_t)year, (int32_t)month, (int32_t)day};
    if (date.year != year || date.month != month || date.day != day || !calendar_is_valid(date))
        return error_set(err, SQLSTATE_DATETIME_OUT_OF_RANGE,
                         "there is no date %04" PRId64 "-%02" PRId64 "-%02" PRId64, year, month,
                         day);
    out->exact = calendar_days(date);
    return STATUS_OK;
}

#define OF_TIME .parameters = {PARAMETER_TIMESTAMP}, .result = TYPE_INTEGER, .bound = bound_field
#define DATE_FIELD(field) \
    OF_TIME, .run = run_date_field, .resolve = resolve_date_field, .variant = (field)
#define MOVES(kind)                                                             \
    .parameters = {PARAMETER_##kind, PARAMETER_INTEGER}, .result = TYPE_##kind, \
    .can_fail = call_always_can_fail
#define STEPS(kind, step) \
    MOVES(kind), .run = run_steps, .bound = bound_steps, .variant = (step), .is_cheap = true

static const Function rows[] = {
    {"year", DATE_FIELD(FIELD_YEAR), .is_cheap = true, .summary = "The year."},
    {"quarter", DATE_FIELD(FIELD_QUARTER), .summary = "The quarter, from 1."},
    {"month", DATE_FIELD(FIELD_MONTH), .is_cheap = true, .summary = "The month, from 1."},
    {"week", DATE_FIELD(FIELD_WEEK), .summary = "The ISO 8601 week."},
    {"day", DATE_FIELD(FIELD_DAY), .is_cheap = true, .summary = "The day of the month."},
    {"dow", "dayofweek", DATE_FIELD(FIELD_DOW),
     .summary = "The day of the week, from 0 for Sunday."},
    {"doy", "dayofyear", DATE_FIELD(FIELD_DOY), .summary = "The day of the year, from 1."},
    {"hour", OF_TIME, .run = run_time_field, .variant = FIELD_HOUR, .summary = "The hour."},
    {"minute", OF_TIME, .run = run_time_field, .variant = FIELD_MINUTE, .summary = "The minute."},
    {"second", OF_TIME, .run = run_time_field, .resolve = resolve_seconds, .variant = FIELD_SECOND,
     .summary = "The second, with its fraction."},
    {"epoch", OF_TIME, .run = run_epoch, .resolve = resolve_seconds, .variant = FIELD_EPOCH,
     .is_cheap = true, .summary = "Seconds since 1970, with their fraction."},
    {"date_part", .parameters = {PARAMETER_TEXT, PARAMETER_TIMESTAMP}, .resolve = resolve_date_part,
     .summary = "The named field."},
    {"date_trunc", .parameters = {PARAMETER_TEXT, PARAMETER_TIMESTAMP}, TYPE_TIMESTAMP,
     run_truncation, .resolve = resolve_truncation, .bound = bound_truncation,
     .summary = "The start of the named period."},
    {"+", "add_days", STEPS(DATE, STEP_DAYS_AHEAD), .summary = "The date some days later."},
    {"+", "add_days", STEPS(TIMESTAMP, STEP_DAYS_AHEAD), .summary = "The time some days later."},
    {"+", .parameters = {PARAMETER_INTEGER, PARAMETER_DATE}, .resolve = resolve_exchanged,
     .summary = "The date some days later."},
    {"+", .parameters = {PARAMETER_INTEGER, PARAMETER_TIMESTAMP}, .resolve = resolve_exchanged,
     .summary = "The time some days later."},
    {"-", STEPS(DATE, STEP_DAYS_BACK), .summary = "The date some days earlier."},
    {"-", STEPS(TIMESTAMP, STEP_DAYS_BACK), .summary = "The time some days earlier."},
    {"-", .parameters = {PARAMETER_TIMESTAMP, PARAMETER_TIMESTAMP}, .resolve = refuse_interval,
     .summary = "Not supported."},
    {"add_microseconds", STEPS(TIMESTAMP, STEP_MICROSECONDS),
     .summary = "The time some microseconds later."},
    {"add_months", MOVES(DATE), .run_row = add_months_row,
     .summary = "The same day some months later, or the last of that month."},
    {"add_months", MOVES(TIMESTAMP), .run_row = add_months_row,
     .summary = "The same day some months later, or the last of that month."},
    {"make_date", .parameters = {PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_INTEGER},
     TYPE_DATE, .run_row = make_date_row, .can_fail = call_always_can_fail,
     .summary = "The date of a year, month and day."},
};

const FunctionFamily time_functions = {rows, COUNT_OF(rows)};
