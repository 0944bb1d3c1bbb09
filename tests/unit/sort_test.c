#include "worker/sort/sort_keys.h"

#include "common/hash.h"
#include "common/radix_sort.h"
#include "partitioning/range_bounds.h"
#include "tests/unit/unit.h"

#include <math.h>

typedef enum { FEW, NARROW, FULL, WIDE, REALS, TEXTS, SHAPE_COUNT } Shape;

enum { MOST_KEYS = 4 };

static uint64_t next_random(uint64_t *seed)
{
    return hash_integer(++*seed);
}

static uint32_t draw(uint64_t *seed, size_t count)
{
    return hash_to_range(next_random(seed), (uint32_t)count);
}

/* Long shared prefixes, zero bytes and high bytes. */
static Text draw_text(Arena *arena, uint64_t *seed)
{
    const size_t prefix = (size_t)draw(seed, 3) * 11;
    const size_t length = prefix + draw(seed, 7);
    char *bytes = arena_allocate(arena, length);
    memset(bytes, 'p', prefix);
    for (size_t at = prefix; at < length; at++)
        bytes[at] = "\0p\xc3"[draw(seed, 3)];
    return (Text){bytes, length};
}

static Value draw_value(Arena *arena, uint64_t *seed, Shape shape)
{
    static const double reals[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 5e-324, -1e300};
    static const int64_t extremes[] = {INT64_MIN, INT64_MIN + 1, 0, INT64_MAX - 1, INT64_MAX};
    const bool is_special = draw(seed, 2) == 0;
    switch (shape) {
    case FEW:
        return (Value){.exact = draw(seed, 3)};
    case NARROW:
        return (Value){.exact = (int64_t)draw(seed, 1000) - 500};
    case FULL:
        return (Value){.exact = is_special ? extremes[draw(seed, COUNT_OF(extremes))]
                                           : (int64_t)next_random(seed)};
    case WIDE:
        return (Value){.exact = ((Int128)draw(seed, 19) - 9) * power_of_ten(37) + draw(seed, 9)};
    case REALS:
        return (Value){.real = is_special ? reals[draw(seed, COUNT_OF(reals))]
                                          : 1 + draw(seed, 500) * 0x1p-52};
    default:
        return (Value){.text = draw_text(arena, seed)};
    }
}

static Vector draw_vector(Arena *arena, uint64_t *seed, size_t count)
{
    static const TypeClass classes[SHAPE_COUNT] = {[REALS] = CLASS_REAL, [TEXTS] = CLASS_TEXT};
    const Shape shape = draw(seed, SHAPE_COUNT);
    const bool has_nulls = draw(seed, 2) == 0;
    Value *values = ARENA_ARRAY(arena, Value, count);
    for (size_t row = 0; row < count; row++) {
        values[row] = draw_value(arena, seed, shape);
        values[row].is_null = has_nulls && draw(seed, 4) == 0;
    }
    return vector_from_values(arena, classes[shape], values, count);
}

typedef struct Sample {
    SortKeyList keys;
    Batch rows;
} Sample;

static Sample draw_sample(Arena *arena, uint64_t *seed, size_t count)
{
    const size_t key_count = 1 + draw(seed, MOST_KEYS);
    Sample sample = {.rows = {ARENA_ARRAY(arena, Vector, key_count), key_count, count, 0}};
    for (size_t key = 0; key < key_count; key++) {
        const SortKey order = {.is_descending = draw(seed, 2), .nulls_first = draw(seed, 2)};
        LIST_APPEND(arena, &sample.keys, order);
        sample.rows.columns[key] = draw_vector(arena, seed, count);
    }
    return sample;
}

/* By value_compare, apart from the code under test. */
static int compare_plainly(const Sample *sample, size_t left_row, size_t right_row)
{
    for (size_t key = 0; key < sample->keys.count; key++) {
        const SortKey order = sample->keys.items[key];
        const Vector *column = &sample->rows.columns[key];
        const Value left = vector_value(column, left_row);
        const Value right = vector_value(column, right_row);
        const int result = value_compare(vector_class(column), left, right);
        const bool is_reversed =
            left.is_null || right.is_null ? order.nulls_first : order.is_descending;
        if (result != 0)
            return is_reversed ? -result : result;
    }
    return 0;
}

