/* spilled_window.h: a window step whose rows have gone through an external sort. Servers take
 * slices of whole partitions. A partition that outweighs a slice is computed in parts (parts.h) and
 * read twice: first for the parts' totals, then for the results. If its calls do not allow that, it
 * must fit in memory. */
#pragma once
#include "worker/sort/external_sort.h"
#include "worker/window/compute.h"

typedef struct SpilledWindow SpilledWindow;

/* In `prepare`. */
RETURNS_NONNULL SpilledWindow *spilled_window_create(Operator *op, const WindowShape *shape);
void spilled_window_destroy(SpilledWindow *window);

/* Every server calls it, as a crew of one, having spilled all its rows. */
MUST_CHECK Status spilled_window_run(SpilledWindow *window, ExternalSort *sort, Crew *crew,
                                     Error *err);
