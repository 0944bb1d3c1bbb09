/* Values go through a data file and come back the same, in the narrowest form. */
#include "tests/unit/storage_fixture.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { MANY_ROWS = 60000 };

static const Value null_value = {.is_null = true};
static const Type wide_decimal = {.id = TYPE_DECIMAL, .precision = 38, .scale = 18};

/* Of the result, only the form and the bounds may be used. */
typedef struct Stored {
    Vector vector;
    ColumnStatistics statistics;
} Stored;

static bool lies_within(TypeClass class, Value value, ValueBounds bounds)
{
    if (value.is_null)
        return bounds.has_nulls;
    return bounds.has_values &&
           (bounds.min.is_null || value_compare(class, bounds.min, value) <= 0) &&
           (bounds.max.is_null || value_compare(class, value, bounds.max) <= 0);
}

static bool is_filler_valid(const Vector *vector, size_t row)
{
    Vector filled = *vector;
    filled.nulls = NULL;
    const Value value = vector_value(&filled, row);
    return vector->form != FORM_EXACT || (value.exact >= vector->min && value.exact <= vector->max);
}

static Stored round_trip(Type type, const Value *values, size_t count)
{
    Fixture fixture;
    fixture_open(&fixture);
    const TypeClass class = type_class(type);
    const Table *table = fixture_commit(
        &fixture, STEP_CREATE, "t",
        fixture_write(&fixture, type, vector_from_values(&fixture.arena, class, values, count),
                      count, (LoadShape){1, 777, 65536}));
    CU_ASSERT_FATAL(table->extents.count == 1 && table->row_count == count);
    ExtentCache *cache = extent_cache_create(fixture.directory);
    ExtentReader *reader =
        extent_reader_create(cache, &(ScanProfile){.node = &(ScanNode){.store = table->store}});
    Stored stored = {.statistics = table->columns.items[0].statistics};
    ValueBounds bounds = {0};
    extent_reader_seek(reader, table->extents.items, true);
    CU_ASSERT_FATAL(extent_reader_bounds(reader, 0, &bounds, &fixture.err) == STATUS_OK &&
                    extent_reader_column(reader, 0, class, &stored.vector, &fixture.err) ==
                        STATUS_OK);
    size_t wrong = 0;
    for (size_t row = 0; row < count; row++)
        wrong += value_compare(class, vector_value(&stored.vector, row), values[row]) != 0 ||
                 !is_filler_valid(&stored.vector, row) ||
                 !lies_within(class, values[row], bounds) ||
                 !lies_within(class, values[row], stored.statistics.bounds);
    CU_ASSERT_EQUAL(wrong, 0);
    extent_reader_destroy(reader);
    extent_cache_destroy(cache);
    fixture_close(&fixture);
    return stored;
}

static void check_pair(Type type, Int128 low, Int128 high, uint8_t width, bool has_base,
                       uint8_t shift)
{
    const Value values[] = {null_value, {.exact = high}, null_value, {.exact = low}};
    const Vector vector = round_trip(type, values, COUNT_OF(values)).vector;
    CU_ASSERT(vector.width == width && (vector.base != 0) == has_base && vector.shift == shift);
    CU_ASSERT(vector.min == low && vector.max == high);
}

UNIT_TEST(chunk, integers_take_the_narrowest_width)
{
    const Type bigint = type_of(TYPE_BIGINT);
    check_pair(bigint, -128, 127, 1, false, 0);
    check_pair(bigint, 0, 255, 1, true, 0);
    check_pair(bigint, 0, 256, 2, false, 0);
    check_pair(bigint, 1000000, 1065535, 2, true, 0);
    check_pair(bigint, 1000000, 1065536, 4, false, 0);
    check_pair(bigint, 0, UINT32_MAX, 4, true, 0);
    check_pair(bigint, INT64_MAX - 1, INT64_MAX, 1, true, 0);
    check_pair(bigint, INT64_MIN, INT64_MIN, 1, true, 0);
    check_pair(bigint, INT64_MIN, INT64_MAX, 8, false, 0);
}

