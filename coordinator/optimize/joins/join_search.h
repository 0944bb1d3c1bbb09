/* join_search.h: finds a cheap tree for a join graph. */
#pragma once
#include "coordinator/optimize/joins/early_aggregate.h"

/* `early` is NULL where no aggregate can be done early. */
const JoinTree *join_search(const JoinGraph *graph, const EarlyAggregation *early);
