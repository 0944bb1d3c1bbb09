/* plan.h: a statement's plan. One tree serves from binding to execution: the binder builds it, the
 * optimizer rewrites it, the parallel planner adds table queues, and workers read a decoded copy.
 * It lives in an arena, and holds no run state.
 *
 * Columns are named by ColumnId. An id is defined by exactly one node, and nodes above pass it on
 * by listing it in their `outputs`. */
#pragma once
#include "common/expressions/expr.h"
#include "proto/csv_options.h"
#include "proto/index_access.h"
#include "proto/partition_scheme.h"
#include "proto/stored_rows.h"
#include "proto/window_call.h"

typedef struct Table Table;
typedef struct ExportNode ExportNode;
typedef struct PlanNode PlanNode;
typedef LIST(PlanNode *) PlanNodeList;

typedef struct PlanColumn {
    const char *name; /* for people; may be NULL */
    Type type;
    /* Exact classes: where the optimizer expects the values to lie. A hint, never relied on. */
    bool has_range;
    int64_t min, max;
    /* On the coordinator alone: estimates where the column is defined, or 0 if there are none. */
    double distinct_count, stored_bytes;
} PlanColumn;

/* Defines `column` as the value of `expr`. */
typedef struct Assignment {
    ColumnId column;
    const Expr *expr;
} Assignment;
typedef LIST(Assignment) AssignmentList;

/* Drops rows whose `column`, of an exact class, is NULL or not among the keys of a join's build
 * side. It may let others through. The join's build side must run before the node that uses it.
 * A sort with a limit makes one too: its bound on the first key, which tightens as it runs. */
typedef struct FilterUse {
    uint32_t filter_id;
    ColumnId column;
} FilterUse;
typedef LIST(FilterUse) FilterUseList;

typedef struct ScanPartitions {
    const PartitionScheme *scheme; /* NULL unless it reads a partitioned table's rows */
    /* The rest is on the coordinator alone. */
    ExtentList table_extents; /* all, which say what interval partitions there are */
    TagList named_tags;       /* those that the statement names, if any */
    uint32_t first, last;     /* the positions read, from 1, after pruning; 0 for none */
    bool is_all;
} ScanPartitions;

typedef struct ScanNode {
    const Table *table; /* on the coordinator alone */
    bool is_serial;     /* likewise: one server reads it, even in a parallel plan */
    const char *table_name, *alias;
    ExtentList extents; /* shared with the table, so never changed in place */
    ScanPartitions partitions;
    RowStore store;
    const RowSet *only_rows;       /* NULL unless it gives only these */
    const IndexAccess *access;     /* NULL unless an index finds its rows */
    struct ExternalScan *external; /* NULL unless it reads users' files */
    ColumnList columns;            /* all that it reads, for its conditions too */
    LIST(uint32_t) ordinals;       /* where each stands in the table; see ORDINAL_ROW_ID too */
    /* For the workers' caches. */
    uint32_t table_id;
    double table_row_bytes, read_row_bytes; /* of all its columns, and of those that it reads */
} ScanNode;

typedef struct ValuesNode {
    const char *name; /* of the system view that the rows came from, or NULL */
    ColumnList columns;
    size_t row_count;
    Value *values; /* row by row */
} ValuesNode;

typedef struct SeriesNode {
    ColumnId column;
    int64_t start, step;
    uint64_t row_count;
} SeriesNode;

/* A PLAN_CHECK verifies the file's footer, and the chunks that start within these bytes. */
typedef struct FilePiece {
    uint64_t file_id, offset, length;
} FilePiece;
typedef LIST(FilePiece) FilePieceList;

typedef enum {
    CSV_GIVES_ROWS,   /* the input's columns, and then the file's name */
    CSV_GIVES_FACTS,  /* one column: from each server, the bytes of its CsvFacts */
    CSV_GIVES_REJECTS /* a column for each CsvRejectColumn */
} CsvPurpose;

typedef struct CsvSource CsvSource;

typedef struct CsvNode {
    const struct CsvInput *input;
    CsvPurpose purpose;
    ColumnList columns; /* only those among its outputs are converted */
    CsvSource *source;  /* on the coordinator alone */
} CsvNode;

