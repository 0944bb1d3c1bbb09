#include "common/kernels/level.h"
#include "common/vectors/row_groups.h"
#include "partitioning/distribution.h"
#include "partitioning/heavy_keys.h"
#include "partitioning/range_bounds.h"
#include "tests/unit/random_batch.h"
#include "tests/unit/unit.h"

enum { ROW_COUNT = 1000, WORKER_COUNT = 7 };

/* The same values in another form, at the greatest width if they are exact. */
static Vector reshaped(Arena *arena, const Vector *vector)
{
    Value *values = ARENA_ARRAY(arena, Value, ROW_COUNT);
    for (size_t row = 0; row < ROW_COUNT; row++)
        values[row] = vector_value(vector, row);
    const Vector plain = vector_from_values(arena, vector_class(vector), values, ROW_COUNT);
    if (plain.form != FORM_EXACT)
        return plain;
    const Int128 bound = power_of_ten(DECIMAL_MAX_DIGITS);
    Vector wide = vector_of_exact(vector_integers(arena, &plain, ROW_COUNT, sizeof(Int128)),
                                  sizeof(Int128), -bound, bound);
    wide.nulls = plain.nulls;
    return wide;
}

UNIT_TEST(distribution, routes_depend_on_values_alone)
{
    static const Type types[] = {{.id = TYPE_SMALLINT},
                                 {.id = TYPE_BIGINT},
                                 {.id = TYPE_DECIMAL, .precision = 38, .scale = 2},
                                 {.id = TYPE_DOUBLE},
                                 {.id = TYPE_TEXT}};
    const CpuLevel best_level = kernel_level;
    Arena arena = {0};
    Random random = {1, &arena};
    for (size_t round = 0; round < 200; round++) {
        arena_reset(&arena);
        const size_t key_count = 1 + round % 2;
        const uint32_t block_bits = (uint32_t)random_below(&random, 3) * 4;
        Vector keys[2];
        Vector others[2];
        for (size_t key = 0; key < key_count; key++) {
            keys[key] =
                random_vector(&random, types[random_below(&random, COUNT_OF(types))], ROW_COUNT);
            others[key] = reshaped(&arena, &keys[key]);
        }
        uint32_t routes[ROW_COUNT];
        uint32_t other_routes[ROW_COUNT];
        distribute_by_hash(&arena, keys, key_count, ROW_COUNT, block_bits, WORKER_COUNT, routes);
        kernel_level = (CpuLevel)random_below(&random, best_level + 1);
        distribute_by_hash(&arena, others, key_count, ROW_COUNT, block_bits, WORKER_COUNT,
                           other_routes);
        kernel_level = best_level;
        CU_ASSERT(memcmp(routes, other_routes, sizeof routes) == 0);

        const int64_t *words = key_words(&arena, keys, key_count, ROW_COUNT);
        CU_ASSERT(memcmp(words, key_words(&arena, others, key_count, ROW_COUNT),
                         ROW_COUNT * sizeof *words) == 0);
        distribute_by_words(&arena, keys, key_count, words, ROW_COUNT, block_bits, WORKER_COUNT,
                            other_routes);
        CU_ASSERT(memcmp(routes, other_routes, sizeof routes) == 0);
    }
    arena_destroy(&arena);
}

UNIT_TEST(distribution, blocks_stay_whole_and_spread_evenly)
{
    enum { BLOCK_BITS = 3, BLOCK_ROWS = 1 << BLOCK_BITS, FIRST_KEY = -50 * BLOCK_ROWS };
    Arena arena = {0};
    int32_t *values = ARENA_ARRAY(&arena, int32_t, ROW_COUNT);
    for (int32_t row = 0; row < ROW_COUNT; row++)
        values[row] = FIRST_KEY + row;
    const Vector key = vector_of_exact(values, sizeof(int32_t), FIRST_KEY, FIRST_KEY + ROW_COUNT);
    uint32_t routes[ROW_COUNT];
    distribute_by_hash(&arena, &key, 1, ROW_COUNT, BLOCK_BITS, 2, routes);
    size_t second_rows = 0;
    for (size_t row = 0; row < ROW_COUNT; row++) {
        CU_ASSERT_EQUAL(routes[row], routes[row - row % BLOCK_ROWS]);
        second_rows += routes[row];
    }
    CU_ASSERT(second_rows > ROW_COUNT * 45 / 100 && second_rows < ROW_COUNT * 55 / 100);
    arena_destroy(&arena);
}

UNIT_TEST(distribution, round_robin_evens_out_over_batches)
{
    size_t totals[WORKER_COUNT] = {0};
    uint32_t turn = 0;
    for (size_t batch = 0; batch < WORKER_COUNT; batch++) {
        uint32_t routes[10];
        distribute_in_turn(COUNT_OF(routes), WORKER_COUNT, &turn, routes);
        for (size_t row = 0; row < COUNT_OF(routes); row++)
            totals[routes[row]]++;
    }
    for (size_t worker = 0; worker < WORKER_COUNT; worker++)
        CU_ASSERT_EQUAL(totals[worker], 10);
}

