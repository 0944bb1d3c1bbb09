/* early_aggregate.h: grouping a part of a join graph before the other joins, when an aggregate
 * follows them. The part must hold all the aggregates' arguments; it is grouped by every column
 * that is still needed, and the aggregate above merges its results. */
#pragma once
#include "coordinator/optimize/joins/join_tree.h"
#include "coordinator/optimize/plan_copy.h"

typedef struct EarlyAggregation {
    const JoinGraph *graph;
    PlanNode *node; /* the aggregate above the joins */
    RelationSet arguments;
} EarlyAggregation;

/* Returns false if that aggregate cannot be done early. */
bool early_aggregation_open(EarlyAggregation *early, const JoinGraph *graph, PlanNode *aggregate);

/* The tree with an aggregate on top, or NULL if that is wrong or leaves too many rows. */
const JoinTree *early_aggregation_try(const EarlyAggregation *early, const JoinTree *input);

/* Of two trees for the whole graph, the one that is cheaper along with the aggregate above. */
const JoinTree *early_aggregation_choose(const EarlyAggregation *early, const JoinTree *plain,
                                         const JoinTree *grouped);

/* Makes the aggregate over `input`, which is the plan for `set`, and changes the one above to
 * suit. Sets *map to take the columns that are still needed to their keys. */
PlanNode *early_aggregation_make(const EarlyAggregation *early, RelationSet set, PlanNode *input,
                                 ColumnMap *map);
