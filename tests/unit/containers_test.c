#include "common/buffer.h"
#include "common/list.h"
#include "common/memory.h"
#include "common/text_set.h"
#include "tests/unit/unit.h"

UNIT_TEST(containers, blocks_of_every_size_are_charged_and_kept_apart)
{
    enum { BLOCK_COUNT = 40 };
    const size_t used = memory_in_use();
    char *blocks[BLOCK_COUNT];
    size_t sizes[BLOCK_COUNT];
    size_t total = 0;
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        sizes[i] = ((size_t)3 << (i / 2)) + i;
        blocks[i] = memset(memory_allocate(sizes[i]), (int)i, sizes[i]);
        total += sizes[i];
    }
    CU_ASSERT_EQUAL(memory_in_use(), used + total);
    for (size_t i = 0; i < BLOCK_COUNT; i++) {
        CU_ASSERT(blocks[i][0] == (char)i && blocks[i][sizes[i] - 1] == (char)i);
        memory_free(blocks[i], sizes[i]);
    }
    CU_ASSERT_EQUAL(memory_in_use(), used);
}

UNIT_TEST(containers, admission_stops_at_the_limit)
{
    const size_t limit = memory_limit();
    Error err;
    memory_set_limit(memory_in_use() + 1000);
    CU_ASSERT_EQUAL(memory_admit(1000, &err), STATUS_OK);
    CU_ASSERT_EQUAL(memory_admit(1001, &err), STATUS_FAILED);
    CU_ASSERT_EQUAL(err.sqlstate, SQLSTATE_OUT_OF_MEMORY);
    memory_set_limit(limit);
}

UNIT_TEST(containers, lists_grow_and_arenas_give_everything_back)
{
    const size_t used = memory_in_use();
    Arena arena = {0};
    LIST(size_t) numbers = {0};
    for (size_t number = 1; number <= 100000; number++)
        LIST_APPEND(&arena, &numbers, number);
    size_t sum = 0;
    FOR_EACH (number, &numbers)
        sum += *number;
    CU_ASSERT_EQUAL(sum, 5000050000U);
    arena_reset(&arena);
    CU_ASSERT_STRING_EQUAL(arena_format(&arena, "%d-%s", 7, "up"), "7-up");
    arena_destroy(&arena);
    CU_ASSERT_EQUAL(memory_in_use(), used);
}

UNIT_TEST(containers, a_text_set_numbers_texts_by_first_arrival)
{
    TextSet set = {0};
    Buffer text = {0};
    for (uint32_t round = 0; round < 20000; round++) {
        text.length = 0;
        buffer_format(&text, "text %u", round % 5000);
        CU_ASSERT_EQUAL(text_set_add(&set, text_of(buffer_string(&text))), round % 5000);
    }
    CU_ASSERT(text_equal(text_set_entries(&set)[42], text_of("text 42")));
    CU_ASSERT_FALSE(text_set_contains(&set, text_of("text 5000")));
    buffer_destroy(&text);
    text_set_destroy(&set);
}

UNIT_TEST(containers, a_text_set_tells_apart_texts_that_share_a_tag)
{
    enum { COUNT = 3 * HASH_SEARCH_ROWS, DISTINCT = HASH_SEARCH_ROWS - 100 };
    Arena arena = {0};
    Text texts[COUNT];
    uint32_t tags[COUNT];
    for (uint32_t row = 0; row < COUNT; row++) {
        texts[row] = text_of(arena_format(&arena, "text %u", row % DISTINCT));
        tags[row] = UINT32_MAX - row % DISTINCT % 3; /* searches wrap round the table's end */
    }
    for (int borrows = 0; borrows < 2; borrows++) {
        TextSet set = {0};
        uint32_t numbers[COUNT];
        text_set_add_tagged(&set, texts, tags, COUNT, borrows, numbers);
        for (uint32_t row = 0; row < COUNT; row++)
            CU_ASSERT_EQUAL(numbers[row], row % DISTINCT);
        CU_ASSERT_EQUAL(text_set_entries(&set)[7].bytes == texts[7].bytes, borrows);
        text_set_destroy(&set);
    }
    arena_destroy(&arena);
}
