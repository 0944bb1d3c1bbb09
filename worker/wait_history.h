/* wait_history.h: when a server waited, in a fixed number of slices that widen as time passes.
 * Times count from the server's start. Its user does the locking. */
#pragma once
#include "proto/statistics.h"

/* Zeroed, it is empty. */
typedef struct WaitHistory {
    uint32_t doublings; /* of the slices' width */
    uint64_t waited_ns[TIMELINE_MOST_SLICES][PAUSE_KIND_COUNT];
} WaitHistory;

void wait_history_add(WaitHistory *history, WaitEvent event, uint64_t from_ns, uint64_t to_ns);
/* All but its `start_ns`, in the arena. */
Timeline wait_history_timeline(WaitHistory *history, Arena *arena, uint64_t elapsed_ns);
