#include "storage/parquet/conversion.h"

#include "common/kernels/movement.h"
#include "common/kernels/unpacking.h"
#include "common/types/calendar.h"
#include "common/types/decimal.h"
#include "common/types/duration.h"
#include "common/types/type_rules.h"
#include "common/types/utf8.h"

enum { UUID_TEXT_BYTES = 36, PER_UNIT = 1000 };

/* Of integers of up to 8 bytes. A base is used only where it saves width. */
static Vector narrow_integers(Arena *arena, const void *values, uint8_t width, size_t count)
{
    int64_t min;
    int64_t max;
    movement_kernels()->find_range[width_index(width)](values, count, &min, &max);
    const int64_t middle = (int64_t)(min + ((Int128)max - min + 1) / 2);
    Vector vector = vector_of_exact(
        values, width_for_range((Int128)min - middle, (Int128)max - middle), min, max);
    vector.base = vector.width < width_for_range(min, max) ? middle : 0;
    if (vector.width < width) {
        void *narrow = arena_allocate(arena, count * vector.width);
        movement_kernels()->convert[width_index(width)][width_index(vector.width)](
            values, NULL, count, (int64_t)(-(uint64_t)vector.base), 1, narrow);
        vector.values = narrow;
    }
    return vector;
}

static Vector narrow_wide_integers(Arena *arena, const Int128 *values, size_t count)
{
    Vector wide = vector_of_exact(values, sizeof *values, values[0], values[0]);
    for (size_t index = 1; index < count; index++) {
        wide.min = MIN(wide.min, values[index]);
        wide.max = MAX(wide.max, values[index]);
    }
    if (!vector_fits_int64(&wide))
        return wide;
    return narrow_integers(arena, vector_integers(arena, &wide, count, sizeof(int64_t)),
                           sizeof(int64_t), count);
}

static int64_t nanoseconds_to_microseconds(int64_t nanoseconds)
{
    return nanoseconds / PER_UNIT - (nanoseconds % PER_UNIT < 0);
}

static Vector from_milliseconds(Vector times)
{
    times.shift = 3;
    times.min *= PER_UNIT;
    times.max *= PER_UNIT;
    return times;
}

static Vector convert_signed(Arena *arena, const ParquetColumn *column, const PlainValues *values)
{
    const void *stored = values->bytes.bytes;
    if (column->unit == PARQUET_MILLIS)
        return from_milliseconds(
            narrow_integers(arena, stored, (uint8_t)values->width, values->count));
    if (column->unit != PARQUET_NANOS)
        return narrow_integers(arena, stored, (uint8_t)values->width, values->count);
    int64_t *microseconds = ARENA_ARRAY(arena, int64_t, values->count);
    for (size_t index = 0, count = values->count; index < count; index++)
        microseconds[index] = nanoseconds_to_microseconds(((const int64_t *)stored)[index]);
    return narrow_integers(arena, microseconds, sizeof(int64_t), values->count);
}

static Vector convert_unsigned(Arena *arena, const PlainValues *values)
{
    const void *stored = values->bytes.bytes;
    const Vector as_signed = narrow_integers(arena, stored, (uint8_t)values->width, values->count);
    if (as_signed.min >= 0)
        return as_signed;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * values->width);
    Int128 *wide = ARENA_ARRAY(arena, Int128, values->count);
    for (size_t index = 0; index < values->count; index++)
        wide[index] = (uint64_t)load_int(stored, index, values->width) & mask;
    return narrow_wide_integers(arena, wide, values->count);
}

/* One that 128 bits cannot hold becomes a number that no DECIMAL can. */
static Int128 big_endian_value(Text bytes)
{
    if (bytes.length == sizeof(Int128)) {
        uint64_t halves[2];
        memcpy(halves, bytes.bytes, sizeof halves);
        return (Int128)((UInt128)__builtin_bswap64(halves[0]) << 64 | __builtin_bswap64(halves[1]));
    }
    Int128 value = bytes.length > 0 && (int8_t)bytes.bytes[0] < 0 ? -1 : 0;
    for (size_t index = 0; index < bytes.length; index++) {
        if (value >> 119 != value >> 127)
            return DECIMAL_MAX + 1;
        value = value * 256 + (uint8_t)bytes.bytes[index];
    }
    return value;
}

/* Months, days and milliseconds. */
static Int128 interval_value(Text bytes)
{
    int32_t parts[2];
    uint32_t milliseconds;
    memcpy(parts, bytes.bytes, sizeof parts);
    memcpy(&milliseconds, bytes.bytes + sizeof parts, sizeof milliseconds);
    Int128 value = DURATION_LIMIT + 1;
    duration_make(parts[0], parts[1], (Int128)milliseconds * PER_UNIT, &value);
    return value;
}

