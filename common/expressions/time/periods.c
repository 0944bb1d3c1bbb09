/* The periods that times fall in: truncating, rounding, binning, and counting those between two. */
#include "common/expressions/time/day_table.h"
#include "common/expressions/time/time_call.h"
#include "common/types/decimal.h"
#include "common/types/scanner.h"

/* Months since the start of year 0. */
static int32_t month_number(int64_t timestamp)
{
    const CivilDate date = calendar_date(calendar_day_of(timestamp));
    return date.year * 12 + date.month - 1;
}

static int64_t month_start(int32_t month)
{
    return calendar_days((CivilDate){month / 12, month % 12 + 1, 1}) * MICROSECONDS_PER_DAY;
}

/* The calendar begins with a week, and so with every shorter unit. Each case divides by a constant.
 */
static ALWAYS_INLINE int64_t units_since_start(TimeField unit, int64_t timestamp)
{
    const uint64_t elapsed = (uint64_t)(timestamp - TIMESTAMP_MIN);
    switch (unit) {
    case FIELD_WEEK:
        return (int64_t)(elapsed / (7 * MICROSECONDS_PER_DAY));
    case FIELD_DAY:
        return (int64_t)(elapsed / MICROSECONDS_PER_DAY);
    case FIELD_HOUR:
        return (int64_t)(elapsed / MICROSECONDS_PER_HOUR);
    case FIELD_MINUTE:
        return (int64_t)(elapsed / MICROSECONDS_PER_MINUTE);
    case FIELD_SECOND:
        return (int64_t)(elapsed / MICROSECONDS_PER_SECOND);
    default:
        return (int64_t)(unit == FIELD_MILLISECOND ? elapsed / 1000 : elapsed);
    }
}

static ALWAYS_INLINE int64_t truncate_time(TimeField unit, int64_t timestamp)
{
    if (unit >= FIELD_WEEK)
        return TIMESTAMP_MIN + units_since_start(unit, timestamp) * time_fields[unit].microseconds;
    CivilDate date = calendar_date(calendar_day_of(timestamp));
    if (unit <= FIELD_CENTURY) /* these begin with a year 1 */
        date.year -= (date.year - 1) % (time_fields[unit].months / 12);
    else if (unit == FIELD_DECADE)
        date.year = MAX(date.year / 10 * 10, YEAR_MIN);
    if (unit != FIELD_MONTH)
        date.month = unit == FIELD_QUARTER ? (date.month - 1) / 3 * 3 + 1 : 1;
    return calendar_days((CivilDate){date.year, date.month, 1}) * MICROSECONDS_PER_DAY;
}

/* An instant keeps its offset, so that an hour which the clocks repeat stays two hours. */
static ALWAYS_INLINE bool truncation_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t time = in->integers[1][row];
    const int64_t offset = in->zone == ZONE_UTC ? 0 : time_zone_offset(in->zone, time);
    *out = truncate_time(in->field, in->zone == ZONE_UTC ? time : calendar_clamp(time + offset)) -
           offset;
    return true;
}
TIME_LOOP(run_time_truncation, truncation_step, int64_t)

static ALWAYS_INLINE bool interval_truncation_step(const TimeArguments *in, size_t row, Int128 *out)
{
    Duration duration = duration_unpack(in->intervals[1][row]);
    const Duration unit = duration_of_unit(in->field);
    if (unit.months != 0)
        duration = (Duration){duration.months - duration.months % unit.months, 0, 0};
    else if (unit.days != 0)
        duration = (Duration){duration.months, duration.days - duration.days % unit.days, 0};
    else
        duration.microseconds -= duration.microseconds % unit.microseconds;
    *out = duration_pack(duration);
    return true;
}
TIME_LOOP(run_interval_truncation, interval_truncation_step, Int128)

static bool first_day_of_period(int64_t unit, int32_t day, int32_t *out)
{
    *out = calendar_day_of(truncate_time((TimeField)unit, day * MICROSECONDS_PER_DAY));
    return true;
}

