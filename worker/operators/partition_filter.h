/* partition_filter.h: prunes a scan's partitions by the join filters on their keys. */
#pragma once
#include "worker/execution.h"

/* For a scan whose filters are ready. Says, by ExtentRef.number, which of its extents may have a
 * row that they pass. NULL if no filter is on a partition key. It lives in the server's arena. */
const bool *partition_filter_extents(Operator *op, Server *server);
