/* partition_wise.h: steps that need no table queue because each worker has whole partitions. */
#pragma once
#include "coordinator/px/fragment.h"

typedef LIST(const JoinKey *) JoinKeyRefs;

/* The rows of a parallel scan, which may yet be divided by partition. */
Fragment partition_wise_scan(Plan *plan, PlanNode *scan);

/* Makes the scans below read whole partitions, as `by_partition` supposes. */
void partition_wise_commit(Fragment *fragment);
/* What that would cost: the work, over the whole cluster, of the workers that it leaves idle for
 * each nanosecond of work on the fragment's rows. */
double partition_wise_idle_share(const Plan *plan, const Fragment *fragment);

/* For each partition key of input `side`, the join key that equals it. Empty unless all do. */
JoinKeyRefs partition_wise_join_keys(Plan *plan, const JoinNode *join, const Fragment inputs[2],
                                     size_t side);
/* Whether both inputs are partitioned alike, on keys that the join equates. */
bool partition_wise_join_is_full(Plan *plan, const JoinNode *join, const Fragment inputs[2]);

/* Sends each row to the worker that has the partition of its keys. */
Fragment fragment_send_partition(Plan *plan, Fragment fragment, const PartitionScheme *scheme,
                                 ExprList keys);
/* Brings the rows of each partition of a load's table to one worker. */
Fragment partition_wise_load(Plan *plan, const LoadNode *load, Fragment input);
/* Whether the load would otherwise write many small extents. */
bool partition_wise_load_pays(const Plan *plan, const LoadNode *load, const Fragment *input);
