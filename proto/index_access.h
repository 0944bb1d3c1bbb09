/* index_access.h: an index through which a scan finds its rows. The scan still tests all its
 * conditions, so the index may find too many. */
#pragma once
#include "proto/stored_rows.h"

/* Entries whose first keys lie from `low` to `high`, both packed, with NULL as the largest value.
 * `low` may have one key fewer than `high`. */
typedef struct EntryRange {
    Text low, high;
} EntryRange;

typedef struct IndexAccess {
    const char *name;
    uint32_t index_id;
    ExtentList extents;
    RowStore store;
    LIST(Type) key_types;    /* of the keys that it searches by */
    LIST(EntryRange) ranges; /* in order, and apart */
    /* Instead of ranges: for each key, which of the keys of the join above gives its values. That
     * join runs wherever its build rows are, so each worker looks up its own in the whole table. */
    LIST(uint32_t) join_keys;
    bool is_local, finds_one_row; /* for EXPLAIN */
} IndexAccess;

/* An integer that never falls as the value rises. An index's extents have those of their first and
 * last entries, so that a search reads only the extents that may have its key. */
static inline int64_t key_prefix(TypeClass class, Value value)
{
    if (value.is_null)
        return INT64_MAX;
    if (class == CLASS_REAL)
        return real_to_ordered(value.real);
    if (class == CLASS_EXACT)
        return (int64_t)MAX(MIN(value.exact, (Int128)INT64_MAX), (Int128)INT64_MIN);
    uint64_t bytes = 0;
    memcpy(&bytes, value.text.bytes, MIN(value.text.length, sizeof bytes));
    return (int64_t)(__builtin_bswap64(bytes) ^ UINT64_C(1) << 63);
}
