/* A server's accounts of its time: by step, and as a timeline. */
#include "common/clock.h"
#include "tests/unit/unit.h"
#include "worker/step_clock.h"
#include "worker/wait_history.h"

UNIT_TEST(step_clock, skipped_laps_are_shared_as_the_timed_ones_were)
{
    enum { SKIPPED_NS = 1000000000 };
    TimeAccount light = 0;
    TimeAccount heavy = 0;
    StepClock clock = {.account = &light,
                       .read_at_ns = clock_now_ns() - SKIPPED_NS,
                       .is_skipping = true,
                       .share_count = 2,
                       .shares = {{&light, 1000000}, {&heavy, 3000000}}};
    step_clock_switch(&clock, NULL);
    CU_ASSERT(light + heavy >= SKIPPED_NS - SKIPPED_NS / 1000);
    CU_ASSERT_DOUBLE_EQUAL((double)heavy / (double)light, 3, 0.001);
}

UNIT_TEST(step_clock, laps_neither_lose_nor_invent_time)
{
    TimeAccount accounts[3] = {0};
    StepClock clock = {0};
    const uint64_t before_ns = clock_now_ns();
    step_clock_switch(&clock, &accounts[0]);
    const uint64_t first_ns = clock_now_ns();
    for (size_t lap = 1; lap < 100000; lap++)
        step_clock_lap(&clock, &accounts[lap % COUNT_OF(accounts)]);
    const uint64_t last_ns = clock_now_ns();
    step_clock_switch(&clock, NULL);
    const uint64_t charged_ns = accounts[0] + accounts[1] + accounts[2];
    CU_ASSERT(charged_ns <= clock_now_ns() - before_ns);
    CU_ASSERT(charged_ns >= (last_ns - first_ns) / 100 * 98);
    CU_ASSERT(accounts[1] > 0 && accounts[2] > 0);
}

UNIT_TEST(wait_history, waits_keep_their_places_as_slices_widen)
{
    const uint64_t slice_ns = 1 << 20;
    WaitHistory history = {0};
    wait_history_add(&history, WAIT_SEND_BLOCKED, 0, slice_ns / 4);
    wait_history_add(&history, WAIT_TEMP_READ, slice_ns / 2, 2 * slice_ns);
    wait_history_add(&history, WAIT_TABLE_QUEUE, 100 * slice_ns, 100 * slice_ns + slice_ns / 4);
    Arena arena = {0};
    const Timeline timeline =
        wait_history_timeline(&history, &arena, 100 * slice_ns + slice_ns / 2);
    const TimeSlice expected[101] = {[0] = {{[PAUSE_FOR_CONSUMER] = 25, [PAUSE_FOR_DISK] = 50}},
                                     [1] = {{[PAUSE_FOR_DISK] = 100}},
                                     [100] = {{[PAUSE_FOR_ROWS] = 50}}};
    CU_ASSERT_EQUAL(timeline.slice_ns, slice_ns);
    CU_ASSERT(timeline.slice_count == COUNT_OF(expected) &&
              memcmp(timeline.slices, expected, sizeof expected) == 0);
    arena_destroy(&arena);
}
