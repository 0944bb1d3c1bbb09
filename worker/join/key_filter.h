/* key_filter.h: what a join or a top-N knows about the keys it wants, for the scans below it.
 * A join publishes its filter once, and scans wait for it. A top-N's is ready from the start, lets
 * everything through at first, and narrows while scans use it. */
#pragma once
#include "worker/execution.h"

/* For a top-N's `prepare`. NULL keys always pass such a filter. */
void key_filter_open(KeyFilter *filter);
/* From now on, keys outside [min, max] may be dropped. Thread-safe; it never widens. */
void key_filter_narrow(KeyFilter *filter, int64_t min, int64_t max);
