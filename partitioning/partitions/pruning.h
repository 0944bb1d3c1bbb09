/* pruning.h: which partitions may hold a row that a scan wants. */
#pragma once
#include "proto/plan.h"

#define NO_KEY_COLUMN UINT32_MAX

/* The column that the scan reads each partition key into, or NO_KEY_COLUMN. */
ColumnList scan_key_columns(Arena *arena, const ScanNode *scan);

/* Whether a row whose keys lie within the bounds, one per key, may be wanted. */
typedef bool KeyBoundsTest(const void *context, const ValueBounds *bounds);

/* Clears is_wanted[p] where the test refuses all that partition p of partitions_list may hold. */
void prune_by_bounds(Arena *arena, const PartitionScheme *scheme, const PartitionList *partitions,
                     KeyBoundsTest *test, const void *context, bool *is_wanted);

/* Likewise, for rows that meet all the conditions. */
void prune_by_conditions(Arena *arena, const PartitionScheme *scheme,
                         const PartitionList *partitions, const ColumnList *key_columns,
                         const ExprList *conditions, bool *is_wanted);

/* Which key a join filter on the column can prune the scan's partitions by, or SIZE_MAX. */
size_t scan_key_pruned_by(const ScanNode *scan, ColumnId column);
