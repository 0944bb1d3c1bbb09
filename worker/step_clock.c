#include "worker/step_clock.h"

#include "common/clock.h"

enum {
    TIMED_LAPS = 16,
    /* A round then has a prime number of laps, so it keeps in step with no chain of steps. */
    SKIPPED_LAPS = 524,
    /* Laps this long on average are all timed: reading the clock is lost in them. */
    SLOW_LAP_NS = 10000
};

static void charge(TimeAccount *account, uint64_t time_ns)
{
    if (account != NULL)
        atomic_store_explicit(account,
                              atomic_load_explicit(account, memory_order_relaxed) + time_ns,
                              memory_order_relaxed);
}

static void add_to_share(StepClock *clock, TimeAccount *account, uint64_t time_ns)
{
    size_t index = 0;
    while (index < clock->share_count && clock->shares[index].account != account)
        index++;
    if (index == STEP_CLOCK_MOST_SHARES)
        return;
    if (index == clock->share_count)
        clock->shares[clock->share_count++] = (TimeShare){account, 0};
    clock->shares[index].timed_ns += time_ns;
}

static void share_out(const StepClock *clock, uint64_t time_ns)
{
    uint64_t timed_ns = 1;
    for (size_t index = 0; index < clock->share_count; index++)
        timed_ns += clock->shares[index].timed_ns;
    const double scale = (double)time_ns / (double)timed_ns;
    for (size_t index = 0; index < clock->share_count; index++)
        charge(clock->shares[index].account,
               (uint64_t)((double)clock->shares[index].timed_ns * scale));
}

/* Charges the time since the last reading, and returns this one. */
static uint64_t settle(StepClock *clock)
{
    const uint64_t now_ns = clock_now_ns();
    const uint64_t time_ns =
        now_ns - atomic_load_explicit(&clock->read_at_ns, memory_order_relaxed);
    atomic_store_explicit(&clock->read_at_ns, now_ns, memory_order_relaxed);
    TimeAccount *account = atomic_load_explicit(&clock->account, memory_order_relaxed);
    if (clock->is_skipping) {
        share_out(clock, time_ns);
    } else {
        charge(account, time_ns);
        add_to_share(clock, account, time_ns);
    }
    return now_ns;
}

static void start_timing(StepClock *clock, uint64_t now_ns)
{
    clock->is_skipping = false;
    clock->laps_to_skip = clock->timed_laps = 0;
    clock->timing_since_ns = now_ns;
}

TimeAccount *step_clock_switch(StepClock *clock, TimeAccount *account)
{
    TimeAccount *before = atomic_load_explicit(&clock->account, memory_order_relaxed);
    if (before == NULL && account == NULL)
        return NULL;
    start_timing(clock, settle(clock));
    clock->share_count = 0;
    atomic_store_explicit(&clock->account, account, memory_order_relaxed);
    return before;
}

void step_clock_time_lap(StepClock *clock)
{
    const uint64_t now_ns = settle(clock);
    if (!clock->is_skipping && ++clock->timed_laps < TIMED_LAPS)
        return;
    const bool may_skip = !clock->is_skipping && !clock->times_every_lap &&
                          clock->share_count < STEP_CLOCK_MOST_SHARES &&
                          now_ns - clock->timing_since_ns < (uint64_t)TIMED_LAPS * SLOW_LAP_NS;
    start_timing(clock, now_ns);
    clock->is_skipping = may_skip;
    clock->laps_to_skip = may_skip ? SKIPPED_LAPS : 0;
}

uint64_t step_clock_read(const StepClock *clock, const TimeAccount *account)
{
    const uint64_t charged_ns = *account;
    if (clock->account != account)
        return charged_ns;
    const uint64_t read_at_ns = clock->read_at_ns;
    return charged_ns + (clock_now_ns() - read_at_ns);
}
