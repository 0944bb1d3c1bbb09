/* Making dates and times from their fields, from other days, and from other zones. */
#include "common/clock.h"
#include "common/expressions/time/day_table.h"
#include "common/expressions/time/time_call.h"
#include "common/types/scanner.h"

#include <math.h>

static ALWAYS_INLINE bool date_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t year = in->integers[0][row];
    const int64_t month = in->integers[1][row];
    const int64_t day = in->integers[2][row];
    const CivilDate date = {(int32_t)year, (int32_t)month, (int32_t)day};
    if (date.year != year || date.month != month || date.day != day || !calendar_is_valid(date))
        return false;
    *out = calendar_days(date);
    return true;
}
TIME_LOOP(run_make_date, date_step, int64_t)

/* The variant is the position of the hour. */
static ALWAYS_INLINE bool time_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const int64_t hour = in->integers[in->variant][row];
    const int64_t minute = in->integers[in->variant + 1][row];
    const double second = in->reals[in->variant + 2][row];
    if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || !(second >= 0 && second <= 60))
        return false;
    *out = hour * MICROSECONDS_PER_HOUR + minute * MICROSECONDS_PER_MINUTE +
           (int64_t)rint(second * MICROSECONDS_PER_SECOND);
    return *out <= MICROSECONDS_PER_DAY;
}
TIME_LOOP(run_make_time, time_step, int64_t)

static ALWAYS_INLINE bool timestamp_step(const TimeArguments *in, size_t row, Int128 *out)
{
    Int128 day, time;
    if (!date_step(in, row, &day) || !time_step(in, row, &time))
        return false;
    *out = day * MICROSECONDS_PER_DAY + time;
    return true;
}
TIME_LOOP(run_make_timestamp, timestamp_step, int64_t)

static Status resolve_make_instant(Resolution *resolution, Error *err)
{
    const ExprList *arguments = &resolution->call->arguments;
    const ExprList fields = {arguments->items, arguments->count - 1, arguments->count - 1};
    const Expr *local;
    TRY(build_call(resolution->arena, "make_timestamp", &fields, resolution->position, &local,
                   err));
    return time_replace(resolution, "timezone", arguments->items[fields.count], local, err);
}

/* The variant is the digits that make a unit microseconds. */
static ALWAYS_INLINE bool count_step(const TimeArguments *in, size_t row, Int128 *out)
{
    *out = (Int128)in->integers[0][row] * (in->variant == 0 ? 1 : 1000);
    return true;
}
TIME_LOOP(run_from_count, count_step, int64_t)

static ALWAYS_INLINE bool seconds_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const double seconds = in->reals[0][row];
    if (!(fabs(seconds) <= (double)TIMESTAMP_MAX / MICROSECONDS_PER_SECOND + 1))
        return false;
    const int64_t whole = (int64_t)seconds;
    *out = whole * MICROSECONDS_PER_SECOND +
           llrint((seconds - (double)whole) * MICROSECONDS_PER_SECOND);
    return true;
}
TIME_LOOP(run_from_seconds, seconds_step, int64_t)

static ALWAYS_INLINE bool last_day_step(const TimeArguments *in, size_t row, Int128 *out)
{
    *out = calendar_end_of_month((int32_t)in->integers[0][row]);
    return true;
}
TIME_LOOP(run_each_last_day, last_day_step, int64_t)

static bool last_day_of(int64_t setting, int32_t day, int32_t *out)
{
    (void)setting;
    *out = calendar_end_of_month(day);
    return true;
}

static Status run_last_day(Call *call, Vector *out, Error *err)
{
    const int64_t *days = day_table_look_up(call, 0, last_day_of, 0);
    return days != NULL ? time_results(call, days, out, err) : run_each_last_day(call, out, err);
}

static Status resolve_last_day(Resolution *resolution, Error *err)
{
    (void)err;
    time_cast_argument(resolution, 0, TYPE_DATE);
    return STATUS_OK;
}

static ALWAYS_INLINE bool next_day_step(const TimeArguments *in, size_t row, Int128 *out)
{
    const bool is_date = in->variant == TYPE_DATE;
    const int64_t time = in->integers[0][row];
    const int32_t weekday = calendar_find_name(calendar_day_names, 7, scan_trim(in->texts[1][row]));
    const int32_t today = calendar_weekday(is_date ? (int32_t)time : calendar_day_of(time));
    *out = time + ((weekday + 6 - today) % 7 + 1) * (is_date ? 1 : MICROSECONDS_PER_DAY);
    return weekday >= 0;
}
TIME_LOOP(run_next_day, next_day_step, int64_t)

/* A zone is looked up only where it differs from that of the row before. */
static Status run_at_time_zone(Call *call, Vector *out, Error *err)
{
    const bool gives_instant = call->expr->type.id == TYPE_TIMESTAMPTZ;
    const Text *names = call_texts(call, 0);
    const int64_t *times = call_integers(call, 1);
    int64_t *results = ARENA_ZEROED(call->scratch, int64_t, call->count);
    Text name = {NULL, 0};
    ZoneId zone = ZONE_UTC;
    for (size_t row = 0; row < call->count; row++) {
        if (call_is_null(call, row))
            continue;
        if (names[row].bytes != name.bytes || names[row].length != name.length)
            TRY(time_zone_find(name = names[row], &zone, err));
        results[row] = gives_instant ? time_zone_to_instant(zone, times[row])
                                     : times[row] + time_zone_offset(zone, times[row]);
    }
    return time_results(call, results, out, err);
}

