/* partition_views.h: what other views need to know of partitions. */
#pragma once
#include "coordinator/views/view.h"

/* A partition, with its part of a segment. */
typedef struct PartitionSegment {
    Partition partition;
    ExtentList extents;
} PartitionSegment;
typedef LIST(PartitionSegment) PartitionSegmentList;

/* In the order of their positions. A table that is not partitioned has one, without a name. */
PartitionSegmentList partition_segments(Arena *arena, const Table *table);
/* The same for the entries of one of its indexes. */
PartitionSegmentList index_segments(Arena *arena, const Table *table, const Table *entries);
