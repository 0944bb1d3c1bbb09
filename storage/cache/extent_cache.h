/* extent_cache.h: the cache as its readers use it. extent_reader.h has the rest.
 *
 * Invariants:
 * 1. A slot's `holders` is 0 while it is empty, and otherwise one more than its pins.
 * 2. Slots are filled and emptied under the cache's lock. Pinning takes no lock: it only raises a
 *    count that is not 0, while eviction only lowers a 1.
 * 3. No CachedFile or CachedTable is freed while the table has a reader. */
#pragma once
#include "storage/extents/data_file.h"
#include "storage/extents/extent_reader.h"
#include "storage/extents/loaded_chunk.h"

#include <stdatomic.h>

typedef struct ChunkSlot {
    atomic_size_t holders;
    atomic_uint_fast64_t last_use; /* a statement id */
    LoadedChunk *chunk;
} ChunkSlot;

typedef struct CachedTable CachedTable;
struct CachedTable {
    CachedTable *next;
    uint32_t id;
    size_t file_count, reader_count;
    size_t place; /* in the statistics that are being gathered */
    ReadHistory history;
    uint64_t foreign_hash; /* of the extents that were last evicted for being at home elsewhere */
    atomic_uint_fast64_t disk_bytes, direct_bytes;
};

/* A reader's time in the cache. */
typedef struct CacheVisit {
    CachedTable *table;
    uint64_t statement_id;
    CacheVerdict verdict;
} CacheVisit;

typedef struct CachedFile {
    uint64_t id;
    CachedTable *table;
    DataFileFooter footer;
    ChunkSlot *slots; /* one per chunk */
    bool is_forgotten;
} CachedFile;

RETURNS_NONNULL const char *extent_cache_directory(const ExtentCache *cache);

/* A reader enters once and leaves once. */
CacheVisit extent_cache_enter(ExtentCache *cache, const ScanProfile *scan);
void extent_cache_leave(ExtentCache *cache, const CacheVisit *visit);

/* NULL if its footer has not been read. */
CachedFile *extent_cache_find_file(ExtentCache *cache, uint64_t id);
/* Takes the footer. */
RETURNS_NONNULL CachedFile *extent_cache_add_file(ExtentCache *cache, CachedTable *table,
                                                  uint64_t id, DataFileFooter footer);

/* Takes the chunk and pins it, or returns false if the slot is filled, or the visit's verdict
 * forbids it or leaves no room. */
bool extent_cache_admit(ExtentCache *cache, ChunkSlot *slot, LoadedChunk *chunk,
                        const CacheVisit *visit);

/* A chunk of a user's file has a key instead of a place in a CachedFile, and its slot lasts only
 * while it is filled. These two give the slot pinned, or NULL. The second caches a copy. */
ChunkSlot *extent_cache_find_key(ExtentCache *cache, uint64_t key, const CacheVisit *visit);
ChunkSlot *extent_cache_admit_key(ExtentCache *cache, uint64_t key, const Vector *vector,
                                  size_t count, const CacheVisit *visit);

/* Asks leave to keep that much pinned until the statement ends, and gives it back. */
bool extent_cache_reserve_stable(ExtentCache *cache, size_t bytes);
void extent_cache_release_stable(ExtentCache *cache, size_t bytes);

/* False if the slot is empty. */
static inline bool chunk_slot_pin(ChunkSlot *slot, uint64_t statement_id)
{
    size_t holders = atomic_load_explicit(&slot->holders, memory_order_relaxed);
    while (holders > 0 && !atomic_compare_exchange_weak(&slot->holders, &holders, holders + 1))
        continue;
    if (holders > 0)
        atomic_store_explicit(&slot->last_use, statement_id, memory_order_relaxed);
    return holders > 0;
}

static inline void chunk_slot_unpin(ChunkSlot *slot)
{
    atomic_fetch_sub(&slot->holders, 1);
}