static Vector convert_each(Arena *arena, const PlainValues *values, Int128 (*value_of)(Text))
{
    Int128 *wide = ARENA_ARRAY(arena, Int128, values->count);
    for (size_t index = 0; index < values->count; index++)
        wide[index] = value_of(plain_value(values, index));
    return narrow_wide_integers(arena, wide, values->count);
}

static Vector convert_big_endian(Arena *arena, const PlainValues *values)
{
    if (values->width == 0 || values->width > sizeof(int64_t))
        return convert_each(arena, values, big_endian_value);
    int64_t *swapped = ARENA_ARRAY(arena, int64_t, values->count);
    unpacking_kernels()->swap_bytes(values->bytes.bytes, values->width, values->count, swapped);
    return narrow_integers(arena, swapped, sizeof *swapped, values->count);
}

/* Nanoseconds and a Julian day. Spark's arithmetic wraps in making them, and this undoes it. */
static Vector convert_int96(Arena *arena, const PlainValues *values)
{
    int64_t *times = ARENA_ARRAY(arena, int64_t, values->count);
    for (size_t index = 0; index < values->count; index++) {
        int64_t nanoseconds;
        int32_t day;
        const char *stored = plain_value(values, index).bytes;
        memcpy(&nanoseconds, stored, sizeof nanoseconds);
        memcpy(&day, stored + sizeof nanoseconds, sizeof day);
        times[index] = (int64_t)(((uint64_t)day - JULIAN_DAY_OF_1970) * MICROSECONDS_PER_DAY +
                                 (uint64_t)nanoseconds_to_microseconds(nanoseconds));
    }
    return narrow_integers(arena, times, sizeof *times, values->count);
}

static double float16_value(uint16_t bits)
{
    enum { FRACTION_BITS = 10, TOP_EXPONENT = 31, LEAST_POWER = -24 };
    const int exponent = bits >> FRACTION_BITS & TOP_EXPONENT;
    const int fraction = bits & ((1 << FRACTION_BITS) - 1);
    double size = fraction == 0 ? (double)INFINITY : (double)NAN;
    if (exponent < TOP_EXPONENT)
        size =
            ldexp(fraction + ((exponent > 0) << FRACTION_BITS), MAX(exponent - 1, 0) + LEAST_POWER);
    return bits >> 15 != 0 ? -size : size;
}

static Vector convert_floats(Arena *arena, const PlainValues *values)
{
    const void *stored = values->bytes.bytes;
    if (values->width == sizeof(double))
        return vector_of_reals(stored);
    double *reals = ARENA_ARRAY(arena, double, values->count);
    if (values->width == sizeof(float))
        for (size_t index = 0; index < values->count; index++)
            reals[index] = ((const float *)stored)[index];
    else
        for (size_t index = 0; index < values->count; index++)
            reals[index] = float16_value(((const uint16_t *)stored)[index]);
    return vector_of_reals(reals);
}

static Vector convert_wide_decimals(Arena *arena, const PlainValues *values, int32_t scale)
{
    const long double divisor = powl(10, scale);
    double *reals = ARENA_ARRAY(arena, double, values->count);
    for (size_t index = 0; index < values->count; index++) {
        const Text bytes = plain_value(values, index);
        long double value = bytes.length > 0 ? (int8_t)bytes.bytes[0] : 0;
        for (size_t place = 1; place < bytes.length; place++)
            value = value * 256 + (uint8_t)bytes.bytes[place];
        reals[index] = (double)(value / divisor);
    }
    return vector_of_reals(reals);
}

static Vector packed_of(const char *heap, const void *offsets)
{
    return (Vector){
        .form = FORM_PACKED, .values = offsets, .heap = heap, .width = sizeof(uint32_t)};
}

static Vector packed_of_width(Arena *arena, const char *heap, size_t width, size_t count)
{
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, count + 1);
    for (size_t index = 0; index <= count; index++)
        offsets[index] = (uint32_t)(index * width);
    return packed_of(heap, offsets);
}

static Vector convert_uuids(Arena *arena, const PlainValues *values)
{
    char *heap = arena_allocate(arena, values->count * UUID_TEXT_BYTES);
    char *next = heap;
    for (size_t index = 0; index < values->bytes.length; index++) {
        const size_t place = index % sizeof(UInt128);
        if (place >= 4 && place <= 10 && place % 2 == 0)
            *next++ = '-';
        *next++ = "0123456789abcdef"[(uint8_t)values->bytes.bytes[index] >> 4];
        *next++ = "0123456789abcdef"[values->bytes.bytes[index] & 15];
    }
    return packed_of_width(arena, heap, UUID_TEXT_BYTES, values->count);
}

