/* all_gather.h: the workers that run an operator each give some bytes, and each gets everybody's.
 * It carries what is not rows: samples for range bounds, CSV boundaries. */
#pragma once
#include "worker/operator.h"

/* One server per worker calls it, and every worker of operator_workers(op) makes the same calls
 * for the operator. *parts has a text per worker, in their order, this worker's included. They are
 * aligned to 16 bytes, and lie in the server's arena. */
MUST_CHECK Status all_gather(Operator *op, Server *server, Text own, const Text **parts,
                             Error *err);