/* Input 0 is the left side and input 1 the right. */
typedef enum {
    JOIN_INNER,
    JOIN_LEFT,
    JOIN_FULL,
    JOIN_SEMI,   /* left rows that have a match */
    JOIN_ANTI,   /* left rows that have none */
    JOIN_MARK,   /* every left row once, with `mark` true if it has a match, else false */
    JOIN_SINGLE, /* as LEFT, but a second match is an error; builds on the right */
} JoinKind;

typedef struct JoinKey {
    const Expr *sides[2]; /* of one class and scale */
    bool nulls_match;
    uint32_t filter_id; /* the filter made from the build side's values, or 0 */
} JoinKey;

/* A pair of rows matches if the keys are equal and the node's conditions hold. */
typedef struct JoinNode {
    JoinKind kind;
    LIST(JoinKey) keys;
    ColumnId mark;
    uint32_t build_input;
    /* Each worker builds from a part of the rows, so workers merge their filters. */
    bool is_build_partial;
    bool is_merge; /* both inputs come sorted by the keys, the build side from one server */
    bool is_loop;  /* a hint has asked that every pair be compared */
} JoinNode;

typedef enum {
    AGGREGATE_COUNT_ROWS, /* no argument */
    AGGREGATE_COUNT,
    AGGREGATE_SUM,
    AGGREGATE_SUM_COUNTS, /* a SUM that gives 0 for no rows */
    AGGREGATE_MIN,
    AGGREGATE_MAX,
    AGGREGATE_PRODUCT, /* of doubles */
    AGGREGATE_BIT_AND,
    AGGREGATE_BIT_OR,
    AGGREGATE_BIT_XOR,
    /* These four merge states that are held as text: see common/aggregates. */
    AGGREGATE_MOMENTS,
    AGGREGATE_COMOMENTS,
    AGGREGATE_HIGHER_MOMENTS,
    AGGREGATE_SKETCH,
    AGGREGATE_CONCATENATE, /* texts run together, in any order */
    AGGREGATE_ANY          /* the first value met that is not NULL, if there is one */
} AggregateKind;

/* SQL's other aggregates are written in these: AVG as SUM and COUNT. */
typedef struct Aggregate {
    AggregateKind kind;
    ColumnId column;
    const Expr *argument;
    bool is_distinct; /* the optimizer rewrites these away */
} Aggregate;

/* A worker's servers share the work, and give each group once. Without keys, each worker that runs
 * the node gives exactly one row. */
typedef struct AggregateNode {
    AssignmentList keys;
    LIST(Aggregate) aggregates;
    /* A later step merges the groups, so one may be given more than once. */
    bool is_partial;
    /* There is one key, exact and never NULL, and each batch is a slice of one sequence that is
     * sorted by it, such as a sorted table after filters. Only a batch's first and last groups can
     * have rows elsewhere. */
    bool is_input_sorted;
    /* Of such a partial aggregate and of the step that merges it: batches of groups that have no
     * rows elsewhere have SEQUENCE_OF_WHOLE_GROUPS, and need no merging. */
    bool marks_whole_groups;
    const struct GroupingSets *sets; /* only while its query is being bound; may be NULL */
} AggregateNode;

#define SEQUENCE_OF_WHOLE_GROUPS UINT64_MAX

typedef struct SortKey {
    ColumnId column;
    bool is_descending, nulls_first;
} SortKey;
typedef LIST(SortKey) SortKeyList;

#define NO_LIMIT UINT64_MAX

/* Both apply per worker. */
typedef struct LimitNode {
    uint64_t offset, limit;
} LimitNode;

typedef struct SortNode {
    SortKeyList keys;
    LimitNode window;
    bool emits_in_order; /* one server gives all the worker's rows, in order */
    uint32_t filter_id;  /* the bound of a top-N, or 0 */
    bool is_for_join;    /* for EXPLAIN */
    bool is_for_index;   /* likewise, and its rows are always distributed by range */
} SortNode;

/* Adds a column per call to every row. A worker has whole partitions, and its servers share them.
 */
typedef struct WindowNode {
    SortKeyList keys; /* those of the partition, then those of the order */
    uint32_t partition_count;
    WindowCallList calls;
    /* There is one partition after all, and each worker has a range of its order. */
    bool spans_workers;
    /* It has no calls, and only drops some rows whose `limited_rank` would exceed the limit. */
    bool is_partial;
    WindowKind limited_rank;
    uint32_t rank_limit;
} WindowNode;

