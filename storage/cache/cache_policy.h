/* cache_policy.h: whether a scan fills a node's cache, and at whose expense.
 *
 * Size:   a table whose share fits is cached. Of a larger one, only a few columns may be, and only
 *         in spare room. Otherwise the scan reads directly.
 * Use:    a scan displaces only what nobody has used since its own table was last read, so a first
 *         read displaces nothing, and a table never displaces one that is read more often.
 * Change: a table that is mostly new since it was last read counts as never read. */
#pragma once
#include "proto/plan.h"

typedef struct ScanProfile {
    const ScanNode *node;
    uint64_t statement_id;      /* the cache's clock */
    uint64_t cacheable_rows;    /* those that this node reads and is home to */
    bool prefers_direct;        /* then only a very small table is cached */
    ExtentList foreign_extents; /* those that it must not hold */
} ScanProfile;

/* A node's memory of a table. Zeroed, it has never been read. */
typedef struct ReadHistory {
    uint64_t last_read, read_before; /* statement ids */
    uint64_t file_id_end;            /* above every file that it had then */
    uint64_t statement_count;
} ReadHistory;

typedef struct CacheVerdict {
    bool may_cache;
    uint64_t horizon; /* chunks last used before this statement may make way */
} CacheVerdict;

/* Adds the scan to the history, where a statement counts once. */
CacheVerdict cache_policy_judge(const ScanProfile *scan, size_t capacity_bytes,
                                ReadHistory *history);
