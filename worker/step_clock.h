/* step_clock.h: shares one server's time among the steps that it works at.
 *
 * A batch can pass a step in less time than it takes to read the clock a few times. So while
 * batches pass quickly, the clock times a few laps and then skips many, and the skipped time is
 * shared out as the timed laps were. The time between two switches is always exact in total. */
#pragma once
#include "common/compiler.h"

#include <stdatomic.h>

enum { STEP_CLOCK_MOST_SHARES = 24 };

/* Nanoseconds. Only the server writes one, but a view may read it while it runs. */
typedef _Atomic uint64_t TimeAccount;

typedef struct TimeShare {
    TimeAccount *account;
    uint64_t timed_ns;
} TimeShare;

/* Zeroed, it charges nobody. */
typedef struct StepClock {
    bool times_every_lap;
    _Atomic(TimeAccount *) account; /* which the time since `read_at_ns` is going to */
    _Atomic uint64_t read_at_ns;
    bool is_skipping;
    uint32_t laps_to_skip, timed_laps;
    uint64_t timing_since_ns;
    size_t share_count;
    TimeShare shares[STEP_CLOCK_MOST_SHARES]; /* since the last switch */
} StepClock;

/* For a step or a wait that starts or ends: charges the time from now on to the account, or to
 * nobody if it is NULL. Returns the account before. The clock forgets all earlier ones. */
TimeAccount *step_clock_switch(StepClock *clock, TimeAccount *account);

/* The slow half of step_clock_lap. */
void step_clock_time_lap(StepClock *clock);

/* As step_clock_switch, for a batch that goes from one step to another. The account must last
 * until the next switch. */
static inline TimeAccount *step_clock_lap(StepClock *clock, TimeAccount *account)
{
    TimeAccount *before = atomic_load_explicit(&clock->account, memory_order_relaxed);
    if (clock->laps_to_skip > 0)
        clock->laps_to_skip--;
    else
        step_clock_time_lap(clock);
    atomic_store_explicit(&clock->account, account, memory_order_relaxed);
    return before;
}

/* What the account has, with the time that is running for it. Any thread may call it. */
uint64_t step_clock_read(const StepClock *clock, const TimeAccount *account);