static Status resolve_at_time_zone(Resolution *resolution, Error *err)
{
    const Expr *name = expr_argument(resolution->call, 0);
    if (!expr_is_value(name) || time_zone_find(name->value.text, &(ZoneId){0}, err) == STATUS_OK)
        return STATUS_OK;
    err->position = resolution->position;
    return STATUS_FAILED;
}

static Status resolve_from_zone(Resolution *resolution, Error *err)
{
    const Expr *call = resolution->call;
    const Expr *zone = call->arguments.count > 1 ? expr_argument(call, 1)
                                                 : expr_text(resolution->arena, text_of("UTC"));
    return time_replace(resolution, "timezone", zone, expr_argument(call, 0), err);
}

static Status clock_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    (void)call, (void)arguments, (void)err;
    out->exact = clock_wall_us();
    return STATUS_OK;
}

#define DAY_FIELDS PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_INTEGER
#define CLOCK_FIELDS PARAMETER_INTEGER, PARAMETER_INTEGER, PARAMETER_DOUBLE
#define NEXT_DAY(kind)                                                                            \
    .parameters = {PARAMETER_##kind, PARAMETER_TEXT}, .result = TYPE_##kind, .run = run_next_day, \
    MAY_FAIL, .variant = TYPE_##kind, .summary = "The first later day of that English name."
#define AT_TIME_ZONE(from, to)                                             \
    .parameters = {PARAMETER_TEXT, PARAMETER_##from}, .result = TYPE_##to, \
    .run = run_at_time_zone, .resolve = resolve_at_time_zone, MAY_FAIL

static const Function rows[] = {
    {"make_date", .parameters = {DAY_FIELDS}, TYPE_DATE, run_make_date, MAY_FAIL,
     .summary = "The date of a year, month and day."},
    {"make_time", .parameters = {CLOCK_FIELDS}, TYPE_TIME, run_make_time, MAY_FAIL,
     .summary = "The time of an hour, minute and second."},
    {"make_timestamp", .parameters = {DAY_FIELDS, CLOCK_FIELDS}, TYPE_TIMESTAMP, run_make_timestamp,
     MAY_FAIL, .variant = 3, .summary = "Of a year, month, day, hour, minute and second."},
    {"make_timestamp", .parameters = {PARAMETER_INTEGER}, TYPE_TIMESTAMP, run_from_count, MAY_FAIL,
     .summary = "So many microseconds after 1970 began."},
    {"make_timestamptz", .parameters = {DAY_FIELDS, CLOCK_FIELDS, PARAMETER_TEXT}, TYPE_TIMESTAMPTZ,
     .resolve = resolve_make_instant,
     .summary = "As make_timestamp, in a zone, or without one in the session's."},
    {"epoch_ms",
     "make_timestamp_ms",
     {PARAMETER_INTEGER},
     TYPE_TIMESTAMP,
     run_from_count,
     MAY_FAIL,
     .variant = 3,
     .summary = "So many milliseconds after 1970 began."},
    {"to_timestamp", .parameters = {PARAMETER_DOUBLE}, TYPE_TIMESTAMPTZ, run_from_seconds, MAY_FAIL,
     .summary = "So many seconds after 1970 began in UTC."},
    {"last_day", .parameters = {PARAMETER_TIMESTAMP}, TYPE_DATE, run_last_day,
     .resolve = resolve_last_day, .summary = "The last day of its month."},
    {"next_day", NEXT_DAY(DATE)},
    {"next_day", NEXT_DAY(TIMESTAMP)},
    {"timezone", AT_TIME_ZONE(TIMESTAMPTZ, TIMESTAMP),
     .summary = "What that zone's clocks show at the instant: instant AT TIME ZONE zone."},
    {"timezone", AT_TIME_ZONE(TIMESTAMP, TIMESTAMPTZ),
     .summary = "The instant at which that zone's clocks show the time: time AT TIME ZONE zone."},
    {"from_tz", .parameters = {PARAMETER_TIMESTAMP, PARAMETER_TEXT}, TYPE_TIMESTAMPTZ,
     .resolve = resolve_from_zone,
     .summary = "The instant at which that zone's clocks show the time."},
    {"sys_extract_utc", .parameters = {PARAMETER_TIMESTAMPTZ}, TYPE_TIMESTAMP,
     .resolve = resolve_from_zone, .summary = "The instant in UTC."},
    {"clock_timestamp", .result = TYPE_TIMESTAMPTZ, .run_row = clock_row, .is_volatile = true,
     .summary = "The instant at which the row is computed."},
};

const FunctionFamily time_making_functions = {rows, COUNT_OF(rows)};