static Status run_truncation(Call *call, Vector *out, Error *err)
{
    if (call->expr->type.id == TYPE_INTERVAL)
        return run_interval_truncation(call, out, err);
    const TimeField unit = time_named_field(expr_argument(call->expr, 0));
    int64_t *starts =
        unit <= FIELD_MONTH ? day_table_look_up(call, 1, first_day_of_period, unit) : NULL;
    if (starts == NULL)
        return run_time_truncation(call, out, err);
    for (size_t row = 0; row < call->count; row++)
        starts[row] *= MICROSECONDS_PER_DAY;
    return time_results(call, starts, out, err);
}

static bool bound_truncation(const Expr *call, const ValueBounds *arguments, Int128 *min,
                             Int128 *max)
{
    const TimeField unit = time_named_field(expr_argument(call, 0));
    if (call->type.id != TYPE_TIMESTAMP)
        return false;
    *min = truncate_time(unit, calendar_clamp(arguments[1].min.exact));
    *max = truncate_time(unit, calendar_clamp(arguments[1].max.exact));
    return true;
}

static Status resolve_truncation(Resolution *resolution, Error *err)
{
    TRY(time_check_unit(resolution, 0, err));
    Expr *call = resolution->call;
    const Type type = expr_argument(call, 1)->type;
    const bool is_whole_days = time_named_field(expr_argument(call, 0)) <= FIELD_DAY;
    if (type.id == TYPE_TIME)
        time_cast_argument(resolution, 1, TYPE_INTERVAL);
    else if (type.id == TYPE_DATE || (type.id == TYPE_TIMESTAMPTZ && is_whole_days))
        time_cast_argument(resolution, 1, TYPE_TIMESTAMP);
    call->type = expr_argument(call, 1)->type;
    if (is_whole_days)
        time_restore_zone(resolution, type);
    return STATUS_OK;
}

/* Oracle's TRUNC and ROUND. */

enum { TRUNCATE, ROUND };

/* Weeks that do not begin on Monday, which follow the units. */
enum { WEEK_FROM_SUNDAY = FIELD_DOW, WEEK_OF_YEAR = FIELD_DOY, WEEK_OF_MONTH = FIELD_YEARWEEK };

static unsigned oracle_unit(const Expr *call)
{
    static const struct {
        const char *name;
        unsigned unit;
    } formats[] = {{"cc", FIELD_CENTURY},     {"scc", FIELD_CENTURY},   {"yyyy", FIELD_YEAR},
                   {"syyyy", FIELD_YEAR},     {"syear", FIELD_YEAR},    {"yyy", FIELD_YEAR},
                   {"yy", FIELD_YEAR},        {"rrrr", FIELD_YEAR},     {"rr", FIELD_YEAR},
                   {"iyyy", FIELD_ISOYEAR},   {"iy", FIELD_ISOYEAR},    {"i", FIELD_ISOYEAR},
                   {"q", FIELD_QUARTER},      {"mm", FIELD_MONTH},      {"rm", FIELD_MONTH},
                   {"iw", FIELD_WEEK},        {"ww", WEEK_OF_YEAR},     {"w", WEEK_OF_MONTH},
                   {"day", WEEK_FROM_SUNDAY}, {"dy", WEEK_FROM_SUNDAY}, {"d", WEEK_FROM_SUNDAY},
                   {"dd", FIELD_DAY},         {"ddd", FIELD_DAY},       {"j", FIELD_DAY},
                   {"hh", FIELD_HOUR},        {"hh12", FIELD_HOUR},     {"hh24", FIELD_HOUR},
                   {"mi", FIELD_MINUTE}};
    if (call->arguments.count == 1)
        return FIELD_DAY;
    const Expr *format = expr_argument(call, 1);
    for (size_t index = 0; expr_is_value(format) && index < COUNT_OF(formats); index++)
        if (scan_is_word(format->value.text, formats[index].name))
            return formats[index].unit;
    const TimeField field = time_named_field(format);
    return time_field_is_unit(field) ? field : FIELD_NONE;
}

static int64_t oracle_truncate(unsigned unit, int64_t timestamp)
{
    if (time_field_is_unit(unit))
        return truncate_time(unit, timestamp);
    const int32_t day = calendar_day_of(timestamp);
    if (unit == FIELD_ISOYEAR)
        return calendar_first_week(calendar_week_year(day)) * MICROSECONDS_PER_DAY;
    int32_t passed = calendar_weekday(day) + 1;
    if (unit != WEEK_FROM_SUNDAY)
        passed = (unit == WEEK_OF_YEAR ? calendar_day_of_year(day) : calendar_date(day).day) - 1;
    return (day - passed % 7) * MICROSECONDS_PER_DAY;
}

