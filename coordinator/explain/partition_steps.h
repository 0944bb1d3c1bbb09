/* partition_steps.h: what the plan table says of partitions. Texts live in the plan's arena. */
#pragma once
#include "proto/plan.h"

typedef struct PartitionStep {
    const char *iterator; /* such as "PARTITION RANGE ALL" */
    const char *start, *stop;
} PartitionStep;

/* The filter use by which a scan prunes partitions as it starts, or NULL. */
const FilterUse *partition_pruning_use(const Plan *plan, const PlanNode *scan);
/* For a scan of a partitioned table. `filter_name` is that of its pruning filter, if it has one. */
PartitionStep partition_step(const Plan *plan, const PlanNode *scan, const char *filter_name);

/* If every step of the subtree works on whole partitions: its first scan. Otherwise NULL. */
const PlanNode *partition_wise_first_scan(const PlanNode *node);
