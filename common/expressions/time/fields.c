/* The fields of dates, times and intervals. A row's variant is its TimeField. */
#include "common/expressions/time/day_table.h"
#include "common/expressions/time/time_call.h"
#include "common/kernels/arithmetic.h"

/* The year of a date, counted in larger units. The first century begins in year 1. */
static int64_t years_field(TimeField field, int64_t year)
{
    if (field == FIELD_YEAR || field == FIELD_DECADE)
        return field == FIELD_YEAR ? year : year / 10;
    return field == FIELD_CENTURY ? (year + 99) / 100 : (year + 999) / 1000;
}

static int32_t date_field(TimeField field, int32_t day)
{
    switch (field) {
    case FIELD_WEEK:
        return calendar_week(day);
    case FIELD_DOW:
        return (calendar_weekday(day) + 1) % 7;
    case FIELD_ISODOW:
        return calendar_weekday(day) + 1;
    case FIELD_DOY:
        return calendar_day_of_year(day);
    case FIELD_ISOYEAR:
        return calendar_week_year(day);
    case FIELD_YEARWEEK:
        return calendar_week_year(day) * 100 + calendar_week(day);
    case FIELD_ERA:
        return 1;
    default:
        return (int32_t)years_field(field, calendar_date(day).year);
    }
}

static ALWAYS_INLINE bool date_field_step(const TimeArguments *in, size_t row, Int128 *out)
{
    *out = date_field(in->variant, (int32_t)in->integers[0][row]);
    return true;
}
TIME_LOOP(run_each_date_field, date_field_step, int64_t)

static bool field_of_day(int64_t field, int32_t day, int32_t *out)
{
    *out = date_field((TimeField)field, day);
    return true;
}

static Status run_rare_date_field(Call *call, Vector *out, Error *err)
{
    const int64_t *fields = day_table_look_up(call, 0, field_of_day, call_variant(call));
    return fields != NULL ? time_results(call, fields, out, err)
                          : run_each_date_field(call, out, err);
}

/* Seconds and their parts are all held as the microseconds within the minute. */
static int64_t clock_field(TimeField field, int64_t time)
{
    if (field == FIELD_HOUR)
        return time / MICROSECONDS_PER_HOUR;
    return field == FIELD_MINUTE ? time / MICROSECONDS_PER_MINUTE % 60
                                 : time % MICROSECONDS_PER_MINUTE;
}

static ALWAYS_INLINE bool interval_field_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const Duration duration = duration_unpack(in->intervals[0][row]);
    const TimeField field = in->variant;
    if (field == FIELD_EPOCH) /* a year has 365.25 days here */
        *out = duration_span(in->intervals[0][row]) +
               (Int128)(duration.months / 12) * (MICROSECONDS_PER_DAY * 21 / 4);
    else if (field >= FIELD_HOUR)
        *out = clock_field(field, duration.microseconds);
    else if (field >= FIELD_WEEK)
        *out = field == FIELD_DAY ? duration.days : duration.days / 7;
    else if (field >= FIELD_QUARTER)
        *out = field == FIELD_MONTH ? duration.months % 12 : duration.months % 12 / 3 + 1;
    else
        *out = duration.months / time_fields[field].months;
    return true;
}
TIME_LOOP(run_interval_field, interval_field_step, Int128)

static ALWAYS_INLINE bool zone_field_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t offset = time_zone_offset(in->zone, in->integers[0][row]);
    if (in->variant == FIELD_TIMEZONE)
        *out = offset / MICROSECONDS_PER_SECOND;
    else
        *out = clock_field(in->variant == FIELD_TIMEZONE_HOUR ? FIELD_HOUR : FIELD_MINUTE, offset);
    return true;
}
TIME_LOOP(run_zone_field, zone_field_step, int64_t)

static int32_t year_of(Int128 day)
{
    return calendar_date((int32_t)MAX(MIN(day, DATE_MAX), DATE_MIN)).year;
}

