#include "common/expressions/time/day_table.h"

#include "common/types/calendar.h"

enum {
    MOST_DAYS = 1 << 16,
    /* Making a table costs at most this fraction of what the rows before it have cost. */
    ROWS_PER_DAY = 2,
    LEAST_BATCH_ROWS = 16
};

typedef struct Days {
    int32_t first, last;
} Days;

typedef struct DayTable {
    DayFunction *function;
    int64_t setting;
    int32_t *results;
    size_t capacity;
    Days days;
    bool is_filled;
    size_t rows_missed; /* since it was last filled, or failed to be */
} DayTable;

static size_t day_count(Days days)
{
    return (size_t)(days.last - days.first) + 1;
}

static bool fill(const Call *call, Days days, DayTable *table)
{
    if (day_count(days) > table->capacity) {
        table->capacity = power_of_two_above(day_count(days));
        table->results = ARENA_ARRAY(call->arena, int32_t, table->capacity);
    }
    table->days = days;
    for (int32_t day = days.first; day <= days.last; day++)
        if (!table->function(table->setting, day, &table->results[day - days.first]))
            return false;
    return true;
}

static bool cover(const Call *call, Days wanted, DayTable *table)
{
    if (table->is_filled) {
        const Days both = {MIN(wanted.first, table->days.first),
                           MAX(wanted.last, table->days.last)};
        if (day_count(both) == day_count(table->days))
            return true;
        wanted = day_count(both) <= MOST_DAYS ? both : wanted;
    }
    table->rows_missed += call->count;
    if (day_count(wanted) > MOST_DAYS || table->rows_missed < ROWS_PER_DAY * day_count(wanted))
        return false;
    table->rows_missed = 0;
    table->is_filled = fill(call, wanted, table);
    return table->is_filled;
}

int64_t *day_table_look_up(Call *call, size_t argument, DayFunction *function, int64_t setting)
{
    const TypeId id = expr_argument(call->expr, argument)->type.id;
    if (call->count < LEAST_BATCH_ROWS || (id != TYPE_DATE && id != TYPE_TIMESTAMP))
        return NULL;
    const Vector *times = &call->arguments[argument];
    const int64_t unit = id == TYPE_DATE ? MICROSECONDS_PER_DAY : 1;
    if (!calendar_holds(times->min * unit) || !calendar_holds(times->max * unit))
        return NULL;
    if (call->state == NULL)
        call->state =
            arena_copy(call->arena, &(DayTable){function, .setting = setting}, sizeof(DayTable));
    DayTable *table = call->state;
    const Days wanted = {calendar_day_of((int64_t)times->min * unit),
                         calendar_day_of((int64_t)times->max * unit)};
    if (!cover(call, wanted, table))
        return NULL;
    const size_t count = call->count;
    const int32_t *results = table->results;
    const int32_t first = table->days.first;
    int64_t *values = ARENA_ARRAY(call->scratch, int64_t, count);
    vector_copy_integers(times, count, sizeof *values, values);
    for (size_t row = 0; row < count; row++)
        values[row] =
            results[(id == TYPE_DATE ? values[row] : calendar_day_of(values[row])) - first];
    return values;
}