/* Gives each row as many times as its `count` says, which fits a BIGINT. NULL counts as 0. */
typedef struct RepeatNode {
    ColumnId count;
    ColumnId index; /* numbers a row's copies from 0 */
} RepeatNode;

/* Gives each row a pseudo-random `number` from 0 to INT32_MAX. */
typedef struct DrawNode {
    ColumnId number;
    uint64_t seed;
    uint32_t block_bits; /* runs of 2^block_bits places draw one number */
    /* A BIGINT that tells the rows apart, the same in every run. Without one, a row's place is
     * that of its arrival. */
    bool has_place;
    ColumnId place;
} DrawNode;

/* Input i gives sources.items[i].items[c] as outputs.items[c], in that column's class and scale. */
typedef struct UnionNode {
    LIST(ColumnList) sources;
    /* PLAN_RECURSION gives the rows of input 0, and then those of input 1, its step, for as long as
     * the step gives any. There, a PLAN_WORKING_SCAN with this `index` reads the last round's rows,
     * and its `sources` are positions among `outputs`. A step has no table queues. */
    ColumnId recursion; /* a column that has no values, and serves as a name */
    bool is_distinct;   /* a row that has been given is dropped */
} UnionNode;

/* Gives column sources.items[c] of plan->shared.items[index] as outputs.items[c]. A worker reads
 * the rows that it materialised itself. */
typedef struct SharedScanNode {
    uint32_t index;
    ColumnList sources;
    bool is_pinned; /* on the coordinator alone: the query asked for MATERIALIZED */
} SharedScanNode;

typedef struct LoadColumn {
    const char *name;
    Type type;
    bool is_required;
    ColumnId source; /* already of that type */
} LoadColumn;
typedef LIST(LoadColumn) LoadColumnList;

typedef enum { VERB_UPDATE, VERB_DELETE, VERB_MERGE } ChangeVerb;
typedef LIST(uint32_t) OrdinalList;

enum { PATCH_LEAST_ROWS = 32 }; /* fewer of an extent's rows are never worth a patch */

/* What makes a load an UPDATE, DELETE or MERGE. An input row deletes the row of its id, or updates
 * the row at its address; if both are NULL or absent, it is inserted. The source of a column that
 * is not assigned means nothing in an update. */
typedef struct ChangeNode {
    ChangeVerb verb;
    bool deletes, updates, inserts;
    ColumnId deleted_id, updated_address; /* one that is absent is some other input column */
    ColumnId scanned_key;  /* on the coordinator alone: the last of those, as the scan gives it */
    OrdinalList assigned;  /* rising */
    ScanNode stored;       /* the whole table, for what an update keeps; it lists no columns */
    bool may_patch;        /* patches go to the files from first_patch_file_id on, one per server */
    bool is_in_scan_order; /* rows come as a scan of the table gave them */
    bool shares_extents;   /* several workers may get updates of one extent */
    uint64_t first_patch_file_id;
} ChangeNode;

/* The directories that a partition's extents go to in turn. */
typedef struct Stripe {
    uint32_t partition;
    uint32_t first, count;
} Stripe;

/* Each server of a load may write a file in each directory. */
typedef struct FilePlaces {
    NameList directories; /* an empty one is the database's own */
    LIST(Stripe) stripes; /* the first is for patches, and for the partitions that have none */
} FilePlaces;

/* Writes data files. Its one output is texts, each a LoadReport for the commit. */
typedef struct LoadNode {
    const char *table_name;
    LoadColumnList columns;
    LoadColumnList checks;  /* each is named after a constraint, and NULL where a row breaks it */
    uint64_t first_file_id; /* the statement's servers have a file for each place, from this on */
    FilePlaces places;
    const char *tablespace; /* for the coordinator alone: NULL for that of the table as it is */
    uint32_t index_id;      /* of the index whose entries it writes, or 0 */
    bool keeps_ids;         /* the last column is not the table's, but the ids of moved rows */
    bool has_tags;          /* after those ids comes each row's partition tag */
    bool is_unique;         /* of an index: equal keys are an error */
    bool may_stay_loose;    /* a server that gets few rows reports them, and writes no file */
    ChangeNode *change;     /* NULL if it only inserts */
    const PartitionScheme *partitioning; /* NULL if every row gets tag 0 */
    uint32_t only_partition; /* if not 0, a row for a partition with another tag is an error */
    bool only_validates;     /* it routes or describes the rows, and writes none */
} LoadNode;

