/* group_table.h: groups and their aggregates, for one thread. The batches that go in and come out
 * have the node's keys and then a column per aggregate. */
#pragma once
#include "worker/aggregate/accumulator.h"
#include "worker/aggregate/group_index.h"

typedef struct GroupTable {
    Arena arena;
    size_t key_count, aggregate_count;
    GroupIndex index;
    Accumulator *accumulators;
    size_t group_count, rows_added;
    Grouping last_grouping; /* of the last rows added, in their scratch arena */
} GroupTable;

/* Without keys it has one group from the start. A zeroed table may be destroyed too.
 * `spare_bytes` bounds what it takes ahead of its groups, as an array does. */
GroupTable group_table_create(const Plan *plan, const AggregateNode *node, size_t expected_groups,
                              size_t spare_bytes);
void group_table_destroy(GroupTable *table);
size_t group_table_memory(const GroupTable *table);
/* The part of that which the aggregates' states take. */
size_t group_table_state_bytes(const GroupTable *table);

/* The aggregates' columns hold their arguments or, if `is_merge`, their results for other rows. The
 * tags of the text keys may follow them (see key_packer_split). */
MUST_CHECK Status group_table_add(GroupTable *table, const Batch *rows, bool is_merge,
                                  Arena *scratch, Error *err);
/* Valid until the table next changes. */
MUST_CHECK Status group_table_read(const GroupTable *table, size_t first, size_t count,
                                   Arena *arena, Batch *out, Error *err);

/* Aggregates each run of rows with one key, in place of whatever the table held. The key is exact,
 * fits 64 bits and is never NULL. *out is valid until the table next changes. */
MUST_CHECK Status group_table_fold_runs(GroupTable *table, const Batch *rows, Arena *arena,
                                        Batch *out, Error *err);