static Vector convert(Arena *arena, const ParquetColumn *column, const PlainValues *values)
{
    switch (column->form) {
    case STORED_SIGNED:
        return convert_signed(arena, column, values);
    case STORED_UNSIGNED:
        return convert_unsigned(arena, values);
    case STORED_BIG_ENDIAN:
        return convert_big_endian(arena, values);
    case STORED_WIDE_DECIMAL:
        return convert_wide_decimals(arena, values, column->scale);
    case STORED_INT96:
        return convert_int96(arena, values);
    case STORED_INTERVAL:
        return convert_each(arena, values, interval_value);
    case STORED_FLOAT:
        return convert_floats(arena, values);
    case STORED_UUID:
        return convert_uuids(arena, values);
    default:
        return values->width == 0
                   ? packed_of(values->bytes.bytes, values->offsets.bytes)
                   : packed_of_width(arena, values->bytes.bytes, values->width, values->count);
    }
}

bool packed_texts_are_valid(const Vector *packed, size_t count)
{
    const uint32_t *offsets = packed->values;
    const Text all = {packed->heap + offsets[0], offsets[count] - offsets[0]};
    if (utf8_is_ascii(all))
        return true;
    for (size_t index = 0; index < count; index++)
        if (offsets[index] < offsets[count] && utf8_is_continuation(packed->heap[offsets[index]]))
            return false;
    return utf8_is_valid(all);
}

bool parquet_convert(Arena *arena, const ParquetColumn *column, const PlainValues *values,
                     Vector *out)
{
    *out = convert(arena, column, values);
    if (column->form == STORED_INT96) /* see far_times.h */
        return out->min >= TIMESTAMP_MIN && out->max <= INT64_MAX + TIMESTAMP_MIN;
    if (out->form == FORM_EXACT)
        return type_holds(column->type, out->min, out->max);
    return column->type.id != TYPE_TEXT || packed_texts_are_valid(out, values->count);
}

Vector parquet_drop_zeros(Arena *arena, const Vector *vector, size_t count, unsigned scale)
{
    enum { MOST_INT64_ZEROS = 18 };
    if (scale == 0 || !vector_fits_int64(vector))
        return *vector;
    int64_t *values = ARENA_ARRAY(arena, int64_t, count);
    vector_copy_integers(vector, count, sizeof *values, values);
    unsigned shift = MIN(scale, (unsigned)MOST_INT64_ZEROS);
    int64_t divisor = (int64_t)power_of_ten(shift);
    for (size_t index = 0; index < count && shift > 0; index++)
        for (; values[index] % divisor != 0; shift--)
            divisor /= 10;
    if (shift == 0)
        return *vector;
    for (size_t index = 0; index < count; index++)
        values[index] /= divisor;
    Vector shifted = narrow_integers(arena, values, sizeof *values, count);
    shifted.shift = (uint8_t)shift;
    shifted.min = vector->min;
    shifted.max = vector->max;
    return shifted;
}

/* A text's bounds may be cut short, even within a character, and are bounds all the same. */
static bool convert_bounds(Arena *arena, const ParquetColumn *column, const ParquetChunk *chunk,
                           Value *min, Value *max)
{
    if (column->form == STORED_BYTES) {
        *min = (Value){.text = chunk->min};
        *max = (Value){.text = chunk->max};
        return true;
    }
    uint32_t offsets[] = {0, (uint32_t)chunk->min.length,
                          (uint32_t)(chunk->min.length + chunk->max.length)};
    char *bytes = arena_allocate(arena, offsets[2]);
    memcpy(mempcpy(bytes, chunk->min.bytes, chunk->min.length), chunk->max.bytes,
           chunk->max.length);
    const PlainValues both = {
        column->width, 2, {.bytes = bytes, .length = offsets[2]}, {.bytes = (char *)offsets}};
    Vector vector;
    if (!parquet_convert(arena, column, &both, &vector))
        return false;
    *min = vector_value(&vector, 0);
    *max = vector_value(&vector, 1);
    return vector.form != FORM_REAL || (!isnan(min->real) && !isnan(max->real));
}

/* Writers leave NaN out of the bounds, while in SQL it is the greatest number. */
ValueBounds parquet_chunk_bounds(Arena *arena, const ParquetColumn *column,
                                 const ParquetChunk *chunk, uint64_t row_count)
{
    const bool is_all_null = chunk->null_count == (int64_t)row_count;
    ValueBounds bounds = {.min.is_null = true,
                          .max.is_null = true,
                          .has_nulls = is_all_null || chunk->null_count != 0,
                          .has_values = !is_all_null};
    Value min;
    Value max;
    if (is_all_null || !chunk->has_bounds || !convert_bounds(arena, column, chunk, &min, &max) ||
        value_compare(type_class(column->type), min, max) > 0)
        return bounds;
    bounds.min = min;
    if (column->form != STORED_FLOAT || !chunk->may_have_nan)
        bounds.max = max;
    return bounds;
}