/* Who runs a DFO. */
typedef enum { TEAM_COORDINATOR, TEAM_SET_1, TEAM_SET_2, TEAM_COUNT } TeamId;
typedef struct Placement {
    TeamId team;
    bool is_single_worker; /* only the servers of the statement's first worker */
    bool is_single_server; /* and only the first of them: a PX SELECTOR */
} Placement;

typedef enum {
    DISTRIBUTE_HASH,
    DISTRIBUTE_BROADCAST,
    DISTRIBUTE_ROUND_ROBIN,
    DISTRIBUTE_RANGE,
    DISTRIBUTE_PARTITION, /* to the worker that has the partition of `hash_keys` */
    DISTRIBUTE_SINGLE_WORKER,
    DISTRIBUTE_QC_RANDOM,
    DISTRIBUTE_QC_ORDER /* worker by worker */
} Distribution;

typedef enum { PAIR_NONE, PAIR_BUILD, PAIR_PROBE } PairRole;

/* How a hash send may depart from its hashing, which no step above then relies on. The pair of
 * sends into a join settle it together, from the rows that they see. */
typedef struct Adaptation {
    PairRole role;
    /* Hybrid hash, if not 0: a build side of no more rows is broadcast, and the probe side stays.
     */
    uint64_t broadcast_rows;
    bool spreads_heavy_keys; /* they go round-robin, and the other input's matches to all */
    bool spreads_null_keys;  /* such rows match nothing, so they may go round-robin */
    bool keeps_whole_groups; /* see AggregateNode.marks_whole_groups */
    bool is_hinted;          /* on the coordinator alone: PQ_SKEW asks for it */
} Adaptation;

/* The top of a DFO. Its parent is the PLAN_RECEIVE of the consuming DFO, with the same outputs.
 * Rows are routed to workers, and any consuming server of a worker may take them. */
typedef struct SendNode {
    uint32_t queue_id; /* from 0, children first */
    Placement placement;
    Distribution distribution;
    ExprList hash_keys;
    uint32_t block_bits; /* a lone exact key is hashed without this many low bits */
    bool is_by_address;  /* that key is a changed row's; where it is NULL, rows go round-robin */
    Adaptation adaptation;
    SortKeyList range_keys;
    bool splits_ties; /* rows with equal range keys may go to several workers */
    const PartitionScheme *partitioning;
} SendNode;

typedef enum {
    PLAN_SCAN,
    PLAN_VALUES,
    PLAN_SERIES,
    PLAN_CSV,
    PLAN_CHECK, /* gives the bytes of a FileFault for each bad piece; no SQL binds to it */
    PLAN_SHARED_SCAN,
    PLAN_FILTER,
    PLAN_PROJECT,
    PLAN_JOIN,
    PLAN_AGGREGATE,
    PLAN_SORT,
    PLAN_WINDOW,
    PLAN_LIMIT,
    PLAN_UNION_ALL,
    PLAN_REPEAT,
    PLAN_DRAW,
    PLAN_RECURSION,
    PLAN_WORKING_SCAN,
    PLAN_MATERIALIZE, /* the root of a shared subplan, and of its DFO */
    PLAN_LOAD,
    PLAN_EXPORT,
    PLAN_SEND,
    PLAN_RECEIVE,
    PLAN_RESULT, /* the root: the coordinator's team gives `outputs` to the session */
    PLAN_KIND_COUNT
} PlanKind;

