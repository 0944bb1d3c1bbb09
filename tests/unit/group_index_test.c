#include "common/hash.h"
#include "tests/unit/unit.h"
#include "worker/aggregate/group_index.h"

/* So many random keys have some thirty pairs with the same tag. */
UNIT_TEST(group_index, keys_that_share_a_tag_keep_their_own_groups)
{
    enum { KEY_COUNT = 256 * BATCH_ROWS };
    Arena arena = {0};
    Arena scratch = {0};
    const PlanColumn key = {.type = {.id = TYPE_BIGINT}};
    GroupIndex index = group_index_create(&arena, &key, 1, 0);
    size_t wrong_count = 0;
    for (size_t first = 0; first < (size_t)2 * KEY_COUNT; first += BATCH_ROWS) {
        arena_reset(&scratch);
        uint64_t *values = ARENA_ARRAY(&scratch, uint64_t, BATCH_ROWS);
        for (size_t row = 0; row < BATCH_ROWS; row++)
            values[row] = hash_integer((first + row) % KEY_COUNT);
        const Vector keys = vector_of_exact(values, sizeof *values, INT64_MIN, INT64_MAX);
        const uint32_t *groups = group_index_find(&index, &keys, NULL, BATCH_ROWS, &scratch);
        for (size_t row = 0; row < BATCH_ROWS; row++)
            wrong_count += groups[row] != (first + row) % KEY_COUNT;
    }
    CU_ASSERT_EQUAL(wrong_count, 0);
    group_index_destroy(&index);
    arena_destroy(&scratch);
    arena_destroy(&arena);
}