/* False if nothing is known but the result's type. */
static bool field_range(const Expr *call, Interval input, Interval *out)
{
    static const int64_t ranges[FIELD_NONE][2] = {
        [FIELD_QUARTER] = {1, 4}, [FIELD_MONTH] = {1, 12}, [FIELD_WEEK] = {1, 53},
        [FIELD_DAY] = {1, 31},    [FIELD_HOUR] = {0, 24},  [FIELD_MINUTE] = {0, 59},
        [FIELD_DOW] = {0, 6},     [FIELD_ISODOW] = {1, 7}, [FIELD_DOY] = {1, 366}};
    const TimeField field = call->function->variant;
    if (expr_argument(call, 0)->type.id == TYPE_INTERVAL)
        return false;
    if (field <= FIELD_YEAR)
        *out = (Interval){years_field(field, year_of(input.min)),
                          years_field(field, year_of(input.max))};
    else if (field >= FIELD_SECOND && field <= FIELD_MICROSECOND)
        *out = (Interval){0, MICROSECONDS_PER_MINUTE - 1};
    else if (field == FIELD_EPOCH)
        *out = input;
    else
        *out = (Interval){ranges[field][0], ranges[field][1]};
    return field == FIELD_EPOCH || out->max > 0;
}

static bool bound_field(const Expr *call, const ValueBounds *arguments, Int128 *min, Int128 *max)
{
    Interval range = {0};
    const bool is_known =
        field_range(call, (Interval){arguments[0].min.exact, arguments[0].max.exact}, &range);
    *min = range.min;
    *max = range.max;
    return is_known;
}

static Vector with_field_range(const Call *call, const void *values, uint8_t width)
{
    Interval range = {0};
    (void)field_range(call->expr, exact_interval(&call->arguments[0]), &range);
    return vector_of_exact(values, width, range.min, range.max);
}

static Vector civil_fields(const Call *call, TimeField field)
{
    const int32_t *days =
        vector_integers(call->scratch, &call->arguments[0], call->count, sizeof(int32_t));
    int16_t *values = ARENA_ARRAY(call->scratch, int16_t, call->count);
    if (field == FIELD_YEAR)
        arithmetic_kernels()->years(days, call->count, values);
    else if (field == FIELD_DAY)
        arithmetic_kernels()->days_of_month(days, call->count, values);
    else
        arithmetic_kernels()->months(days, call->count, values);
    for (size_t row = 0; field == FIELD_QUARTER && row < call->count; row++)
        values[row] = (int16_t)((values[row] + 2) / 3);
    return with_field_range(call, values, sizeof *values);
}