static const uint32_t *sort_sample(Arena *arena, const Sample *sample, size_t first, size_t end)
{
    static const size_t positions[MOST_KEYS] = {0, 1, 2, 3};
    RunSorter sorter = {0};
    const uint32_t *order =
        sort_view(arena, &sorter, (SortKeys){&sample->keys, positions}, &sample->rows, first, end);
    run_sorter_destroy(&sorter);
    return order;
}

static void check_order(Arena *arena, const Sample *sample, const uint32_t *order)
{
    const size_t count = sample->rows.row_count;
    bool *is_seen = ARENA_ZEROED(arena, bool, count);
    size_t faults = 0;
    for (size_t place = 0; place < count; place++) {
        faults += is_seen[order[place]];
        is_seen[order[place]] = true;
        faults += place > 0 && compare_plainly(sample, order[place - 1], order[place]) > 0;
    }
    CU_ASSERT_EQUAL(faults, 0);
}

UNIT_TEST(sort, packed_keys_order_as_values_do)
{
    const CpuLevel best = kernel_level;
    uint64_t seed = 0;
    Arena arena = {0};
    for (size_t trial = 0; trial < 300; trial++) {
        arena_reset(&arena);
        const size_t count = 1 + draw(&seed, trial % 4 == 0 ? 4000 : 60);
        const Sample sample = draw_sample(&arena, &seed, count);
        for (CpuLevel level = CPU_V1; level <= best; level++) {
            kernel_level = level;
            check_order(&arena, &sample, sort_sample(&arena, &sample, 0, count));
        }
    }
    arena_destroy(&arena);
}

UNIT_TEST(sort, a_window_holds_what_a_whole_sort_puts_there)
{
    uint64_t seed = 1000;
    Arena arena = {0};
    for (size_t trial = 0; trial < 100; trial++) {
        arena_reset(&arena);
        const Sample sample = draw_sample(&arena, &seed, 500);
        const size_t first = draw(&seed, 490);
        const uint32_t *whole = sort_sample(&arena, &sample, 0, 500);
        const uint32_t *window = sort_sample(&arena, &sample, first, first + 10);
        for (size_t place = first; place < first + 10; place++)
            CU_ASSERT_EQUAL(compare_plainly(&sample, whole[place], window[place]), 0);
    }
    arena_destroy(&arena);
}

UNIT_TEST(sort, equal_dictionary_entries_tie)
{
    Arena arena = {0};
    const Text entries[] = {text_of("b"), text_of("a"), text_of("b"), text_of("")};
    const Dictionary dictionary = {dictionary_new_id(), COUNT_OF(entries), entries};
    const int8_t codes[] = {0, 2, 1, 0, 3, 2};
    const int8_t numbers[] = {4, 3, 9, 2, 9, 1};
    const size_t count = sizeof codes;
    Vector columns[] = {vector_of_exact(arena_copy(&arena, codes, count), 1, 0, 3),
                        vector_of_exact(arena_copy(&arena, numbers, count), 1, 1, 9)};
    columns[0].form = FORM_CODED;
    columns[0].dictionary = &dictionary;
    SortKey keys[2] = {0};
    const Sample sample = {{keys, 2, 2}, {columns, 2, count, 0}};
    const uint32_t expected[] = {4, 2, 5, 3, 1, 0};
    CU_ASSERT(memcmp(sort_sample(&arena, &sample, 0, count), expected, sizeof expected) == 0);
    arena_destroy(&arena);
}

