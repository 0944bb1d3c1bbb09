#include "storage/parquet/widening.h"

#include "common/types/calendar.h"
#include "common/types/cast.h"
#include "common/types/decimal.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"
#include "storage/parquet/conversion.h"

bool widen_types(Type left, Type right, Type *out)
{
    /* A time without a zone would need one to become an instant. */
    const bool has_instant = left.id == TYPE_TIMESTAMPTZ || right.id == TYPE_TIMESTAMPTZ;
    if ((has_instant && left.id != right.id && left.id != TYPE_NULL && right.id != TYPE_NULL) ||
        !type_common(left, right, out))
        return false;
    if (out->id == TYPE_REAL && (type_is_exact_number(left) || type_is_exact_number(right)))
        *out = type_of(TYPE_DOUBLE);
    return true;
}

bool can_widen(Type from, Type to)
{
    Type common;
    return (from.id == TYPE_BINARY && to.id == TYPE_TEXT) ||
           (widen_types(from, to, &common) && common.id == to.id && common.scale == to.scale);
}

static bool is_valid_text(const Vector *vector, size_t count)
{
    if (vector->form == FORM_PACKED)
        return packed_texts_are_valid(vector, count);
    for (size_t code = 0; code < vector->dictionary->count; code++)
        if (!utf8_is_valid(vector->dictionary->entries[code]))
            return false;
    return true;
}

static Vector exact_to_reals(Arena *arena, const Vector *vector, unsigned scale, size_t count)
{
    const Int128 *values = vector_integers(arena, vector, count, sizeof *values);
    double *reals = ARENA_ARRAY(arena, double, count);
    for (size_t row = 0; row < count; row++)
        reals[row] = decimal_to_real(values[row], scale);
    return vector_of_reals(reals);
}

static Vector dates_to_timestamps(Arena *arena, const Vector *vector, size_t count)
{
    int64_t *times = ARENA_ARRAY(arena, int64_t, count);
    vector_copy_integers(vector, count, sizeof *times, times);
    for (size_t row = 0; row < count; row++)
        times[row] *= MICROSECONDS_PER_DAY;
    return vector_of_exact(times, sizeof *times, vector->min * MICROSECONDS_PER_DAY,
                           vector->max * MICROSECONDS_PER_DAY);
}

bool widen_vector(Arena *arena, Type from, Type to, size_t count, Vector *vector)
{
    const uint8_t *nulls = vector->nulls;
    if (from.id == TYPE_BINARY && to.id == TYPE_TEXT)
        return is_valid_text(vector, count);
    if (vector->form != FORM_EXACT || (from.id == to.id && from.scale == to.scale))
        return true;
    if (type_is_exact_number(to)) {
        const int zeros = to.scale - from.scale;
        vector->shift = (uint8_t)(vector->shift + zeros);
        return decimal_shift(vector->min, zeros, &vector->min) &&
               decimal_shift(vector->max, zeros, &vector->max);
    }
    *vector = from.id == TYPE_DATE ? dates_to_timestamps(arena, vector, count)
                                   : exact_to_reals(arena, vector, from.scale, count);
    vector->nulls = nulls;
    return true;
}

static Value widen_bound(Type from, Type to, Value bound)
{
    Value wider;
    Error ignored;
    if (bound.is_null || !can_widen(from, to))
        return (Value){.is_null = true};
    if (type_class(from) != CLASS_EXACT)
        return bound;
    return cast_value(NULL, from, to, false, bound, &wider, &ignored) == STATUS_OK
               ? wider
               : (Value){.is_null = true};
}

ValueBounds widen_bounds(Type from, Type to, ValueBounds bounds)
{
    if (from.id != to.id || from.scale != to.scale) {
        bounds.min = widen_bound(from, to, bounds.min);
        bounds.max = widen_bound(from, to, bounds.max);
    }
    return bounds;
}
