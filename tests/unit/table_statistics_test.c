/* What loads and commits find out about a table: order, distinct counts and the sample. */
#include "common/hash.h"
#include "storage/extents/sample.h"
#include "storage/extents/sketch.h"
#include "tests/unit/storage_fixture.h"
#include "tests/unit/unit.h"

UNIT_TEST(table_statistics, sketches_are_close_and_merge)
{
    const uint64_t counts[] = {0, 1, 7, 25, 1000, 5000, 30000, 2000000};
    for (size_t index = 0; index < COUNT_OF(counts); index++) {
        Arena arena = {0};
        Sketch *halves = ARENA_ZEROED(&arena, Sketch, 2);
        for (uint64_t value = 1; value <= counts[index]; value++) {
            sketch_add(&halves[value % 2], hash_integer(value));
            sketch_add(&halves[value % 3 == 0], hash_integer(value));
        }
        sketch_merge_packed(&halves[0], sketch_pack(&arena, &halves[1]));
        CU_ASSERT_DOUBLE_EQUAL(sketch_estimate(&halves[0]), (double)counts[index],
                               0.035 * (double)counts[index]);
        arena_destroy(&arena);
    }
}

/* Loads row / repeats for each row, with one value changed to -1 unless `stray` is past the end. */
static const Table *load_steps(Fixture *fixture, size_t count, size_t repeats, size_t stray,
                               LoadShape shape)
{
    int64_t *values = ARENA_ARRAY(&fixture->arena, int64_t, count);
    for (size_t row = 0; row < count; row++)
        values[row] = row == stray ? -1 : (int64_t)(row / repeats);
    return fixture_commit(fixture, STEP_REPLACE, "t",
                          fixture_write(fixture, type_of(TYPE_BIGINT),
                                        vector_of_exact(values, sizeof *values, -1, count), count,
                                        shape));
}

static bool has_order(const Table *table, bool is_sorted, bool is_unique)
{
    const ColumnStatistics *found = &table->columns.items[0].statistics;
    return found->is_sorted == is_sorted && found->is_unique == is_unique;
}

UNIT_TEST(table_statistics, parallel_loads_keep_the_order)
{
    Fixture fixture;
    fixture_open(&fixture);
    /* Each granule ends in an extent of one row. */
    const LoadShape shape = {3, 2001, 1000};
    CU_ASSERT(has_order(load_steps(&fixture, 100000, 1, SIZE_MAX, shape), true, true));
    CU_ASSERT(has_order(load_steps(&fixture, 100000, 2, SIZE_MAX, shape), true, false));
    const size_t strays[] = {1, 1000, 2000, 2001, 99999};
    for (size_t index = 0; index < COUNT_OF(strays); index++)
        CU_ASSERT(has_order(load_steps(&fixture, 100000, 1, strays[index], shape), false, false));
    fixture_close(&fixture);
}

UNIT_TEST(table_statistics, sparse_granules_share_extents)
{
    Fixture fixture;
    fixture_open(&fixture);
    const Table *table = load_steps(&fixture, 100000, 1, SIZE_MAX, (LoadShape){2, 10, 10000});
    CU_ASSERT(table->extents.count <= 60);
    CU_ASSERT(has_order(table, false, false));
    fixture_close(&fixture);
}

UNIT_TEST(table_statistics, appends_keep_only_the_order_that_holds)
{
    Fixture fixture;
    fixture_open(&fixture);
    fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 0);
    CU_ASSERT(has_order(fixture_commit_series(&fixture, STEP_APPEND, "t", 0, 5), true, true));
    CU_ASSERT(has_order(fixture_commit_series(&fixture, STEP_APPEND, "t", 5, 5), true, true));
    CU_ASSERT(has_order(fixture_commit_series(&fixture, STEP_APPEND, "t", 9, 5), true, false));
    CU_ASSERT(has_order(fixture_commit_series(&fixture, STEP_APPEND, "t", 12, 1), false, false));
    const Table *table = fixture_commit_series(&fixture, STEP_APPEND, "t", 20, 1);
    CU_ASSERT(has_order(table, false, false));
    const ColumnStatistics *found = &table->columns.items[0].statistics;
    CU_ASSERT(found->bounds.min.exact == 0 && found->bounds.max.exact == 20);
    CU_ASSERT(found->distinct_count == 15 && table->sample.row_count == 17);
    fixture_close(&fixture);
}

UNIT_TEST(table_statistics, distinct_counts_span_forms)
{
    Fixture fixture;
    fixture_open(&fixture);
    const Type money = {.id = TYPE_DECIMAL, .precision = 38, .scale = 2};
    /* Extents of two rows: with a shift, without one, and wide. */
    const Value values[] = {{.exact = 300}, {.exact = 0},   {.exact = 300},
                            {.exact = 7},   {.exact = 300}, {.exact = power_of_ten(30) + 1}};
    const Vector column = vector_from_values(&fixture.arena, CLASS_EXACT, values, COUNT_OF(values));
    const Table *table = fixture_commit(
        &fixture, STEP_CREATE, "t",
        fixture_write(&fixture, money, column, COUNT_OF(values), (LoadShape){1, 6, 2}));
    CU_ASSERT_EQUAL(table->columns.items[0].statistics.distinct_count, 4);
    fixture_close(&fixture);
}

UNIT_TEST(table_statistics, the_sample_is_uniform_over_unequal_loads)
{
    enum { ROWS = 400000, PARTS = 8 };
    Fixture fixture;
    fixture_open(&fixture);
    fixture_commit_series(&fixture, STEP_CREATE, "t", 0, 5000);
    fixture_commit_series(&fixture, STEP_APPEND, "t", 5000, 345000);
    fixture_commit_series(&fixture, STEP_APPEND, "t", 350000, 50000);
    CU_ASSERT_FATAL(fixture_reopen(&fixture) == STATUS_OK);
    const Batch *sample = &fixture_table(&fixture, "t")->sample;
    CU_ASSERT_EQUAL_FATAL(sample->row_count, SAMPLE_ROWS);
    uint8_t *is_seen = ARENA_ZEROED(&fixture.arena, uint8_t, ROWS);
    size_t counts[PARTS] = {0};
    for (size_t row = 0; row < SAMPLE_ROWS; row++) {
        const size_t value = (size_t)vector_value(&sample->columns[0], row).exact;
        CU_ASSERT_FATAL(value < ROWS && is_seen[value]++ == 0);
        counts[value / (ROWS / PARTS)]++;
    }
    for (size_t part = 0; part < PARTS; part++) /* 512, with a deviation of 21 */
        CU_ASSERT(counts[part] > 427 && counts[part] < 597);
    fixture_close(&fixture);
}

UNIT_TEST(table_statistics, repetitive_text_stays_coded_in_the_sample)
{
    Fixture fixture;
    fixture_open(&fixture);
    const Vector column =
        vector_constant(&fixture.arena, CLASS_TEXT, (Value){.text = text_of("same")});
    const Table *table = fixture_commit(
        &fixture, STEP_CREATE, "t",
        fixture_write(&fixture, type_of(TYPE_TEXT), column, 100, (LoadShape){2, 30, 16}));
    CU_ASSERT(table->sample.row_count == 100 && table->sample.columns[0].form == FORM_CODED);
    CU_ASSERT(text_equal(vector_value(&table->sample.columns[0], 99).text, text_of("same")));
    fixture_close(&fixture);
}
