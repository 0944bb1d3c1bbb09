/* time_call.h: what the functions of dates, times and intervals share. Most are one inlined step
 * that TIME_LOOP turns into a loop over a batch. */
#pragma once
#include "common/expressions/call.h"
#include "common/expressions/exact.h"
#include "common/types/duration.h"

/* A call's arguments as plain arrays, each by its position. */
typedef struct TimeArguments {
    const int64_t *integers[FUNCTION_MAX_PARAMETERS]; /* of exact types but INTERVAL */
    const Int128 *intervals[FUNCTION_MAX_PARAMETERS];
    const double *reals[FUNCTION_MAX_PARAMETERS];
    const Text *texts[FUNCTION_MAX_PARAMETERS];
    TimeField field; /* that a constant first argument names */
    ZoneId zone;     /* of the first argument that has one */
    unsigned variant;
} TimeArguments;

/* False if the row has no result. One outside the result's type is caught afterwards. */
typedef bool TimeStep(const TimeArguments *in, size_t row, Int128 *out);

TimeArguments time_arguments(const Call *call);
/* The same, but fails unless the call's type holds them. */
MUST_CHECK Status time_results(const Call *call, const int64_t *results, Vector *out, Error *err);
/* Fills in the error for a row that has no result. */
MUST_CHECK Status time_refuse_row(const Call *call, size_t row, Error *err);

static ALWAYS_INLINE Status time_loop(Call *call, TimeStep *step, size_t width, Vector *out,
                                      Error *err)
{
    const TimeArguments in = time_arguments(call);
    const uint8_t *nulls = call->nulls;
    const size_t count = call->count;
    void *results = arena_allocate(call->scratch, count * width);
    for (size_t row = 0; row < count; row++) {
        Int128 result = 0;
        if ((nulls == NULL || nulls[row] == 0) &&
            UNLIKELY(!step(&in, row, &result) ||
                     (width == sizeof(int64_t) && result != (int64_t)result)))
            return time_refuse_row(call, row, err);
        if (width == sizeof(int64_t))
            ((int64_t *)results)[row] = (int64_t)result;
        else
            ((Int128 *)results)[row] = result;
    }
    if (width == sizeof(int64_t))
        return time_results(call, results, out, err);
    /* Bounds would not make an interval any narrower. */
    *out = call->expr->type.id == TYPE_INTERVAL
               ? vector_of_exact(results, sizeof(Int128), -DURATION_LIMIT, DURATION_LIMIT)
               : exact_from_wide(call->scratch, results, count);
    return STATUS_OK;
}

/* `held` is int64_t, or Int128 for intervals and quotients. */
#define TIME_LOOP(name, step, held)                           \
    static Status name(Call *call, Vector *out, Error *err)   \
    {                                                         \
        return time_loop(call, step, sizeof(held), out, err); \
    }

#define MAY_FAIL .can_fail = call_always_can_fail

/* For `resolve`. */

static inline TypeId time_argument_id(const Resolution *resolution, size_t index)
{
    return expr_argument(resolution->call, index)->type.id;
}

/* Casts an argument in place. An instant becomes what its zone's clocks show. */
void time_cast_argument(Resolution *resolution, size_t index, TypeId id);
/* Lets a call of another function, on up to two arguments, stand for this one. */
MUST_CHECK Status time_replace(Resolution *resolution, const char *name, const Expr *first,
                               const Expr *second, Error *err);
/* Fills in the error for an argument of a type that the function has no meaning for. */
MUST_CHECK Status time_refuse_type(const Resolution *resolution, size_t index, Error *err);
/* For a call that ends in an instant's local time: makes that an instant in the same zone. */
void time_restore_zone(Resolution *resolution, Type original);

/* The field that a constant names, or FIELD_NONE. */
TimeField time_named_field(const Expr *name);
/* Fails unless the argument is NULL or a constant that names a unit. */
MUST_CHECK Status time_check_unit(const Resolution *resolution, size_t index, Error *err);

/* An INTERVAL of that many units. */
RETURNS_NONNULL const Expr *time_units(Arena *arena, const Expr *amount, TimeField unit);

/* Months and days go by the zone's clocks, and the rest by elapsed time. False if the first two
 * leave the calendar. */
bool time_add(int64_t time, Duration duration, ZoneId zone, Int128 *out);
