/* aggregate_state.h: what the two phases of GROUP BY share. */
#pragma once
#include "common/expressions/evaluator.h"
#include "worker/aggregate/contests.h"
#include "worker/aggregate/group_table.h"
#include "worker/spill/hash_partitions.h"

/* A hashed table of this many groups still fits the processor's cache. */
enum { CACHED_GROUPS = 60000 };

typedef struct Aggregation {
    ExprList exprs; /* the keys, then the arguments */
    const size_t *positions;
    size_t text_key_count;
    size_t expected_groups, partition_count;
    bool has_only_totals;
    WorkArea *area;
    atomic_size_t partitions_taken;
    atomic_size_t groups_taken, finished_readers; /* of one table that all the servers emit */
    atomic_bool has_partitions;
} Aggregation;

/* A table whose memory is charged to the work area, with as much again for it to double. */
typedef struct ChargedTable {
    GroupTable groups;
    WorkClaim claim;
} ChargedTable;

typedef struct AggregationLocal {
    Evaluator *evaluator;
    Contests *contests;
    ChargedTable table, merge_table;
    GroupTable run_table;
    HashPartitions *partitions; /* absent until needed */
    SpillFile *file;            /* likewise */
    RowBuffer *staged;          /* likewise; groups on their way to the partitions */
    size_t rows_to_bypass, rows_set_aside, compaction_rows;
    size_t marked_groups, marked_rows;      /* the table's, when its growth was last noted */
    size_t final_groups, final_state_bytes; /* the table's, when the input ended */
    size_t overflow_rows; /* the merge table's, when it last had to be split; else 0 */
    bool has_had_trial;
    Arena scratch;
} AggregationLocal;

/* A server at work. */
typedef struct Grouper {
    Operator *op;
    Server *server;
    Aggregation *shared;
    AggregationLocal *local;
    Flow flow;
} Grouper;

/* What a table may take, however short the work area is. */
size_t grouper_assured_bytes(const Grouper *grouper);
/* Whether the work area lacks the room for every server's `bytes` to double. */
bool grouper_cannot_double(const Grouper *grouper, size_t bytes);

void grouper_renew_table(const Grouper *grouper, ChargedTable *table, size_t expected_groups);
void grouper_drop_table(const Grouper *grouper, ChargedTable *table);
/* Charges what the table has grown by, and says whether it must make way. */
bool grouper_table_is_too_large(const Grouper *grouper, ChargedTable *table);

/* Gives the table's groups to a sink, whose context is the grouper. */
MUST_CHECK Status grouper_drain(Grouper *grouper, const GroupTable *table, RowSink *sink,
                                Error *err);
/* Sinks of groups: the step above, the server's two tables, and its partitions. */
RowSink grouper_emit, grouper_merge_into_table, grouper_add_to_merge_table, grouper_set_aside;

/* They spill to the server's file. */
HashPartitions *grouper_create_partitions(const Grouper *grouper, size_t count);
/* Each depth has a hash of its own. */
MUST_CHECK Status grouper_scatter(const Grouper *grouper, const Batch *groups,
                                  HashPartitions *partitions, unsigned depth, Error *err);
/* Moves the groups that wait in `staged` to the server's partitions. */
MUST_CHECK Status grouper_scatter_staged(Grouper *grouper, Error *err);

/* Between batches: keeps the server's partitions within bounds, by merging or spilling them. */
MUST_CHECK Status grouper_review_partitions(Grouper *grouper, Error *err);
/* Every server calls it once its input has ended. Emits each group once. */
MUST_CHECK Status grouper_finish(Grouper *grouper, Error *err);