struct PlanNode {
    PlanKind kind;
    uint32_t id; /* below plan->node_count; given last, for statistics */
    PlanNodeList inputs;
    /* Any of the columns that it defines or, except for AGGREGATE, UNION_ALL, LOAD and EXPORT, that
     * its inputs give, in any order. Only PLAN_RESULT may list one twice. */
    ColumnList outputs;
    ExprList conditions;       /* SCAN, FILTER and JOIN: all must be true */
    FilterUseList filter_uses; /* SCAN and FILTER */
    bool is_partition_wise;    /* SCAN, JOIN and AGGREGATE: each worker takes whole partitions */
    double estimated_rows;     /* over all workers, with join filters applied */
    double estimated_cost_ns;  /* of this step alone, on one core */
    union {
        ScanNode scan;
        ValuesNode values;
        SeriesNode series;
        CsvNode csv;
        FilePieceList check;
        SharedScanNode shared_scan;
        AssignmentList project; /* over the input's columns, not over each other */
        JoinNode join;
        AggregateNode aggregate;
        SortNode sort;
        WindowNode window;
        LimitNode limit;
        UnionNode union_all;
        RepeatNode repeat;
        DrawNode draw;
        Placement materialize;
        LoadNode load;
        ExportNode *export; /* see export_node.h */
        SendNode send;
    };
};

typedef struct PlanWorker {
    uint32_t rank;
    uint32_t server_count; /* in each set; at least 1 */
} PlanWorker;

typedef enum { COMPRESS_IF_LINK_IS_SLOW, COMPRESS_NEVER, COMPRESS_ALWAYS } MessageCompression;

typedef struct RunOptions {
    MessageCompression message_compression;
    bool lends_granules;
    uint32_t batch_rows, extent_rows, message_bytes;
    uint64_t memory_limit_bytes;    /* 0: each worker's share of its host */
    uint64_t work_area_limit_bytes; /* 0: none */
    bool is_timed;                  /* EXPLAIN ANALYZE */
    bool prefers_direct_reads;      /* in-memory parallel execution is off */
} RunOptions;

typedef struct Plan {
    Arena *arena;
    LIST(PlanColumn) columns; /* by ColumnId */
    PlanNodeList shared;      /* run in order, before the root */
    PlanNode *root;
    uint32_t node_count, queue_count;
    uint32_t filter_count;     /* filter ids run from 1 to this */
    uint32_t set_count;        /* 0 for a serial statement, else 1 or 2 */
    LIST(PlanWorker) workers;  /* those with servers in this statement */
    LIST(uint32_t) home_ranks; /* every worker of the cluster, for affinity */
    RunOptions options;
    /* For EXPLAIN: the table whose indexes are brought up to date afterwards, or NULL. */
    const char *indexed_table;
    ZoneId zone; /* the session's, which each new column's type is given */
} Plan;

ColumnId plan_add_column(Plan *plan, const char *name, Type type);
/* A node with up to two inputs, which may be NULL, and nothing else filled in. */
RETURNS_NONNULL PlanNode *plan_node_new(Plan *plan, PlanKind kind, PlanNode *first,
                                        PlanNode *second);
RETURNS_NONNULL const Expr *plan_column_expr(Plan *plan, ColumnId column);

static inline Type plan_column_type(const Plan *plan, ColumnId column)
{
    return plan->columns.items[column].type;
}

/* The input that runs `turn`-th: a join's build side goes first. */
static inline PlanNode *plan_input_in_turn(const PlanNode *node, size_t turn)
{
    return node->inputs.items[node->kind == PLAN_JOIN ? turn ^ node->join.build_input : turn];
}

/* Whether what the node gives for a row of its one input depends on no other row. */
static inline bool plan_treats_rows_alone(const PlanNode *node)
{
    return node->kind == PLAN_FILTER || node->kind == PLAN_PROJECT || node->kind == PLAN_REPEAT;
}

/* Whether the node is a scan that looks up the keys of the join above it. */
static inline bool plan_scan_is_driven(const PlanNode *node)
{
    return node->kind == PLAN_SCAN && node->scan.access != NULL &&
           node->scan.access->join_keys.count > 0;
}

static inline bool plan_sends_by_range(const PlanNode *node)
{
    return node->kind == PLAN_SEND && node->send.distribution == DISTRIBUTE_RANGE;
}

/* The aggregate that merges partial results of `kind`. */
AggregateKind aggregate_merge_kind(AggregateKind kind);
/* Whether DISTINCT makes no difference to it. */
bool aggregate_ignores_repeats(AggregateKind kind);

/* Whether its assignments or conditions must stay where they are, and be computed once. */
bool plan_node_is_volatile(const PlanNode *node);