UNIT_TEST(chunk, decimals_lose_their_common_zeros)
{
    const Type money = {.id = TYPE_DECIMAL, .precision = 15, .scale = 2};
    check_pair(money, -100, 5000, 1, false, 2);
    check_pair(money, -150, 5000, 2, false, 1);
    check_pair(money, 4, 25, 1, false, 0);
    check_pair(money, 0, 0, 1, false, 0);
    check_pair(wide_decimal, -7 * power_of_ten(18), 99 * power_of_ten(18), 1, false, 18);
    check_pair(wide_decimal, 5 * power_of_ten(17), 9999 * power_of_ten(18), 4, false, 17);
    check_pair(wide_decimal, -power_of_ten(37), 9 * power_of_ten(37), 16, false, 18);
    check_pair(wide_decimal, 1 - power_of_ten(38), power_of_ten(38) - 1, 16, false, 0);
}

UNIT_TEST(chunk, a_column_of_nulls_has_no_values)
{
    const Value values[] = {null_value, null_value};
    const TypeId types[] = {TYPE_INTEGER, TYPE_DOUBLE, TYPE_TEXT};
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        const ColumnStatistics found = round_trip(type_of(types[index]), values, 2).statistics;
        CU_ASSERT(!found.bounds.has_values && found.null_count == 2 && found.distinct_count == 0);
        CU_ASSERT_FALSE(found.is_sorted);
    }
}

UNIT_TEST(chunk, doubles_order_as_in_sql)
{
    const Value values[] = {
        {.real = -0.0}, {.real = NAN}, null_value, {.real = -INFINITY}, {.real = 0.0}};
    const Stored stored = round_trip(type_of(TYPE_DOUBLE), values, COUNT_OF(values));
    CU_ASSERT(isinf(stored.statistics.bounds.min.real) && isnan(stored.statistics.bounds.max.real));
    CU_ASSERT_EQUAL(stored.statistics.distinct_count, 3);
}

/* Row r holds word r % distinct, and every `null_step`-th row is NULL. */
static Stored store_words(size_t count, size_t distinct, size_t null_step)
{
    Arena arena = {0};
    Value *values = ARENA_ARRAY(&arena, Value, count);
    for (size_t row = 0; row < count; row++) {
        const size_t word = row % distinct;
        const char *text = word == 1 ? "" : arena_format(&arena, "w%zu of many words", word);
        values[row] =
            null_step > 0 && row % null_step == 0 ? null_value : (Value){.text = text_of(text)};
    }
    const Stored stored = round_trip(type_of(TYPE_TEXT), values, count);
    arena_destroy(&arena);
    return stored;
}

UNIT_TEST(chunk, repetitive_text_is_coded)
{
    const size_t cases[][2] = {{1, 1}, {128, 1}, {256, 1}, {257, 2}, {1500, 2}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        const Stored stored = store_words(MANY_ROWS, cases[index][0], 0);
        CU_ASSERT(stored.vector.form == FORM_CODED && stored.vector.width == cases[index][1]);
        CU_ASSERT(stored.vector.nulls == NULL && stored.vector.is_stable);
        CU_ASSERT_DOUBLE_EQUAL(stored.statistics.distinct_count, (double)cases[index][0],
                               0.03 * (double)cases[index][0]);
    }
    CU_ASSERT_EQUAL(store_words(MANY_ROWS, 10, 7).statistics.null_count, MANY_ROWS / 7 + 1);
}

UNIT_TEST(chunk, other_text_is_packed)
{
    CU_ASSERT_EQUAL(store_words(MANY_ROWS, MANY_ROWS, 0).vector.form, FORM_PACKED);
    CU_ASSERT_EQUAL(store_words(MANY_ROWS, MANY_ROWS, 3).vector.form, FORM_PACKED);
    CU_ASSERT_EQUAL(store_words(1000, 1000, 5).vector.form, FORM_PACKED);
}

UNIT_TEST(chunk, long_text_has_no_bound_and_ends_extents_early)
{
    enum { LENGTH = 1 << 20, COUNT = 10 };
    Fixture fixture;
    fixture_open(&fixture);
    const Value value = {
        .text = {memset(arena_allocate(&fixture.arena, LENGTH), 'x', LENGTH), LENGTH}};
    const Table *table =
        fixture_commit(&fixture, STEP_CREATE, "t",
                       fixture_write(&fixture, type_of(TYPE_TEXT),
                                     vector_constant(&fixture.arena, CLASS_TEXT, value), COUNT,
                                     (LoadShape){1, COUNT, 65536}));
    CU_ASSERT(table->row_count == COUNT && table->extents.count > 1);
    CU_ASSERT(table->columns.items[0].statistics.bounds.max.is_null);
    CU_ASSERT(vector_value(&table->sample.columns[0], 0).text.length < 256);
    fixture_close(&fixture);
}
