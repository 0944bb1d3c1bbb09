/* Whole vectors must print as their values do one by one, which types_test.c checks. */
#include "common/hash.h"
#include "common/kernels/level.h"
#include "common/types/calendar.h"
#include "common/types/format.h"
#include "common/types/type_rules.h"
#include "common/vectors/vector_format.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { COUNT = 300, NULL_SPACING = 7 };

static unsigned count_misprints_at_level(Arena *arena, Type type, const Vector *vector)
{
    Text texts[COUNT];
    vector_format(arena, type, vector, COUNT, texts);
    const Vector list = vector_format_list(arena, type, vector, COUNT);
    unsigned wrong = 0;
    for (size_t row = 0; row < COUNT; row++) {
        char space[FORMAT_MAX_BYTES];
        const Value value = vector_value(vector, row);
        const Text expected = value.is_null ? text_of("NULL") : format_value(type, value, space);
        const Text item = vector_packed_text(&list, row);
        wrong += item.bytes[0] != ',' || !text_equal(text_after(item, 1), expected) ||
                 (!value.is_null && !text_equal(texts[row], expected));
    }
    return wrong;
}

static unsigned count_misprints(Type type, Value *values)
{
    Arena arena = {0};
    const CpuLevel best = kernel_level;
    for (size_t row = 3; row < COUNT; row += NULL_SPACING)
        values[row].is_null = true;
    const Vector vector = vector_from_values(&arena, type_class(type), values, COUNT);
    unsigned wrong = 0;
    for (CpuLevel level = CPU_V1; level <= best; level++) {
        kernel_level = level;
        wrong += count_misprints_at_level(&arena, type, &vector);
    }
    arena_destroy(&arena);
    return wrong;
}

/* Of every length up to `bits`, and with zeros at the end as often as not. */
static int64_t draw_integer(uint64_t seed, unsigned bits)
{
    const int64_t drawn = (int64_t)hash_integer(seed) >> (63 - hash_integer(~seed) % bits);
    return drawn - drawn % (int64_t)power_of_ten(seed % 2 == 0 ? 0 : (unsigned)(seed % 19));
}

UNIT_TEST(vector_format, decimals_of_every_length_and_scale)
{
    unsigned wrong = 0;
    for (unsigned bits = 1; bits <= 64; bits++) {
        for (uint8_t scale = 0; scale <= 26; scale++) {
            Value values[COUNT];
            for (size_t row = 0; row < COUNT; row++)
                values[row] = (Value){.exact = draw_integer(row + (size_t)COUNT * scale, bits)};
            values[0].exact = bits == 64 ? INT64_MIN : power_of_ten(bits * 3 / 10);
            values[COUNT - 1].exact = power_of_ten(bits * 3 / 10) - 1;
            Type type = type_decimal(DECIMAL_MAX_DIGITS, scale);
            wrong += count_misprints(type, values);
            type.trims_zeros = true;
            wrong += count_misprints(type, values);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

UNIT_TEST(vector_format, doubles_with_and_without_exponents)
{
    const double edges[] = {
        0,      -0.0,    1e-4,  nextafter(1e-4, 0), 1e15, nextafter(1e15, 0), 1e14, NAN, -INFINITY,
        5e-324, 0x1p-13, 0x1p49};
    unsigned wrong = 0;
    for (unsigned trial = 0; trial < 400; trial++) {
        Value values[COUNT];
        for (size_t row = 0; row < COUNT; row++) {
            const double whole = (double)draw_integer(row + (size_t)COUNT * trial, 1 + trial % 64);
            values[row] = (Value){.real = whole / (double)power_of_ten(trial % 23)};
        }
        values[trial % COUNT].real = edges[trial % COUNT_OF(edges)];
        wrong += count_misprints(type_of(TYPE_DOUBLE), values);
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

UNIT_TEST(vector_format, dates_and_timestamps_across_the_calendar)
{
    unsigned wrong = 0;
    for (unsigned trial = 0; trial < 200; trial++) {
        Value days[COUNT], moments[COUNT];
        for (size_t row = 0; row < COUNT; row++) {
            const uint64_t drawn = hash_integer(row + (size_t)COUNT * trial);
            const int64_t time = (int64_t)(drawn % MICROSECONDS_PER_DAY);
            days[row] = (Value){.exact = DATE_MIN + (int64_t)(drawn % (DATE_MAX - DATE_MIN))};
            moments[row] = (Value){.exact = days[row].exact * MICROSECONDS_PER_DAY + time -
                                            time % power_of_ten((unsigned)row % 9)};
        }
        days[0].exact = DATE_MIN;
        days[1].exact = DATE_MAX;
        moments[0].exact = TIMESTAMP_MIN;
        moments[1].exact = TIMESTAMP_MAX + trial % 2;
        wrong += count_misprints(type_of(TYPE_DATE), days);
        wrong += count_misprints(type_of(TYPE_TIMESTAMP), moments);
    }
    CU_ASSERT_EQUAL(wrong, 0);
}
