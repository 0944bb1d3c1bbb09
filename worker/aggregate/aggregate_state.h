/* aggregate_state.h: what the two phases of GROUP BY share: aggregate.c, and group_merge.c. */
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
    size_t marked_groups, marked_rows; /* the table's, when its growth was last noted */
    size_t final_groups;               /* the table's, when the input ended */
    size_t overflow_rows;              /* the merge table's, when it last had to be split; else 0 */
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

void grouper_renew_table(const Grouper *grouper, ChargedTable *table, size_t expected_groups);
void grouper_drop_table(const Grouper *grouper, ChargedTable *table);
/* Charges what the table has grown by, and says whether it must make way. */
bool grouper_table_is_too_large(const Grouper *grouper, ChargedTable *table);

/* Gives the table's groups to a sink, whose context is the grouper. */
MUST_CHECK Status grouper_drain(Grouper *grouper, const GroupTable *table, RowSink *sink,
                                Error *err);
/* Sinks of groups: the step above, the server's own table, and its partitions. */
RowSink grouper_emit, grouper_merge_into_table, grouper_set_aside;

/* Between batches: keeps the server's partitions within bounds, by merging or spilling them. */
MUST_CHECK Status grouper_review_partitions(Grouper *grouper, Error *err);
/* Every server calls it once its input has ended. Emits each group once. */
MUST_CHECK Status grouper_finish(Grouper *grouper, Error *err);