/* A month turns on its 16th, a quarter on that of its second month, and a year on 1 July. */
static int64_t oracle_round(unsigned unit, int64_t timestamp)
{
    if (unit == FIELD_ISOYEAR)
        return calendar_first_week((month_number(timestamp) + 6) / 12) * MICROSECONDS_PER_DAY;
    const int64_t start = oracle_truncate(unit, timestamp);
    if (unit > FIELD_MONTH) {
        const int64_t length =
            time_fields[time_field_is_unit(unit) ? unit : FIELD_WEEK].microseconds;
        return 2 * (timestamp - start) >= length ? start + length : start;
    }
    const int32_t months = time_fields[unit].months;
    const int64_t middle = month_start(month_number(start) + months / 2) +
                           (int64_t)(months % 2) * 15 * MICROSECONDS_PER_DAY;
    return timestamp >= middle ? month_start(month_number(start) + months) : start;
}

static Status run_oracle_period(Call *call, Vector *out, Error *err)
{
    const unsigned unit = oracle_unit(call->expr);
    const bool is_date = call->expr->type.id == TYPE_DATE;
    const bool rounds = call_variant(call) == ROUND;
    const int64_t *times = call_integers(call, 0);
    int64_t *results = ARENA_ARRAY(call->scratch, int64_t, call->count);
    for (size_t row = 0; row < call->count; row++) {
        const int64_t time = call_is_null(call, row) ? 0 : times[row];
        const int64_t start = rounds ? oracle_round(unit, time) : oracle_truncate(unit, time);
        results[row] = is_date ? start / MICROSECONDS_PER_DAY : start;
    }
    return time_results(call, results, out, err);
}

static Status resolve_oracle_period(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    const unsigned unit = oracle_unit(call);
    if (unit == FIELD_NONE && !expr_is_null_constant(expr_argument(call, 1))) {
        (void)error_at(err, resolution->position, SQLSTATE_INVALID_PARAMETER_VALUE,
                       "the format of %s must be a constant that names a period",
                       call->function->name);
        return error_hint(err,
                          "The formats are CC, YYYY, IYYY, Q, MM, IW, WW, W, DAY, DD, HH and MI.");
    }
    call->type = type_of(unit > FIELD_DAY && time_field_is_unit(unit) ? TYPE_TIMESTAMP : TYPE_DATE);
    /* Those have bounds, by which a scan skips extents. */
    if (call->function->variant == TRUNCATE && time_field_is_unit(unit)) {
        const Expr *name = expr_text(resolution->arena, text_of(time_fields[unit].name));
        TRY(time_replace(resolution, "date_trunc", name, expr_argument(call, 0), err));
        resolution->replacement = expr_cast(resolution->arena, resolution->replacement, call->type);
    }
    return STATUS_OK;
}

/* Bins. Without an origin they begin on the first day or the first Monday of 2000. */

static int64_t floor_to_multiple(int64_t number, int64_t unit)
{
    const int64_t excess = number % unit;
    return number - excess - (excess < 0 ? unit : 0);
}

static ALWAYS_INLINE bool bin_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const Duration width = duration_unpack(in->intervals[0][row]);
    const int64_t time = in->integers[1][row];
    const int64_t origin =
        in->integers[2] != NULL
            ? in->integers[2][row]
            : (DAYS_FROM_1970_TO_2000 + (width.months == 0 ? 2 : 0)) * MICROSECONDS_PER_DAY;
    if (width.months != 0) {
        if (width.months < 0 || width.days != 0 || width.microseconds != 0)
            return false;
        const int64_t first = month_number(origin);
        const int64_t month = first + floor_to_multiple(month_number(time) - first, width.months);
        *out = month_start((int32_t)MAX(month, 12));
        return month >= 12;
    }
    const Int128 span = duration_span(in->intervals[0][row]);
    if (span <= 0 || span > TIMESTAMP_MAX - TIMESTAMP_MIN)
        return false;
    *out = origin + floor_to_multiple(time - origin, (int64_t)span);
    return true;
}
TIME_LOOP(run_bin, bin_step, int64_t)

