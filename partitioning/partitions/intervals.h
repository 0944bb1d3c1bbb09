/* intervals.h: the arithmetic of interval partitions. Intervals are counted from the origin. */
#pragma once
#include "proto/partition_scheme.h"

/* The interval of a key that is not below the origin. It may be MOST_INTERVALS or more. */
UInt128 interval_of_key(const PartitionScheme *scheme, Int128 key);
/* The least key of the interval; NULL if no type has so large a value. */
Value interval_start(const PartitionScheme *scheme, uint32_t interval);
