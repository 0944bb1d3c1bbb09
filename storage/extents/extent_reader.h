/* extent_reader.h: column chunks as vectors, from a node's cache or straight from the files. */
#pragma once
#include "common/error.h"
#include "common/vectors/vector.h"
#include "proto/statistics.h"
#include "storage/cache/cache_policy.h"

/* One per process; thread-safe. It gives memory back when memory_admit asks. */
typedef struct ExtentCache ExtentCache;

RETURNS_NONNULL ExtentCache *extent_cache_create(const char *directory);
void extent_cache_destroy(ExtentCache *cache);
/* Forgets files that no statement will read again. */
void extent_cache_forget(ExtentCache *cache, const uint64_t *file_ids, size_t count);
/* Frees every chunk that nobody is reading. */
void extent_cache_empty(ExtentCache *cache);
/* Of each table that this node has read. The list lives in the arena. */
CacheStatisticsList extent_cache_statistics(ExtentCache *cache, Arena *arena);

/* One per server and scan. It reads by the node's `store`, which must outlive it. */
typedef struct ExtentReader ExtentReader;

RETURNS_NONNULL ExtentReader *extent_reader_create(ExtentCache *cache, const ScanProfile *scan);
/* Unpins the chunks whose text it gave out as stable, so call it when the statement ends. */
void extent_reader_destroy(ExtentReader *reader);

/* Moves to an extent, and ends the life of the last one's vectors. Chunks that are not yet cached
 * are added to the cache only if `may_cache`, and as cache_policy.h allows. */
void extent_reader_seek(ExtentReader *reader, const ExtentRef *extent, bool may_cache);
/* For a scan of users' files, call it after each move. It fails if the file is unreadable. */
MUST_CHECK Status extent_reader_open_external(ExtentReader *reader, Error *err);
/* Whether it has added a chunk to the cache. */
bool extent_reader_has_cached(const ExtentReader *reader);
/* Ends the life of the last extent's vectors, and frees what reading them took. */
void extent_reader_rest(ExtentReader *reader);
/* Reads no more than a file's footer. */
MUST_CHECK Status extent_reader_bounds(ExtentReader *reader, uint32_t ordinal, ValueBounds *out,
                                       Error *err);
/* Whether those given since the last move are values of the extent, or of its whole row group. */
bool extent_reader_bounds_are_values(const ExtentReader *reader);
/* Whether it would try to cache the columns of a user's file. */
bool extent_reader_caches_external(const ExtentReader *reader);
/* All the extent's rows of one column, deleted ones too, without `rows`. A column of a user's
 * file may also be a constant. */
MUST_CHECK Status extent_reader_column(ExtentReader *reader, uint32_t ordinal, TypeClass class,
                                       Vector *out, Error *err);
