/* recursion.h: what other operators must know of recursive WITH. */
#pragma once
#include "worker/operator.h"

/* Whether a streaming recursion's rows pass through the operator, which then must not put any off:
 * the recursion would end without them. It may be asked in `prepare`. */
bool recursion_streams_through(const Operator *op);
