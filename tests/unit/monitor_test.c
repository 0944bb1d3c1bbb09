#include "coordinator/monitor/monitor_state.h"
#include "tests/unit/unit.h"

static void add_cursor(CursorCache *cache, const char *sql, uint64_t variant, size_t limit_bytes)
{
    Cursor *cursor = cursor_create(sql_id_of(text_of(sql)), variant, text_of(sql), &(PlanTable){0});
    cursor_cache_add(cache, cursor, limit_bytes);
    cursor_release(cursor);
}

static const Cursor *child_of(const CursorCache *cache, const char *sql, uint32_t first_number)
{
    return cursor_cache_child(cache, sql_id_of(text_of(sql)), first_number);
}

UNIT_TEST(monitor, the_least_recently_used_cursor_gives_way)
{
    CursorCache cache = {0};
    add_cursor(&cache, "first", 0, SIZE_MAX);
    add_cursor(&cache, "second", 0, SIZE_MAX);
    const size_t room_for_two = cache.bytes;
    Cursor *held = cursor_cache_use(&cache, sql_id_of(text_of("first")), 0);
    add_cursor(&cache, "third", 0, room_for_two);
    CU_ASSERT(child_of(&cache, "first", 0) == held && child_of(&cache, "second", 0) == NULL);
    CU_ASSERT(cache.bytes == room_for_two);

    cursor_cache_clear(&cache);
    CU_ASSERT(cache.bytes == 0 && text_equal(held->text, text_of("first")));
    cursor_release(held);
}

UNIT_TEST(monitor, children_keep_their_numbers_when_an_older_one_goes)
{
    CursorCache cache = {0};
    add_cursor(&cache, "text", 10, SIZE_MAX);
    add_cursor(&cache, "text", 20, SIZE_MAX);
    add_cursor(&cache, "text", 30, cache.bytes);
    CU_ASSERT(child_of(&cache, "text", 0)->child_number == 1);
    CU_ASSERT(child_of(&cache, "text", 2)->variant == 30);
    CU_ASSERT(child_of(&cache, "text", 3) == NULL);
    cursor_cache_clear(&cache);
}

UNIT_TEST(monitor, a_downgrade_is_banded_by_the_share_that_was_lost)
{
    static const struct {
        uint32_t granted_of_16;
        DowngradeBand band;
    } cases[] = {{16, NOT_DOWNGRADED},     {15, DOWNGRADED_1_TO_25}, {12, DOWNGRADED_25_TO_50},
                 {9, DOWNGRADED_25_TO_50}, {8, DOWNGRADED_50_TO_75}, {2, DOWNGRADED_75_TO_99},
                 {1, DOWNGRADED_TO_SERIAL}};
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        CU_ASSERT(downgrade_band((ServerGrant){.requested_dop = 16,
                                               .granted_dop = cases[index].granted_of_16}) ==
                  cases[index].band);
}