UNIT_TEST(sort, radix_sort_at_every_size_and_spread)
{
    static const size_t counts[] = {0, 1, 24, 25, 300, 5000, 70000};
    uint64_t seed = 0;
    Arena arena = {0};
    for (size_t trial = 0; trial < 6 * COUNT_OF(counts); trial++) {
        arena_reset(&arena);
        const size_t count = counts[trial % COUNT_OF(counts)];
        const unsigned shift = 11 * (unsigned)(trial / COUNT_OF(counts));
        uint64_t *items = ARENA_ARRAY(&arena, uint64_t, count);
        uint64_t checksum = 0;
        for (size_t index = 0; index < count; index++) {
            items[index] = next_random(&seed) >> shift >> draw(&seed, 8);
            checksum += hash_integer(items[index]);
        }
        radix_sort(items, ARENA_ARRAY(&arena, uint64_t, count), count, 3);
        size_t faults = 0;
        for (size_t index = 0; index < count; index++) {
            faults += index > 0 && items[index - 1] >> 3 > items[index] >> 3;
            checksum -= hash_integer(items[index]);
        }
        CU_ASSERT(faults == 0 && checksum == 0);
    }
    arena_destroy(&arena);
}

static uint32_t *route(Arena *arena, const Sample *sample, const Batch *parts, size_t part_count,
                       size_t destination_count)
{
    const RangeBounds *bounds =
        range_bounds_create(arena, &sample->keys, parts, part_count, destination_count, false);
    uint32_t *destinations = ARENA_ARRAY(arena, uint32_t, sample->rows.row_count);
    range_bounds_route(bounds, arena, sample->rows.columns, sample->rows.row_count, &(uint32_t){0},
                       destinations);
    return destinations;
}

UNIT_TEST(range_bounds, destinations_follow_the_order_and_keep_ties_together)
{
    enum { ROWS = 300 };
    uint64_t seed = 2000;
    Arena arena = {0};
    for (size_t trial = 0; trial < 200; trial++) {
        arena_reset(&arena);
        const Sample sample = draw_sample(&arena, &seed, ROWS);
        const size_t count = 1 + draw(&seed, 9);
        const Batch first = batch_slice(&arena, &sample.rows, 0, 1 + draw(&seed, 30));
        const Batch second = batch_slice(&arena, &sample.rows, 100, draw(&seed, 30));
        const uint32_t *routed = route(&arena, &sample, (Batch[]){first, second}, 2, count);
        const uint32_t *swapped = route(&arena, &sample, (Batch[]){second, first}, 2, count);
        CU_ASSERT(memcmp(routed, swapped, ROWS * sizeof *routed) == 0);

        const uint32_t *order = sort_sample(&arena, &sample, 0, ROWS);
        size_t faults = routed[order[ROWS - 1]] >= count;
        for (size_t place = 1; place < ROWS; place++) {
            const uint32_t before = routed[order[place - 1]];
            const bool is_tie = compare_plainly(&sample, order[place - 1], order[place]) == 0;
            faults += is_tie ? before != routed[order[place]] : before > routed[order[place]];
        }
        CU_ASSERT_EQUAL(faults, 0);
    }
    arena_destroy(&arena);
}

UNIT_TEST(range_bounds, distinct_keys_divide_evenly)
{
    enum { ROWS = 120 };
    Arena arena = {0};
    int64_t *values = ARENA_ARRAY(&arena, int64_t, ROWS);
    for (int64_t row = 0; row < ROWS; row++)
        values[row] = row * 7 % ROWS;
    Vector column = vector_of_exact(values, sizeof *values, 0, ROWS - 1);
    SortKey key = {.is_descending = true};
    const Sample sample = {{&key, 1, 1}, {&column, 1, ROWS, 0}};
    const uint32_t *routed = route(&arena, &sample, &sample.rows, 1, 4);
    const uint32_t *unsampled = route(&arena, &sample, &(Batch){0}, 1, 4);
    for (size_t row = 0; row < ROWS; row++) {
        CU_ASSERT_EQUAL(routed[row], 3 - values[row] / 30);
        CU_ASSERT_EQUAL(unsampled[row], 0);
    }
    arena_destroy(&arena);
}
