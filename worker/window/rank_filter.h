/* rank_filter.h: drops rows that cannot rank among the first few of their partition, before they
 * are sent or sorted. For each partition it keeps the best values of the order's first key that it
 * has seen. It may let any row through. One thread uses a filter. */
#pragma once
#include "worker/aggregate/group_index.h"

typedef struct RankFilter {
    const WindowNode *node;
    GroupIndex partitions;
    Buffer heaps; /* by partition: rank_limit values, the worst on top */
    size_t rows_seen, rows_kept, rows_to_pass;
    Type order_type;
    bool is_given_up;
} RankFilter;

RankFilter rank_filter_create(Arena *arena, const Plan *plan, const WindowNode *node);
void rank_filter_destroy(RankFilter *filter);

/* `keys` has a vector for each key of the node. */
Batch rank_filter_apply(RankFilter *filter, const Batch *batch, const Vector *keys, Arena *scratch);