/* The variant says whether a DATE gives a DATE. */
static Status resolve_bin(Resolution *resolution, Error *err)
{
    Expr *call = resolution->call;
    const Type type = expr_argument(call, 1)->type;
    if (!type_is_temporal(type))
        return time_refuse_type(resolution, 1, err);
    call->type = type.id == TYPE_DATE ? type_of(TYPE_TIMESTAMP) : type;
    for (size_t index = 1; index < call->arguments.count; index++)
        call->arguments.items[index] =
            expr_cast(resolution->arena, expr_argument(call, index), call->type);
    if (call->function->variant != 0)
        resolution->replacement =
            expr_cast(resolution->arena, expr_simplify(resolution->arena, call), type);
    return STATUS_OK;
}

static Status resolve_shifted_bin(Resolution *resolution, Error *err)
{
    Arena *arena = resolution->arena;
    const Expr *call = resolution->call;
    const Expr *shift = expr_argument(call, 2);
    if (!expr_is_value(shift) && !expr_is_null_constant(shift))
        return error_at(err, resolution->position, SQLSTATE_FEATURE_NOT_SUPPORTED,
                        "an offset of time_bucket that is not constant is not supported");
    TRY(time_replace(resolution, "time_bucket", expr_argument(call, 0),
                     expr_call(arena, "-", expr_argument(call, 1), shift), err));
    resolution->replacement = expr_cast(
        arena, expr_call(arena, "+", resolution->replacement, shift), expr_argument(call, 1)->type);
    return STATUS_OK;
}

/* Counting periods. */

static ALWAYS_INLINE bool boundaries_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t start = in->integers[1][row];
    const int64_t end = in->integers[2][row];
    const int32_t months = time_fields[in->field].months;
    if (in->field == FIELD_MONTH)
        *out = month_number(end) - month_number(start);
    else if (months != 0)
        *out = month_number(end) / months - month_number(start) / months;
    else if (in->field == FIELD_WEEK)
        *out = (calendar_day_of(end) - calendar_day_of(start)) / 7;
    else
        *out = units_since_start(in->field, end) - units_since_start(in->field, start);
    return true;
}
TIME_LOOP(run_each_boundary_count, boundaries_step, int64_t)

static bool period_of_day(int64_t unit, int32_t day, int32_t *out)
{
    *out = month_number(day * MICROSECONDS_PER_DAY) / time_fields[unit].months;
    return true;
}

static Status run_boundaries(Call *call, Vector *out, Error *err)
{
    const TimeField unit = time_named_field(expr_argument(call->expr, 0));
    const int64_t *starts =
        unit <= FIELD_MONTH ? day_table_look_up(call, 1, period_of_day, unit) : NULL;
    int64_t *ends = starts != NULL ? day_table_look_up(call, 2, period_of_day, unit) : NULL;
    if (ends == NULL)
        return run_each_boundary_count(call, out, err);
    for (size_t row = 0; row < call->count; row++)
        ends[row] -= starts[row];
    return time_results(call, ends, out, err);
}

static ALWAYS_INLINE bool whole_periods_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t start = MIN(in->integers[1][row], in->integers[2][row]);
    const int64_t end = MAX(in->integers[1][row], in->integers[2][row]);
    int64_t count;
    if (in->field >= FIELD_WEEK) {
        count = units_since_start(in->field, TIMESTAMP_MIN + (end - start));
    } else {
        const int32_t months = month_number(end) - month_number(start);
        int64_t reached = 0;
        (void)duration_add_to(start, (Duration){.months = months}, &reached);
        count = (months - (reached > end)) / time_fields[in->field].months;
    }
    *out = start == in->integers[1][row] ? count : -count;
    return true;
}
TIME_LOOP(run_whole_periods, whole_periods_step, int64_t)

/* Days and longer units go by the zone's clocks, and shorter ones by elapsed time. */
static Status resolve_count(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    if (time_named_field(expr_argument(call, 0)) <= FIELD_DAY) {
        if (time_argument_id(resolution, 1) == TYPE_TIME)
            return time_refuse_type(resolution, 1, err);
        time_cast_argument(resolution, 1, TYPE_TIMESTAMP);
        time_cast_argument(resolution, 2, TYPE_TIMESTAMP);
    }
    return time_check_unit(resolution, 0, err);
}

