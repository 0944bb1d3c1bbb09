/* Row sets, against an array of flags. */
#include "common/hash.h"
#include "common/row_set.h"
#include "tests/unit/unit.h"

enum { SPAN = 5 * ROW_BLOCK_ROWS + 77 };
static const RowId origin = ((RowId)1 << 52) - 100;

typedef struct Pair {
    RowSet set;
    uint8_t *flags;
} Pair;

/* Stretches of it are empty, sparse, dense and full. */
static Pair draw(Arena *arena, uint64_t seed)
{
    static const uint32_t one_in[] = {UINT32_MAX, 500, 2, 1};
    Pair pair = {.flags = ARENA_ZEROED(arena, uint8_t, SPAN)};
    for (size_t row = SPAN; row-- > 0;) {
        const uint32_t odds = one_in[hash_integer(seed + row / 11000) % COUNT_OF(one_in)];
        pair.flags[row] = hash_integer(seed * SPAN + row) % odds == 0;
        if (pair.flags[row])
            row_set_add(arena, &pair.set, (RowId[]){origin + (RowId)row, origin + (RowId)row}, 2);
    }
    row_set_add_range(arena, &pair.set, origin + (RowId)seed * 1000, 20001);
    memset(pair.flags + seed * 1000, 1, 20001);
    return pair;
}

static bool matches(const RowSet *set, const uint8_t *flags)
{
    uint64_t count = 0;
    for (size_t row = 0; row < SPAN; row++) {
        if (row_set_contains(set, origin + (RowId)row) != flags[row])
            return false;
        count += flags[row];
    }
    return count == set->count;
}

UNIT_TEST(row_set, algebra_and_packing)
{
    Arena arena = {0};
    for (uint64_t seed = 1; seed < 6; seed++) {
        const Pair left = draw(&arena, seed);
        const Pair right = draw(&arena, seed + 30);
        uint8_t *expected[3];
        for (size_t index = 0; index < 3; index++)
            expected[index] = ARENA_ARRAY(&arena, uint8_t, SPAN);
        for (size_t row = 0; row < SPAN; row++) {
            expected[0][row] = left.flags[row] | right.flags[row];
            expected[1][row] = left.flags[row] & right.flags[row];
            expected[2][row] = left.flags[row] & !right.flags[row];
        }
        const RowSet both = row_set_intersection(&arena, &left.set, &right.set);
        const RowSet only_left = row_set_difference(&arena, &left.set, &right.set);
        const RowSet either = row_set_union(&arena, &left.set, &right.set);
        RowSet kept = row_set_keep(&either);
        RowSet unpacked = {0};
        CU_ASSERT(row_set_unpack(&arena, row_set_pack(&arena, &left.set), &unpacked) &&
                  row_set_unpack(&arena, row_set_pack(&arena, &right.set), &unpacked));
        CU_ASSERT(matches(&kept, expected[0]) && matches(&unpacked, expected[0]));
        CU_ASSERT(matches(&both, expected[1]) && matches(&only_left, expected[2]));
        CU_ASSERT(row_sets_overlap(&left.set, &right.set) == (both.count > 0));
        CU_ASSERT(!row_sets_overlap(&only_left, &right.set));
        row_set_release(&kept);
    }
    arena_destroy(&arena);
}

UNIT_TEST(row_set, marks_and_counts_of_any_range)
{
    Arena arena = {0};
    const Pair pair = draw(&arena, 7);
    uint8_t *marks = ARENA_ARRAY(&arena, uint8_t, SPAN);
    for (uint64_t trial = 0; trial < 200; trial++) {
        const size_t first = hash_integer(trial) % SPAN;
        const size_t count = 1 + hash_integer(trial + 1000) % (SPAN - first);
        const RowId id = origin + (RowId)first;
        row_set_mark_absent_range(&pair.set, id, count, marks);
        uint64_t present = 0;
        size_t wrong = 0;
        for (size_t row = 0; row < count; row++) {
            present += pair.flags[first + row];
            wrong += marks[row] != !pair.flags[first + row];
        }
        CU_ASSERT(wrong == 0 &&
                  row_set_count_between(&pair.set, id, id + (RowId)count - 1) == present);
    }
    arena_destroy(&arena);
}
