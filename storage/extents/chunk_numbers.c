/* chunk_numbers.c: builds chunks of exact values and of doubles. */
#include "common/hash.h"
#include "common/kernels/movement.h"
#include "storage/extents/chunk_builder.h"

/* Values this close together are first marked in a table, so that each is hashed once. */
enum { MARKED_SPAN = 1 << 14 };

static size_t held_width(const ChunkBuilder *builder)
{
    return builder->is_wide ? sizeof(Int128) : sizeof(int64_t);
}

static void widen_values(ChunkBuilder *builder)
{
    Buffer wide = {0};
    Int128 *values = buffer_extend(&wide, builder->row_count * sizeof(Int128));
    for (size_t row = 0; row < builder->row_count; row++)
        values[row] = load_int(builder->values.bytes, row, sizeof(int64_t));
    buffer_destroy(&builder->values);
    builder->values = wide;
    builder->is_wide = true;
}

void exact_chunk_append(ChunkBuilder *builder, const Vector *vector, size_t count)
{
    if (!builder->is_wide && !vector_fits_int64(vector))
        widen_values(builder);
    const size_t width = held_width(builder);
    vector_copy_integers(vector, count, (uint8_t)width,
                         buffer_extend(&builder->values, count * width));
}

/* Gives each NULL the first value that is not one, so that it changes no statistic. */
static void fill_nulls(ChunkBuilder *builder, const ColumnFacts *facts)
{
    if (facts->null_count == 0)
        return;
    const size_t width = held_width(builder);
    const char *nulls = builder->nulls.bytes;
    char *values = builder->values.bytes;
    const char *first_value = memchr(nulls, 0, builder->row_count);
    const Int128 filler =
        first_value == NULL ? 0 : load_wide(values, (size_t)(first_value - nulls), width);
    for (size_t row = 0; row < builder->row_count; row++)
        store_wide(values, row, width, nulls[row] != 0 ? filler : load_wide(values, row, width));
}

static void find_bounds(const ChunkBuilder *builder, ColumnFacts *facts)
{
    if (!builder->is_wide) {
        int64_t min;
        int64_t max;
        movement_kernels()->find_range[width_index(sizeof(int64_t))](
            builder->values.bytes, builder->row_count, &min, &max);
        facts->min.exact = min;
        facts->max.exact = max;
        return;
    }
    const Int128 *values = (const Int128 *)builder->values.bytes;
    facts->min.exact = facts->max.exact = values[0];
    for (size_t row = 1; row < builder->row_count; row++) {
        facts->min.exact = MIN(facts->min.exact, values[row]);
        facts->max.exact = MAX(facts->max.exact, values[row]);
    }
}

static ALWAYS_INLINE ValueOrder find_order(const void *values, size_t count, size_t width)
{
    bool has_ties = false;
    for (size_t row = 1; row < count; row++) {
        const Int128 before = load_wide(values, row - 1, width);
        const Int128 value = load_wide(values, row, width);
        if (value < before)
            return ORDER_NONE;
        has_ties |= value == before;
    }
    return has_ties ? ORDER_NEVER_FALLS : ORDER_RISES;
}

/* Multiplying by the inverse of 5^shift modulo 2^128 maps the multiples of 5^shift, and nothing
 * else, onto their quotients. That tests and divides at a fraction of a division's cost. */
typedef struct TenPower {
    unsigned shift;
    UInt128 inverse, largest_quotient;
} TenPower;

static TenPower ten_power(unsigned shift)
{
    const UInt128 odd_part = (UInt128)power_of_ten(shift) >> shift;
    UInt128 inverse = odd_part;
    while (inverse * odd_part != 1) /* Newton's step doubles the number of right bits */
        inverse *= 2 - inverse * odd_part;
    return (TenPower){shift, inverse, ~(UInt128)0 / odd_part};
}

static inline bool is_multiple(Int128 value, const TenPower *power)
{
    const UInt128 magnitude = value < 0 ? -(UInt128)value : (UInt128)value;
    return ((uint64_t)magnitude & ((UINT64_C(1) << power->shift) - 1)) == 0 &&
           magnitude * power->inverse <= power->largest_quotient;
}

static inline Int128 divide_exactly(Int128 multiple, const TenPower *power)
{
    return (Int128)((UInt128)(multiple >> power->shift) * power->inverse);
}

/* The same for values of 64 bits, in arithmetic of that width. Returns how many of the first values
 * are multiples. */
static size_t count_narrow_multiples(const int64_t *values, size_t count, const TenPower *power)
{
    const uint64_t low_bits = (UINT64_C(1) << power->shift) - 1;
    const uint64_t inverse = (uint64_t)power->inverse;
    const uint64_t largest_quotient = (uint64_t)(power->largest_quotient >> 64);
    for (size_t row = 0; row < count; row++) {
        const uint64_t magnitude = values[row] < 0 ? -(uint64_t)values[row] : (uint64_t)values[row];
        if ((magnitude & low_bits) != 0 || magnitude * inverse > largest_quotient)
            return row;
    }
    return count;
}