/* The fraction is of a month of 31 days. */
static ALWAYS_INLINE bool months_between_step(const TimeArguments *in, size_t row, Int128 *out)
{
    enum { LONGEST_MONTH = 31 };
    const int64_t end = in->integers[0][row];
    const int64_t start = in->integers[1][row];
    const int32_t end_day = calendar_day_of(end);
    const int32_t start_day = calendar_day_of(start);
    const int64_t days = calendar_date(end_day).day - calendar_date(start_day).day;
    const bool is_whole =
        days == 0 || (calendar_date(end_day + 1).day == 1 && calendar_date(start_day + 1).day == 1);
    const int64_t month = LONGEST_MONTH * MICROSECONDS_PER_DAY;
    const int64_t rest =
        days * MICROSECONDS_PER_DAY + calendar_time_of(end) - calendar_time_of(start);
    return decimal_divide((month_number(end) - month_number(start)) * month + (is_whole ? 0 : rest),
                          QUOTIENT_SCALE, month, out);
}
TIME_LOOP(run_months_between, months_between_step, Int128)

static Status resolve_months_between(Resolution *resolution, Error *err)
{
    (void)err;
    resolution->call->type = type_number();
    return STATUS_OK;
}

#define ORACLE_PERIOD(manner)                                                                  \
    .parameters = {PARAMETER_TIMESTAMP, PARAMETER_TEXT}, .result = TYPE_DATE,                  \
    .run = run_oracle_period, .resolve = resolve_oracle_period, MAY_FAIL, .optional_count = 1, \
    .variant = (manner)
#define BIN                                                                                 \
    .parameters = {PARAMETER_INTERVAL, PARAMETER_MOMENT, PARAMETER_MOMENT}, .run = run_bin, \
    .resolve = resolve_bin, MAY_FAIL
#define COUNTS(kind, loop)                                                                     \
    .parameters = {PARAMETER_TEXT, PARAMETER_##kind, PARAMETER_##kind}, .result = TYPE_BIGINT, \
    .run = (loop), .resolve = resolve_count
#define BOUNDARIES(kind)          \
    COUNTS(kind, run_boundaries), \
        .summary =                \
            "How many of the named unit begin between the two; for weeks, the days divided by 7."
#define WHOLE_PERIODS(kind) \
    COUNTS(kind, run_whole_periods), .summary = "How many whole units fit between the two."

static const Function rows[] = {
    {"date_trunc",
     "datetrunc",
     {PARAMETER_TEXT, PARAMETER_MOMENT},
     TYPE_TIMESTAMP,
     run_truncation,
     .resolve = resolve_truncation,
     .bound = bound_truncation,
     .summary = "The start of the named unit."},
    {"trunc", ORACLE_PERIOD(TRUNCATE),
     .summary = "The start of the day, or of the period of an Oracle format such as 'MM'."},
    {"round", ORACLE_PERIOD(ROUND),
     .summary = "The nearest start of a day, or of the period of an Oracle format."},
    {"time_bucket", .parameters = {PARAMETER_INTERVAL, PARAMETER_MOMENT, PARAMETER_INTERVAL},
     .resolve = resolve_shifted_bin,
     .summary = "The start of its bin, where bins are shifted by an offset."},
    {"time_bucket", BIN, .optional_count = 1, .variant = true,
     .summary =
         "The start of its bin of that positive width, counted from an origin or from 2000."},
    {"date_bin", BIN,
     .summary = "The start of its bin of that positive width, counted from an origin."},
    {"date_diff", "datediff", BOUNDARIES(TIMESTAMPTZ)},
    {"date_diff", "datediff", BOUNDARIES(TIMESTAMP)},
    {"date_diff", "datediff", BOUNDARIES(TIME)},
    {"date_sub", "datesub", WHOLE_PERIODS(TIMESTAMPTZ)},
    {"date_sub", "datesub", WHOLE_PERIODS(TIMESTAMP)},
    {"date_sub", "datesub", WHOLE_PERIODS(TIME)},
    {"months_between", .parameters = {PARAMETER_TIMESTAMP, PARAMETER_TIMESTAMP}, TYPE_DECIMAL,
     run_months_between, .resolve = resolve_months_between,
     .summary = "Months from the second to the first, with a fraction in 31sts."},
};

const FunctionFamily time_period_functions = {rows, COUNT_OF(rows)};
