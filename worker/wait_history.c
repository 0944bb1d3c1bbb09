#include "worker/wait_history.h"

enum { NARROWEST_SLICE_NS = 1 << 14 };

static uint64_t slice_ns_of(const WaitHistory *history)
{
    return (uint64_t)NARROWEST_SLICE_NS << history->doublings;
}

static void widen_to_reach(WaitHistory *history, uint64_t end_ns)
{
    enum { HALF = TIMELINE_MOST_SLICES / 2 };
    for (; slice_ns_of(history) * TIMELINE_MOST_SLICES < end_ns; history->doublings++) {
        for (size_t slice = 0; slice < HALF; slice++)
            for (PauseKind kind = 0; kind < PAUSE_KIND_COUNT; kind++)
                history->waited_ns[slice][kind] =
                    history->waited_ns[2 * slice][kind] + history->waited_ns[2 * slice + 1][kind];
        memset(&history->waited_ns[HALF], 0, sizeof history->waited_ns / 2);
    }
}

static PauseKind pause_kind_of(WaitEvent event)
{
    switch (event) {
    case WAIT_TABLE_QUEUE:
        return PAUSE_FOR_ROWS;
    case WAIT_SEND_BLOCKED:
        return PAUSE_FOR_CONSUMER;
    case WAIT_TEMP_READ:
    case WAIT_TEMP_WRITE:
        return PAUSE_FOR_DISK;
    default:
        return PAUSE_FOR_OTHERS;
    }
}

void wait_history_add(WaitHistory *history, WaitEvent event, uint64_t from_ns, uint64_t to_ns)
{
    widen_to_reach(history, to_ns);
    const uint64_t slice_ns = slice_ns_of(history);
    const PauseKind kind = pause_kind_of(event);
    for (uint64_t slice = from_ns / slice_ns; slice * slice_ns < to_ns; slice++)
        history->waited_ns[slice][kind] +=
            MIN(to_ns, (slice + 1) * slice_ns) - MAX(from_ns, slice * slice_ns);
}

Timeline wait_history_timeline(WaitHistory *history, Arena *arena, uint64_t elapsed_ns)
{
    widen_to_reach(history, elapsed_ns);
    const uint64_t slice_ns = slice_ns_of(history);
    const size_t count = (elapsed_ns + slice_ns - 1) / slice_ns;
    TimeSlice *slices = ARENA_ZEROED(arena, TimeSlice, count);
    for (size_t slice = 0; slice < count; slice++) {
        const uint64_t length_ns = MIN(slice_ns, elapsed_ns - slice * slice_ns);
        for (PauseKind kind = 0; kind < PAUSE_KIND_COUNT; kind++)
            if (history->waited_ns[slice][kind] > 0)
                slices[slice].percents[kind] =
                    (uint8_t)((history->waited_ns[slice][kind] * 100 + length_ns / 2) / length_ns);
    }
    return (Timeline){.slice_ns = slice_ns, .slices = slices, .slice_count = count};
}
