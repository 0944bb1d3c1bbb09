/* tally.h: counts things that are made and later freed. */
#pragma once
#include <stdatomic.h>
#include <stdint.h>

typedef struct Tally {
    uint64_t allocated, current, high_water;
} Tally;

/* Thread-safe. A zeroed one is ready. */
typedef struct SharedTally {
    _Atomic uint64_t allocated, current, high_water;
} SharedTally;

static inline void tally_allocate(SharedTally *tally)
{
    tally->allocated++;
    const uint64_t current = ++tally->current;
    uint64_t seen = tally->high_water;
    while (seen < current && !atomic_compare_exchange_weak(&tally->high_water, &seen, current))
        continue;
}

static inline void tally_free(SharedTally *tally)
{
    tally->current--;
}

/* In this order, `current` is never above `allocated`. */
static inline Tally tally_read(const SharedTally *tally)
{
    const uint64_t current = tally->current;
    return (Tally){tally->allocated, current, tally->high_water};
}