static Vector clock_fields(const Call *call, TimeField field)
{
    const bool is_time = expr_argument(call->expr, 0)->type.id == TYPE_TIME;
    const int64_t *times = call_integers(call, 0);
    int32_t *values = ARENA_ARRAY(call->scratch, int32_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        values[row] =
            (int32_t)clock_field(field, is_time ? times[row] : calendar_time_of(times[row]));
    return with_field_range(call, values, sizeof *values);
}

static bool is_clock_field(TimeField field)
{
    return field >= FIELD_HOUR && field <= FIELD_MICROSECOND;
}

static Status run_field(Call *call, Vector *out, Error *err)
{
    const TimeField field = call_variant(call);
    if (expr_argument(call->expr, 0)->type.id == TYPE_INTERVAL)
        return run_interval_field(call, out, err);
    if (field >= FIELD_TIMEZONE)
        return run_zone_field(call, out, err);
    if (field == FIELD_EPOCH)
        *out = call->arguments[0];
    else if (is_clock_field(field))
        *out = clock_fields(call, field);
    else if (field >= FIELD_YEAR && field <= FIELD_DAY && field != FIELD_WEEK)
        *out = civil_fields(call, field);
    else
        return run_rare_date_field(call, out, err);
    return STATUS_OK;
}

static bool has_field(TypeId id, TimeField field)
{
    if (id == TYPE_INTERVAL)
        return time_field_is_unit(field) || field == FIELD_EPOCH;
    if (id == TYPE_TIME)
        return is_clock_field(field) || field == FIELD_EPOCH;
    return field < FIELD_TIMEZONE || id == TYPE_TIMESTAMPTZ;
}

static Type field_type(TypeId source, TimeField field)
{
    enum { SECOND_DIGITS = 8, EPOCH_DIGITS = 18, INTERVAL_EPOCH_DIGITS = 21 };
    Type type = type_of(source == TYPE_INTERVAL ? TYPE_BIGINT : TYPE_INTEGER);
    if (field == FIELD_SECOND || field == FIELD_MILLISECOND)
        type = type_decimal(SECOND_DIGITS, field == FIELD_SECOND ? 6 : 3);
    else if (field == FIELD_EPOCH)
        type = type_decimal(source == TYPE_INTERVAL ? INTERVAL_EPOCH_DIGITS : EPOCH_DIGITS, 6);
    type.trims_zeros = type.id == TYPE_DECIMAL;
    return type;
}

/* A field of the date is taken from a DATE, whatever the argument was. */
static Status resolve_field(Resolution *resolution, Error *err)
{
    const TimeField field = resolution->call->function->variant;
    const TypeId source = time_argument_id(resolution, 0);
    if (!has_field(source, field))
        return time_refuse_type(resolution, 0, err);
    resolution->call->type = field_type(source, field);
    if (!type_is_temporal(type_of(source)) || (source == TYPE_TIMESTAMPTZ && field >= FIELD_EPOCH))
        return STATUS_OK;
    const bool needs_time = is_clock_field(field) || field == FIELD_EPOCH;
    time_cast_argument(resolution, 0, needs_time ? TYPE_TIMESTAMP : TYPE_DATE);
    return STATUS_OK;
}

static Status resolve_julian(Resolution *resolution, Error *err)
{
    Arena *arena = resolution->arena;
    const Expr *seconds = expr_call(arena, "epoch", expr_argument(resolution->call, 0), NULL);
    const Expr *day = expr_integer(arena, MICROSECONDS_PER_DAY / MICROSECONDS_PER_SECOND);
    return time_replace(resolution, "+", expr_call(arena, "/", seconds, day),
                        expr_integer(arena, JULIAN_DAY_OF_1970), err);
}

static Status resolve_date_part(Resolution *resolution, Error *err)
{
    const Expr *name = expr_argument(resolution->call, 0);
    /* The type holds any field, since this is how a parameter is described. */
    if (expr_is_null_constant(name)) {
        resolution->replacement = expr_null(resolution->arena, type_number());
        return STATUS_OK;
    }
    const TimeField field = time_named_field(name);
    if (field != FIELD_NONE)
        return time_replace(resolution, time_fields[field].name, expr_argument(resolution->call, 1),
                            NULL, err);
    (void)error_at(err, resolution->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                   "the field to extract must be a constant that names one");
    return error_hint(err, "The fields are the units from millennium to microsecond, and dow, "
                           "isodow, doy, isoyear, yearweek, era, epoch, julian, timezone, "
                           "timezone_hour and timezone_minute.");
}

/* The variant is the digits of a second that are counted. */
static Status resolve_scaled_epoch(Resolution *resolution, Error *err)
{
    Arena *arena = resolution->arena;
    const Expr *seconds = expr_call(arena, "epoch", expr_argument(resolution->call, 0), NULL);
    const Int128 units = power_of_ten(resolution->call->function->variant);
    TRY(time_replace(resolution, "round",
                     expr_call(arena, "*", seconds, expr_integer(arena, (int64_t)units)), NULL,
                     err));
    resolution->replacement = expr_cast(arena, resolution->replacement, type_of(TYPE_BIGINT));
    return STATUS_OK;
}

/* Names are codes in a dictionary of all of them. */
static Status run_name(Call *call, Vector *out, Error *err)
{
    (void)err;
    const bool is_month = call_variant(call) == FIELD_MONTH;
    const size_t name_count = is_month ? 12 : 7;
    if (call->state == NULL) {
        Text *names = ARENA_ARRAY(call->arena, Text, name_count);
        for (size_t index = 0; index < name_count; index++)
            names[index] = text_copy(call->arena, text_of(is_month ? calendar_month_names[index]
                                                                   : calendar_day_names[index]));
        call->state = arena_copy(call->arena, &(Dictionary){dictionary_new_id(), name_count, names},
                                 sizeof(Dictionary));
    }
    const int64_t *days = call_integers(call, 0);
    int8_t *codes = ARENA_ARRAY(call->scratch, int8_t, call->count);
    for (size_t row = 0; row < call->count; row++)
        codes[row] = (int8_t)(is_month ? calendar_date((int32_t)days[row]).month - 1
                                       : calendar_weekday((int32_t)days[row]));
    *out = vector_of_exact(codes, sizeof *codes, 0, (Int128)name_count - 1);
    out->form = FORM_CODED;
    out->dictionary = call->state;
    return STATUS_OK;
}

static Status resolve_name(Resolution *resolution, Error *err)
{
    (void)err;
    time_cast_argument(resolution, 0, TYPE_DATE);
    return STATUS_OK;
}

/* No type here has an infinity. */
static Status resolve_finite(Resolution *resolution, Error *err)
{
    (void)err;
    Arena *arena = resolution->arena;
    resolution->replacement =
        expr_if(arena, expr_is_null(arena, expr_argument(resolution->call, 0)),
                expr_null(arena, type_of(TYPE_BOOLEAN)),
                expr_boolean(arena, resolution->call->function->variant != 0));
    return STATUS_OK;
}

#define FIELD(field)                                                            \
    .parameters = {PARAMETER_MOMENT}, .result = TYPE_INTEGER, .run = run_field, \
    .resolve = resolve_field, .bound = bound_field, .variant = FIELD_##field
#define SCALED_EPOCH(digits)                                                                  \
    .parameters = {PARAMETER_MOMENT}, .result = TYPE_BIGINT, .resolve = resolve_scaled_epoch, \
    .variant = (digits)
#define NAME(field)                                                            \
    .parameters = {PARAMETER_TIMESTAMP}, .result = TYPE_TEXT, .run = run_name, \
    .resolve = resolve_name, .variant = FIELD_##field

static const Function rows[] = {
    {"millennium", FIELD(MILLENNIUM), .summary = "The millennium; the third began in 2001."},
    {"century", FIELD(CENTURY), .summary = "The century; the 21st began in 2001."},
    {"decade", FIELD(DECADE), .summary = "The year divided by 10."},
    {"year", FIELD(YEAR), .is_cheap = true, .summary = "The year."},
    {"quarter", FIELD(QUARTER), .summary = "The quarter, from 1."},
    {"month", FIELD(MONTH), .is_cheap = true, .summary = "The month, from 1."},
    {"week", "weekofyear", FIELD(WEEK), .summary = "The ISO 8601 week."},
    {"day", "dayofmonth", FIELD(DAY), .is_cheap = true, .summary = "The day of the month."},
    {"hour", FIELD(HOUR), .summary = "The hour."},
    {"minute", FIELD(MINUTE), .summary = "The minute."},
    {"second", FIELD(SECOND), .summary = "The second, with its fraction."},
    {"millisecond", FIELD(MILLISECOND), .summary = "The second times 1,000, with its fraction."},
    {"microsecond", FIELD(MICROSECOND), .summary = "The second times 1,000,000."},
    {"dow", "dayofweek", FIELD(DOW), .summary = "The day of the week, from 0 for Sunday."},
    {"weekday", FIELD(DOW), .summary = "The day of the week, from 0 for Sunday."},
    {"isodow", FIELD(ISODOW), .summary = "The day of the week, from 1 for Monday."},
    {"doy", "dayofyear", FIELD(DOY), .summary = "The day of the year, from 1."},
    {"isoyear", FIELD(ISOYEAR), .summary = "The year of the ISO 8601 week."},
    {"yearweek", FIELD(YEARWEEK), .summary = "The ISO 8601 year times 100, plus the week."},
    {"era", FIELD(ERA), .summary = "1, since the calendar begins in AD 1."},
    {"epoch", FIELD(EPOCH), .is_cheap = true,
     .summary = "Seconds since 1970 or midnight, or in an interval, with their fraction."},
    {"epoch_ms", SCALED_EPOCH(3), .summary = "Milliseconds since 1970, rounded."},
    {"epoch_us", SCALED_EPOCH(6), .summary = "Microseconds since 1970."},
    {"epoch_ns", SCALED_EPOCH(9), .summary = "Nanoseconds since 1970."},
    {"julian", .parameters = {PARAMETER_TIMESTAMP}, TYPE_DECIMAL, .resolve = resolve_julian,
     .summary = "The Julian day, with the fraction that has passed since midnight."},
    {"timezone", FIELD(TIMEZONE),
     .summary = "Seconds by which the session's zone is ahead of UTC."},
    {"timezone_hour", FIELD(TIMEZONE_HOUR), .summary = "The hours of the session zone's offset."},
    {"timezone_minute", FIELD(TIMEZONE_MINUTE),
     .summary = "The minutes of the session zone's offset."},
    {"date_part",
     "datepart",
     {PARAMETER_TEXT, PARAMETER_MOMENT},
     .resolve = resolve_date_part,
     .summary = "The named field, as EXTRACT(field FROM time) gives it."},
    {"dayname", NAME(DOW), .summary = "The day of the week, in English."},
    {"monthname", NAME(MONTH), .summary = "The month, in English."},
    {"isfinite", .parameters = {PARAMETER_MOMENT}, TYPE_BOOLEAN, .resolve = resolve_finite,
     .variant = true, .summary = "True, since no time is infinite."},
    {"isinf", .parameters = {PARAMETER_MOMENT}, TYPE_BOOLEAN, .resolve = resolve_finite,
     .summary = "False, since no time is infinite."},
};

const FunctionFamily time_field_functions = {rows, COUNT_OF(rows)};
