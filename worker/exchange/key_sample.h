/* key_sample.h: a look at the keys that a hash send will route, before its input has run. */
#pragma once
#include "partitioning/heavy_keys.h"
#include "worker/operator.h"

/* Reads a few runs of rows from all over this worker's share of the keys' source. The census is
 * empty if they have no source, or a small one. Only a team's first server may call it. */
KeyCensus key_sample_take(const Operator *send, Server *server);
