/* listing.h: the partitions that a table has now, its interval partitions included. */
#pragma once
#include "proto/plan.h"

/* The partition number of each extent. */
RETURNS_NONNULL uint32_t *partition_numbers(Arena *arena, const PartitionScheme *scheme,
                                            const ExtentList *extents);

/* The declared partitions, then the intervals that have extents. A partition's place in this list,
 * counted from 1, is the position that users see. */
PartitionList partitions_list(Arena *arena, const PartitionScheme *scheme,
                              const ExtentList *extents);
/* The place in that list of each extent's partition. */
RETURNS_NONNULL uint32_t *partition_places(Arena *arena, const PartitionList *partitions,
                                           const ExtentList *extents);
/* NULL if none has the name. */
const Partition *partitions_find(const PartitionList *partitions, const char *name);
/* Whether the name has the form of an interval partition's. */
bool is_interval_partition_name(const char *name);

/* Whether each partition has one of the tags. */
RETURNS_NONNULL bool *partitions_tagged(Arena *arena, const PartitionList *partitions,
                                        const TagList *tags);
/* The extents that have one of the tags. */
ExtentList partition_extents(Arena *arena, const ExtentList *extents, const TagList *tags);

/* A range's bound or a list's values, as SQL would write them. NULL for a hash partition. */
const char *partition_values_text(Arena *arena, const PartitionScheme *scheme,
                                  const Partition *partition);
