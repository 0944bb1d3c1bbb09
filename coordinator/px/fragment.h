/* fragment.h: a subtree whose DFO is still open, and how its rows lie among the workers. */
#pragma once
#include "proto/plan.h"

typedef enum {
    SITE_ALL_WORKERS, /* each row on one of them; after a broadcast, on each */
    SITE_ONE_WORKER,
    SITE_ONE_SERVER, /* a serial scan, with only filters and projections above it */
    SITE_COORDINATOR
} Site;

/* Rows are where hashing some keys has put them. With no keys, they may be anywhere. */
typedef struct Hashing {
    LIST(ColumnList) keys; /* for each, the columns known to equal it */
    uint32_t block_bits;
    PlanNodeList adaptive_sends; /* which put them there only once hashing_rely_on says so */
} Hashing;

/* Rows are on the worker that has the partition of some keys, or will be once the pending scans are
 * told to read whole partitions. See partition_wise.h. */
typedef struct ByPartition {
    const PartitionScheme *scheme; /* NULL if they are not */
    Hashing keys;
    PlanNodeList pending_scans;
} ByPartition;

typedef struct Fragment {
    PlanNode *node;
    Site site;
    Hashing hashing;
    ByPartition by_partition;
    bool is_ordered;  /* worker by worker, the rows are in an order that the query asked for */
    bool is_shuffled; /* batches are no longer slices of their source */
} Fragment;

/* Where a subtree's rows are heading. */
typedef enum {
    GOAL_RESULT, /* only steps with one input lie above, so the coordinator may run them */
    GOAL_LOAD,   /* straight into a table or a file, in their order */
    GOAL_WORKERS
} Goal;

/* Runs a step with one input in that input's DFO. */
Fragment fragment_stack(PlanNode *node, Fragment input);
/* Records the columns that a step has made equal to the keys by which the rows lie. */
void fragment_note_assignments(Plan *plan, Fragment *fragment, const AssignmentList *assignments);

/* Whether one node has every row, so that no step needs them redistributed. */
bool fragment_is_together(const Plan *plan, const Fragment *fragment);

/* These end the DFO with a PLAN_SEND, and open another with its PLAN_RECEIVE. */
Fragment fragment_send(Plan *plan, Fragment fragment, Distribution distribution);
Fragment fragment_send_hash(Plan *plan, Fragment fragment, ExprList keys, uint32_t block_bits);
Fragment fragment_send_range(Plan *plan, Fragment fragment, SortKeyList keys, bool splits_ties);
Fragment fragment_send_to_coordinator(Plan *plan, Fragment fragment);
/* To the coordinator if the goal allows, and else to one worker. */
Fragment fragment_gather(Plan *plan, Fragment input, Goal goal);

/* How many low bits to leave out when hashing these keys, so that dense keys stay dense. */
uint32_t hashing_block_bits(const Plan *plan, const ExprList *keys);

/* For a step that needs the rows to be exactly where the hashing says. */
void hashing_rely_on(const Hashing *hashing);
/* Whether rows that agree on `keys` agree on those of the hashing. */
bool hashing_is_within(const Hashing *hashing, const AssignmentList *keys);
/* The same, but if it says yes, the rows of each group are sure to be on one worker. */
bool hashing_rely_on_groups(const Hashing *hashing, const AssignmentList *keys);

/* Whether `expr` is a column that equals key number `key`. */
bool hashing_key_is(const Hashing *hashing, size_t key, const Expr *expr);
/* Records that `column` equals `expr` in every row. */
void hashing_note_equal(Arena *arena, Hashing *hashing, const Expr *expr, ColumnId column);
/* A copy that can take notes of its own. */
Hashing hashing_copy(Arena *arena, const Hashing *hashing);