/* The largest power of ten, within the type's scale, that divides every value. */
static TenPower find_common_power(const ChunkBuilder *builder)
{
    const size_t width = held_width(builder);
    TenPower power = ten_power(builder->type.scale);
    const size_t count = builder->row_count;
    for (size_t row = 0; row < count && power.shift > 0; row++) {
        if (!builder->is_wide)
            row += count_narrow_multiples((const int64_t *)builder->values.bytes + row,
                                          count - row - 1, &power);
        while (!is_multiple(load_wide(builder->values.bytes, row, width), &power))
            power = ten_power(power.shift - 1);
    }
    return power;
}

/* Leaves the quotients in place, as int64_t unless they stay wide. */
static void divide_values(ChunkBuilder *builder, TenPower power, bool stays_wide)
{
    const size_t count = builder->row_count;
    const size_t width = held_width(builder);
    char *values = builder->values.bytes;
    if (!builder->is_wide) {
        int64_t *narrow = (int64_t *)values;
        for (size_t row = 0; row < count; row++)
            narrow[row] =
                (int64_t)((uint64_t)(narrow[row] >> power.shift) * (uint64_t)power.inverse);
        return;
    }
    for (size_t row = 0; row < count; row++) {
        const Int128 quotient = divide_exactly(load_wide(values, row, width), &power);
        const int64_t narrow = (int64_t)quotient;
        if (stays_wide)
            memcpy(values + row * sizeof quotient, &quotient, sizeof quotient);
        else
            memcpy(values + row * sizeof narrow, &narrow, sizeof narrow);
    }
    builder->is_wide = stays_wide;
}

/* Stands for a value in the sketch, whatever its chunk's form. Any odd offset keeps 0, which hashes
 * to 0, from looking like one value in 2^50. */
static inline uint64_t hash_value(Int128 value)
{
    const uint64_t offset = 0x2545f4914f6cdd1dU;
    const int64_t low = (int64_t)value;
    const uint64_t excess = (uint64_t)(((UInt128)value - (UInt128)(Int128)low) >> 64);
    return hash_integer((uint64_t)low + offset * (excess + 1));
}

static void sketch_marked(const int64_t *values, size_t count, int64_t min, size_t span,
                          Int128 factor, Sketch *sketch)
{
    uint8_t is_present[MARKED_SPAN];
    memset(is_present, 0, span + 1);
    for (size_t row = 0; row < count; row++)
        is_present[values[row] - min] = 1;
    for (size_t step = 0; step <= span; step++)
        if (is_present[step] != 0)
            sketch_add(sketch, hash_value((min + (int64_t)step) * factor));
}

/* The builder holds quotients, from min to max. */
static void sketch_values(const ChunkBuilder *builder, Int128 min, Int128 max, unsigned shift,
                          Sketch *sketch)
{
    const size_t count = builder->row_count;
    const Int128 factor = power_of_ten(shift);
    const int64_t *narrow = (const int64_t *)builder->values.bytes;
    if (!builder->is_wide && max - min < MIN(count, (size_t)MARKED_SPAN)) {
        sketch_marked(narrow, count, (int64_t)min, (size_t)(max - min), factor, sketch);
    } else if (!builder->is_wide && shift == 0) {
        for (size_t row = 0; row < count; row++)
            sketch_add(sketch, hash_value(narrow[row]));
    } else {
        const size_t width = held_width(builder);
        for (size_t row = 0; row < count; row++)
            sketch_add(sketch, hash_value(load_wide(builder->values.bytes, row, width) * factor));
    }
}

void exact_chunk_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info)
{
    const size_t count = builder->row_count;
    const char *values = builder->values.bytes;
    fill_nulls(builder, &info->facts);
    find_bounds(builder, &info->facts);
    if (info->facts.null_count == 0)
        info->facts.order = builder->is_wide ? find_order(values, count, sizeof(Int128))
                                             : find_order(values, count, sizeof(int64_t));

    const bool is_all_zero = info->facts.min.exact == 0 && info->facts.max.exact == 0;
    const TenPower power = is_all_zero ? ten_power(0) : find_common_power(builder);
    const Int128 min = divide_exactly(info->facts.min.exact, &power);
    const Int128 max = divide_exactly(info->facts.max.exact, &power);
    info->form = FORM_EXACT;
    info->shift = (uint8_t)power.shift;
    chunk_choose_width(info, min, max);
    if (power.shift > 0 || builder->is_wide)
        divide_values(builder, power, info->width == sizeof(Int128));
    if (info->facts.value_count > 0)
        sketch_values(builder, min, max, power.shift, sketch);

    chunk_builder_lay_out(builder, info);
    if (builder->is_wide)
        memcpy(builder->block.bytes, values, count * sizeof(Int128));
    else
        movement_kernels()->convert[width_index(sizeof(int64_t))][width_index(info->width)](
            values, NULL, count, (int64_t)(0 - (uint64_t)info->base), 1, builder->block.bytes);
}

void real_chunk_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info)
{
    fill_nulls(builder, &info->facts);
    info->form = FORM_REAL;
    info->width = sizeof(double);
    chunk_builder_lay_out(builder, info);
    memcpy(builder->block.bytes, builder->values.bytes, builder->values.length);
    if (info->facts.value_count == 0)
        return;

    const double *reals = (const double *)builder->block.bytes;
    int64_t *ordered = (int64_t *)builder->values.bytes;
    for (size_t row = 0; row < builder->row_count; row++)
        ordered[row] = real_to_ordered(reals[row]);
    find_bounds(builder, &info->facts);
    sketch_values(builder, info->facts.min.exact, info->facts.max.exact, 0, sketch);
}
