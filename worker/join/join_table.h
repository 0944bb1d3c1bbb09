/* join_table.h: a join's build rows, and the index that finds candidates among them. The servers of
 * a worker build it together, and then only read it.
 *
 * Rows with the same key form a chain. A link is a row number plus one, and 0 ends the chain. */
#pragma once
#include "common/vectors/row_buffer.h"
#include "partitioning/row_order.h"
#include "worker/execution.h"
#include "worker/join/build_keys.h"

enum { BUILD, PROBE }; /* the turns of the inputs */

typedef enum {
    METHOD_LOOP,   /* no keys: all the rows are one chain */
    METHOD_BITMAP, /* only whether a key is there matters */
    METHOD_ARRAY,  /* heads by key */
    METHOD_RANKED, /* heads by the key's rank in the bitmap */
    METHOD_MERGE,  /* the rows are sorted */
    METHOD_HASH    /* open addressing; the rows of a chain have one hash, so perhaps one key */
} JoinMethod;

typedef struct JoinTable {
    /* Set by the join before the build. */
    RowBuffer **buffers; /* one per server: the keys, then the other columns */
    size_t column_count;
    bool flags_matches;
    bool needs_rows;         /* something reads or flags the build rows that match */
    bool counts_copies;      /* each of several equal build rows gives its own result */
    bool is_part;            /* of the build rows, in no order: it makes no filters */
    bool is_lasting;         /* it stays until the statement ends, so its texts need no copying */
    atomic_size_t row_count; /* of all the buffers */
    WorkArea *area;
    BuildKey *keys;

    Batch rows;
    JoinMethod method;
    size_t lead_key;      /* the one key that a method other than HASH has compared */
    bool has_long_chains; /* else `links` may be absent */
    uint32_t *heads, *links, *ranks;
    uint64_t *slots; /* METHOD_HASH: a tag, and above it the link to the rows that have it */
    size_t slot_mask;
    size_t head_count;
    const KeyColumn *sorted_keys; /* METHOD_MERGE */
    atomic_uchar *matches;        /* a flag per row for probes to set, if asked for */
    Arena arena;
} JoinTable;

/* Every server of the team calls it, past a barrier after the last rows. Publishes the filters. */
MUST_CHECK Status join_table_build(JoinTable *table, Operator *op, Server *server, Error *err);
/* Frees the index, so that the buffers may be filled anew. Filters stay, since scans in other DFOs
 * may still be using them. */
void join_table_clear(JoinTable *table, const Operator *op);
void join_table_destroy(JoinTable *table, const Operator *op);

/* Probe rows, in rising order, that may still have matches. */
typedef struct Candidates {
    size_t count;
    uint32_t *probe_rows;
    uint32_t *build_rows; /* the next row of each one's chain; not for METHOD_BITMAP */
} Candidates;

Candidates join_table_look_up(const JoinTable *table, const JoinNode *join, const Vector *keys,
                              size_t row_count, Arena *arena);

/* Where the search for a hash starts. It uses neither the top bits nor the bottom ones, the tag. */
static inline size_t join_table_home(const JoinTable *table, uint64_t hash)
{
    return (hash >> 28) & table->slot_mask;
}

/* Marks the rows that have no NULL in a key where NULLs do not match. */
uint8_t *mark_matchable_rows(const JoinNode *join, const Vector *keys, size_t count, Arena *arena);

/* In join_merge.c. */
void join_merge_prepare(JoinTable *table, const JoinNode *join);
void join_merge_look_up(const JoinTable *table, const JoinNode *join, const Vector *keys,
                        size_t row_count, Arena *arena, Candidates *found);
