/* ranger.h: the workers that feed a range table queue agree on its bounds. */
#pragma once
#include "partitioning/range_bounds.h"
#include "worker/spill/shelf.h"

/* One server per worker calls it with all the rows that its worker holds, and the positions of the
 * keys in them. Every worker gets the same bounds, in the server's arena. */
MUST_CHECK Status ranger_find_bounds(Operator *send, Server *server, const PieceList *pieces,
                                     const size_t *key_positions, size_t destination_count,
                                     const RangeBounds **out, Error *err);