static bool is_group_right(const uint32_t *routes, RowGroups groups, uint32_t destination)
{
    uint32_t next = groups.starts[destination];
    for (uint32_t row = 0; row < ROW_COUNT; row++)
        if (routes[row] == destination && groups.rows[next++] != row)
            return false;
    return next == groups.starts[destination + 1];
}

UNIT_TEST(distribution, groups_hold_their_rows_in_order)
{
    Arena arena = {0};
    Random random = {2, &arena};
    for (uint32_t count = 1; count < 20; count++) {
        uint32_t *routes = ARENA_ARRAY(&arena, uint32_t, ROW_COUNT);
        for (size_t row = 0; row < ROW_COUNT; row++)
            routes[row] = (uint32_t)random_below(&random, count);
        const RowGroups groups = group_by_destination(&arena, routes, ROW_COUNT, count);
        for (uint32_t destination = 0; destination < count; destination++)
            CU_ASSERT(is_group_right(routes, groups, destination));
    }
    arena_destroy(&arena);
}

/* The first `common_count` rows have the key `common`, and each other row has a key of its own. */
static int64_t *words_with(Arena *arena, int64_t common, int64_t common_count)
{
    int64_t *words = ARENA_ARRAY(arena, int64_t, ROW_COUNT);
    for (int64_t row = 0; row < ROW_COUNT; row++)
        words[row] = row < common_count ? common : ROW_COUNT + row;
    return words;
}

UNIT_TEST(heavy_keys, a_key_is_spread_in_the_input_that_has_more_of_it)
{
    enum { IN_TURN = 8, ALL = 9, COMMON_ROWS = 100 };
    Arena arena = {0};
    const int64_t *words = words_with(&arena, 1, COMMON_ROWS);
    const KeyCensus skewed = key_census_take(&arena, words, ROW_COUNT);
    SampledInput inputs[] = {{&skewed, 1e3, true}, {&skewed, 1e6, true}};
    const HeavyKeys *heavy = heavy_keys_choose(&arena, inputs, WORKER_COUNT);
    CU_ASSERT_PTR_NOT_NULL_FATAL(heavy);
    for (size_t input = 0; input < 2; input++) {
        uint32_t *routes = ARENA_ZEROED(&arena, uint32_t, ROW_COUNT);
        heavy_keys_reroute(heavy, input, words, ROW_COUNT, IN_TURN, ALL, routes);
        CU_ASSERT_EQUAL(routes[COMMON_ROWS - 1], input == 1 ? IN_TURN : ALL);
        CU_ASSERT_EQUAL(routes[COMMON_ROWS], 0);
    }
    inputs[1].may_spread = false;
    CU_ASSERT_PTR_NULL(heavy_keys_choose(&arena, inputs, WORKER_COUNT));
    arena_destroy(&arena);
}

UNIT_TEST(heavy_keys, censuses_merge_alike_in_either_order)
{
    Arena arena = {0};
    const KeyCensus first = key_census_take(&arena, words_with(&arena, 1, 10), ROW_COUNT);
    const KeyCensus second = key_census_take(&arena, words_with(&arena, 2, 10), ROW_COUNT);
    KeyCensus forwards = first;
    KeyCensus backwards = second;
    key_census_merge(&forwards, &second);
    key_census_merge(&backwards, &first);
    CU_ASSERT(memcmp(&forwards, &backwards, sizeof forwards) == 0);
    key_census_merge(&forwards, &first);
    CU_ASSERT(forwards.row_count == (size_t)3 * ROW_COUNT && forwards.key_count == 2);
    CU_ASSERT(forwards.keys[0].word == 1 && forwards.keys[0].count == 20);
    arena_destroy(&arena);
}

/* Four ranges of rows whose first 600 have the least key. */
static void count_ranges(bool splits_ties, size_t totals[4])
{
    Arena arena = {0};
    int64_t *values = ARENA_ARRAY(&arena, int64_t, ROW_COUNT);
    for (int64_t row = 0; row < ROW_COUNT; row++)
        values[row] = row < 600 ? 0 : row;
    Vector column = vector_of_exact(values, sizeof *values, 0, ROW_COUNT);
    const SortKeyList keys = {&(SortKey){0}, 1, 1};
    const RangeBounds *bounds =
        range_bounds_create(&arena, &keys, &(Batch){&column, 1, ROW_COUNT, 0}, 1, 4, splits_ties);
    uint32_t routes[ROW_COUNT];
    range_bounds_route(bounds, &arena, &column, ROW_COUNT, &(uint32_t){0}, routes);
    uint32_t greatest = 0;
    for (size_t row = 0; row < ROW_COUNT; row++) {
        CU_ASSERT(values[row] == 0 || routes[row] >= greatest);
        greatest = MAX(greatest, routes[row]);
        totals[routes[row]]++;
    }
    arena_destroy(&arena);
}

UNIT_TEST(range_bounds, a_common_key_is_dealt_out_or_leaves_the_rest_even)
{
    size_t split[4] = {0};
    size_t whole[4] = {0};
    count_ranges(true, split);
    count_ranges(false, whole);
    CU_ASSERT_EQUAL(whole[0], 600);
    for (size_t range = 0; range < 4; range++) {
        CU_ASSERT(split[range] >= 245 && split[range] <= 255);
        CU_ASSERT(range == 0 || whole[range] == 133 || whole[range] == 134);
    }
}
