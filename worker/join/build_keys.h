/* build_keys.h: the range and the set of each of a join's build keys, and the filters made of them.
 * The functions take an array with an entry per key. */
#pragma once
#include "worker/join/key_set.h"
#include "worker/spill/work_area.h"

typedef struct BuildKey {
    KeyRange range;
    KeySet set;        /* this worker's keys, where they serve the index or a filter */
    KeySet merged_set; /* every worker's, for the filter of a partial build */
    size_t distinct_count;
} BuildKey;

/* What the sets are for. */
typedef enum { KEYS_FOR_INDEX = 1, KEYS_FOR_FILTERS = 2 } KeyUses;

/* Whether the key is of a kind that has a range. */
bool join_key_is_plain(const JoinKey *key);
/* Of each key's bitmap, so that together they take a small part of the work area. */
uint64_t build_keys_most_bits(const Operator *op, const WorkArea *area);

/* Makes ranges that hold no keys yet, and widens them by some rows. The keys are the first columns.
 */
void build_keys_start(BuildKey *keys, const JoinNode *join);
void build_keys_cover(BuildKey *keys, const JoinNode *join, const Batch *rows, Arena *scratch);

/* These two are for one server. For filters, every worker calls them once, and in this order. */
MUST_CHECK Status build_keys_create_sets(BuildKey *keys, KeyUses uses, const WorkArea *area,
                                         Operator *op, Server *server, Error *err);
MUST_CHECK Status build_keys_finish_sets(BuildKey *keys, KeyUses uses, Operator *op, Server *server,
                                         Error *err);
/* Between them. Several servers may add at once if all say `is_shared`. */
void build_keys_add(BuildKey *keys, const JoinNode *join, const Batch *rows, bool is_shared,
                    Arena *scratch);

size_t build_keys_memory(const BuildKey *keys, const JoinNode *join);
/* Frees the sets, but not those of filters if `keeps_filters`. */
void build_keys_clear(BuildKey *keys, const JoinNode *join, bool keeps_filters);
