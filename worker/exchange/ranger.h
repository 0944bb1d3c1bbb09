/* ranger.h: the workers that feed a range table queue agree on its bounds. */
#pragma once
#include "partitioning/range_bounds.h"
#include "worker/operator.h"

/* One server per worker calls it with the key columns of all the rows that its worker holds, in any
 * number of batches of any size. Every worker gets the same bounds, in the server's arena. */
MUST_CHECK Status ranger_find_bounds(Operator *send, Server *server, const Batch *keys,
                                     size_t batch_count, size_t destination_count,
                                     const RangeBounds **out, Error *err);
