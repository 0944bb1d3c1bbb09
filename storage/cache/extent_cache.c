#include "storage/cache/extent_cache.h"

#include "common/hash.h"
#include "common/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    /* Of memory_limit. What is pinned for a whole statement cannot be given back to it. */
    CACHED_PERCENT = 60,
    STABLE_PERCENT = 15,
    /* Eviction sorts every chunk, so it frees at least this fraction of them at a time. */
    EVICTION_SHARE = 16,
    KEY_BUCKETS = 1 << 14
};

typedef struct KeyedSlot {
    ChunkSlot slot;
    uint64_t key;
    struct KeyedSlot *next; /* in its bucket */
} KeyedSlot;

typedef struct Resident {
    ChunkSlot *slot;
    uint64_t last_use; /* a copy that holds still while it is sorted */
    bool is_keyed;
} Resident;

struct ExtentCache {
    Buffer directory;
    pthread_mutex_t lock; /* for all below */
    Buffer files;         /* CachedFile *, by id */
    Buffer residents;     /* Resident */
    size_t cached_bytes, stable_bytes;
    CachedTable *tables;
    KeyedSlot **keyed;         /* KEY_BUCKETS of them, once one is needed */
    uint64_t exhausted_before; /* all that could be evicted of what was used before this, was */
    bool has_forgotten_files;
};

static CachedFile **files_of(const ExtentCache *cache)
{
    return (CachedFile **)cache->files.bytes;
}

static size_t file_count(const ExtentCache *cache)
{
    return cache->files.length / sizeof(CachedFile *);
}

static size_t slot_count(const CachedFile *file)
{
    return file->footer.extent_count * file->footer.column_count;
}

static void publish_reclaimable(const ExtentCache *cache)
{
    memory_set_reclaimable(cache->cached_bytes - MIN(cache->stable_bytes, cache->cached_bytes));
}

static void try_to_evict(ExtentCache *cache, ChunkSlot *slot)
{
    size_t unpinned = 1;
    if (!atomic_compare_exchange_strong(&slot->holders, &unpinned, 0))
        return;
    cache->cached_bytes -= slot->chunk->block_bytes;
    memory_free(slot->chunk, slot->chunk->block_bytes);
    slot->chunk = NULL;
    publish_reclaimable(cache);
}

/* The link to the key's slot, or else the NULL one where it belongs. */
static KeyedSlot **locate_key(ExtentCache *cache, uint64_t key)
{
    if (cache->keyed == NULL)
        cache->keyed = (KeyedSlot **)memory_allocate_zeroed(KEY_BUCKETS * sizeof(KeyedSlot *));
    KeyedSlot **link = &cache->keyed[key % KEY_BUCKETS];
    while (*link != NULL && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

static void free_keyed_slot(ExtentCache *cache, KeyedSlot *slot)
{
    *locate_key(cache, slot->key) = slot->next;
    memory_free(slot, sizeof *slot);
}

static void drop_evicted_residents(ExtentCache *cache)
{
    Resident *residents = (Resident *)cache->residents.bytes;
    size_t kept = 0;
    for (size_t index = 0; index < cache->residents.length / sizeof(Resident); index++)
        if (residents[index].slot->chunk != NULL)
            residents[kept++] = residents[index];
        else if (residents[index].is_keyed)
            free_keyed_slot(cache, (KeyedSlot *)residents[index].slot);
    cache->residents.length = kept * sizeof(Resident);
}

static int compare_last_use(const void *left, const void *right)
{
    const uint64_t first = ((const Resident *)left)->last_use;
    const uint64_t second = ((const Resident *)right)->last_use;
    return (first > second) - (first < second);
}

/* Frees about `bytes` of what was last used before the horizon, and says whether it could. */
static bool evict(ExtentCache *cache, size_t bytes, uint64_t horizon)
{
    Resident *residents = (Resident *)cache->residents.bytes;
    const size_t count = cache->residents.length / sizeof(Resident);
    if (count == 0)
        return false;
    for (size_t index = 0; index < count; index++)
        residents[index].last_use = atomic_load(&residents[index].slot->last_use);
    qsort(residents, count, sizeof(Resident), compare_last_use);

    const size_t wanted = MAX(bytes, cache->cached_bytes / EVICTION_SHARE);
    const size_t goal = cache->cached_bytes - MIN(wanted, cache->cached_bytes);
    for (size_t index = 0; index < count && cache->cached_bytes > goal; index++)
        if (residents[index].last_use < horizon)
            try_to_evict(cache, residents[index].slot);
    drop_evicted_residents(cache);
    return cache->cached_bytes <= goal;
}

static void reclaim(void *context, size_t bytes)
{
    ExtentCache *cache = context;
    /* An allocation may call this, and be one that this thread makes under the lock. */
    if (pthread_mutex_lock(&cache->lock) == EDEADLK)
        return;
    evict(cache, bytes, UINT64_MAX);
    pthread_mutex_unlock(&cache->lock);
}

void extent_cache_empty(ExtentCache *cache)
{
    reclaim(cache, SIZE_MAX);
}

static void destroy_file(CachedFile *file)
{
    file->table->file_count--;
    memory_free(file->slots, slot_count(file) * sizeof(ChunkSlot));
    buffer_destroy(&file->footer.chunks);
    memory_free(file, sizeof *file);
}

static void evict_file(ExtentCache *cache, CachedFile *file)
{
    for (size_t slot = 0; slot < slot_count(file); slot++)
        try_to_evict(cache, &file->slots[slot]);
}

static void free_tables_without_files(ExtentCache *cache)
{
    for (CachedTable **link = &cache->tables; *link != NULL;) {
        CachedTable *table = *link;
        if (table->file_count > 0 || table->reader_count > 0) {
            link = &table->next;
        } else {
            *link = table->next;
            memory_free(table, sizeof *table);
        }
    }
}

static bool may_free(const CachedFile *file)
{
    /* A file that EXCHANGE has moved is read under another table than its own. */
    for (size_t slot = 0; file->is_forgotten && slot < slot_count(file); slot++)
        if (file->slots[slot].holders > 1)
            return false;
    return file->is_forgotten && file->table->reader_count == 0;
}

static void free_forgotten_files(ExtentCache *cache)
{
    if (!cache->has_forgotten_files)
        return;
    CachedFile **files = files_of(cache);
    for (size_t index = 0; index < file_count(cache); index++)
        if (may_free(files[index]))
            evict_file(cache, files[index]);
    drop_evicted_residents(cache);

    size_t kept = 0;
    cache->has_forgotten_files = false;
    for (size_t index = 0; index < file_count(cache); index++) {
        if (may_free(files[index])) {
            destroy_file(files[index]);
        } else {
            cache->has_forgotten_files |= files[index]->is_forgotten;
            files[kept++] = files[index];
        }
    }
    cache->files.length = kept * sizeof(CachedFile *);
    free_tables_without_files(cache);
}

ExtentCache *extent_cache_create(const char *directory)
{
    ExtentCache *cache = memory_allocate_zeroed(sizeof *cache);
    buffer_append(&cache->directory, directory, strlen(directory) + 1);
    cache->lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    memory_set_reclaimer(reclaim, cache);
    return cache;
}

void extent_cache_destroy(ExtentCache *cache)
{
    if (cache == NULL)
        return;
    memory_set_reclaimer(NULL, NULL);
    extent_cache_empty(cache);
    memory_free((void *)cache->keyed, KEY_BUCKETS * sizeof(KeyedSlot *));
    for (size_t index = 0; index < file_count(cache); index++)
        files_of(cache)[index]->is_forgotten = true;
    cache->has_forgotten_files = true;
    free_forgotten_files(cache);
    assert(cache->tables == NULL);
    buffer_destroy(&cache->files);
    buffer_destroy(&cache->residents);
    buffer_destroy(&cache->directory);
    pthread_mutex_destroy(&cache->lock);
    memory_free(cache, sizeof *cache);
}

const char *extent_cache_directory(const ExtentCache *cache)
{
    return cache->directory.bytes;
}

static size_t capacity_bytes(void)
{
    return memory_limit() / 100 * CACHED_PERCENT;
}

static CachedTable *find_or_add_table(ExtentCache *cache, uint32_t id)
{
    CachedTable **link = &cache->tables;
    while (*link != NULL && (*link)->id != id)
        link = &(*link)->next;
    if (*link == NULL) {
        *link = memory_allocate_zeroed(sizeof(CachedTable));
        (*link)->id = id;
    }
    return *link;
}

/* The file, or NULL. *place is where it stands or belongs. */
static CachedFile *locate_file(const ExtentCache *cache, uint64_t id, size_t *place)
{
    CachedFile **files = files_of(cache);
    size_t low = 0;
    for (size_t high = file_count(cache); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (files[middle]->id < id)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return low < file_count(cache) && files[low]->id == id ? files[low] : NULL;
}

/* Homes move when a node resumes or the table grows. The hash spares the search at other times. */
static void evict_foreign_extents(ExtentCache *cache, CachedTable *table, const ExtentList *extents)
{
    uint64_t hash = 0;
    FOR_EACH (extent, extents)
        hash += hash_integer((extent->file_id << 32 ^ extent->index) + 1);
    if (hash == table->foreign_hash)
        return;
    table->foreign_hash = hash;
    FOR_EACH (extent, extents) {
        size_t place;
        const CachedFile *file = locate_file(cache, extent->file_id, &place);
        if (file == NULL || extent->index >= file->footer.extent_count)
            continue;
        for (size_t column = 0; column < file->footer.column_count; column++)
            try_to_evict(cache, &file->slots[extent->index * file->footer.column_count + column]);
    }
    drop_evicted_residents(cache);
}

CacheVisit extent_cache_enter(ExtentCache *cache, const ScanProfile *scan)
{
    pthread_mutex_lock(&cache->lock);
    CachedTable *table = find_or_add_table(cache, scan->node->table_id);
    table->reader_count++;
    if (scan->statement_id > table->history.last_read)
        evict_foreign_extents(cache, table, &scan->foreign_extents);
    const CacheVerdict verdict = cache_policy_judge(scan, capacity_bytes(), &table->history);
    pthread_mutex_unlock(&cache->lock);
    return (CacheVisit){table, scan->statement_id, verdict};
}

void extent_cache_leave(ExtentCache *cache, const CacheVisit *visit)
{
    pthread_mutex_lock(&cache->lock);
    if (--visit->table->reader_count == 0)
        free_forgotten_files(cache);
    pthread_mutex_unlock(&cache->lock);
}

CachedFile *extent_cache_find_file(ExtentCache *cache, uint64_t id)
{
    size_t place;
    pthread_mutex_lock(&cache->lock);
    CachedFile *file = locate_file(cache, id, &place);
    pthread_mutex_unlock(&cache->lock);
    return file;
}

CachedFile *extent_cache_add_file(ExtentCache *cache, CachedTable *table, uint64_t id,
                                  DataFileFooter footer)
{
    size_t place;
    pthread_mutex_lock(&cache->lock);
    CachedFile *file = locate_file(cache, id, &place);
    if (file != NULL) {
        buffer_destroy(&footer.chunks);
    } else {
        file = memory_allocate(sizeof *file);
        *file = (CachedFile){.id = id, .table = table, .footer = footer};
        table->file_count++;
        file->slots = memory_allocate_zeroed(slot_count(file) * sizeof(ChunkSlot));
        buffer_extend(&cache->files, sizeof(CachedFile *));
        CachedFile **files = files_of(cache);
        for (size_t index = file_count(cache) - 1; index > place; index--)
            files[index] = files[index - 1];
        files[place] = file;
    }
    pthread_mutex_unlock(&cache->lock);
    return file;
}

void extent_cache_forget(ExtentCache *cache, const uint64_t *file_ids, size_t count)
{
    pthread_mutex_lock(&cache->lock);
    for (size_t index = 0; index < count; index++) {
        size_t place;
        CachedFile *file = locate_file(cache, file_ids[index], &place);
        if (file == NULL)
            continue;
        file->is_forgotten = cache->has_forgotten_files = true;
        evict_file(cache, file); /* a busy table may go long without a moment free of readers */
    }
    drop_evicted_residents(cache);
    free_forgotten_files(cache);
    pthread_mutex_unlock(&cache->lock);
}

static bool make_room(ExtentCache *cache, size_t bytes, uint64_t horizon)
{
    const size_t capacity = capacity_bytes();
    if (cache->cached_bytes + bytes > capacity && horizon > cache->exhausted_before &&
        !evict(cache, cache->cached_bytes + bytes - capacity, horizon))
        cache->exhausted_before = horizon;
    return cache->cached_bytes + bytes <= capacity;
}

static void fill_slot(ExtentCache *cache, Resident resident, LoadedChunk *chunk,
                      const CacheVisit *visit)
{
    resident.slot->chunk = chunk;
    atomic_store(&resident.slot->last_use, visit->statement_id);
    atomic_store(&resident.slot->holders, 2);
    *(Resident *)buffer_extend(&cache->residents, sizeof(Resident)) = resident;
    cache->cached_bytes += chunk->block_bytes;
    publish_reclaimable(cache);
}

bool extent_cache_admit(ExtentCache *cache, ChunkSlot *slot, LoadedChunk *chunk,
                        const CacheVisit *visit)
{
    if (!visit->verdict.may_cache)
        return false;
    pthread_mutex_lock(&cache->lock);
    const bool is_admitted =
        slot->chunk == NULL && make_room(cache, chunk->block_bytes, visit->verdict.horizon);
    if (is_admitted)
        fill_slot(cache, (Resident){.slot = slot}, chunk, visit);
    pthread_mutex_unlock(&cache->lock);
    return is_admitted;
}

ChunkSlot *extent_cache_find_key(ExtentCache *cache, uint64_t key, const CacheVisit *visit)
{
    pthread_mutex_lock(&cache->lock);
    KeyedSlot *keyed = *locate_key(cache, key);
    const bool is_found = keyed != NULL && chunk_slot_pin(&keyed->slot, visit->statement_id);
    pthread_mutex_unlock(&cache->lock);
    return is_found ? &keyed->slot : NULL;
}

/* Room is sought before the copy is made, which is outside the lock, and again after. */
ChunkSlot *extent_cache_admit_key(ExtentCache *cache, uint64_t key, const Vector *vector,
                                  size_t count, const CacheVisit *visit)
{
    const size_t bytes = loaded_chunk_bytes(vector, count);
    pthread_mutex_lock(&cache->lock);
    const bool has_room =
        visit->verdict.may_cache && make_room(cache, bytes, visit->verdict.horizon);
    pthread_mutex_unlock(&cache->lock);
    if (!has_room)
        return NULL;
    LoadedChunk *chunk = loaded_chunk_copy(vector, count);
    KeyedSlot *keyed = NULL;
    pthread_mutex_lock(&cache->lock);
    if (make_room(cache, bytes, visit->verdict.horizon) && *locate_key(cache, key) == NULL) {
        keyed = *locate_key(cache, key) = memory_allocate_zeroed(sizeof *keyed);
        keyed->key = key;
        fill_slot(cache, (Resident){.slot = &keyed->slot, .is_keyed = true}, chunk, visit);
    }
    pthread_mutex_unlock(&cache->lock);
    if (keyed == NULL)
        memory_free(chunk, bytes);
    return keyed != NULL ? &keyed->slot : NULL;
}

bool extent_cache_reserve_stable(ExtentCache *cache, size_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    const bool has_room = cache->stable_bytes + bytes <= memory_limit() / 100 * STABLE_PERCENT;
    cache->stable_bytes += has_room ? bytes : 0;
    publish_reclaimable(cache);
    pthread_mutex_unlock(&cache->lock);
    return has_room;
}

void extent_cache_release_stable(ExtentCache *cache, size_t bytes)
{
    pthread_mutex_lock(&cache->lock);
    cache->stable_bytes -= bytes;
    publish_reclaimable(cache);
    pthread_mutex_unlock(&cache->lock);
}

static void add_file_statistics(const CachedFile *file, CacheStatistics *statistics)
{
    const ChunkSlot *slot = file->slots;
    for (size_t extent = 0; extent < file->footer.extent_count; extent++) {
        size_t bytes = 0;
        for (size_t column = 0; column < file->footer.column_count; column++, slot++)
            bytes += slot->chunk != NULL ? slot->chunk->block_bytes : 0;
        statistics->cached_bytes += bytes;
        statistics->cached_extents += bytes > 0;
    }
}

CacheStatisticsList extent_cache_statistics(ExtentCache *cache, Arena *arena)
{
    CacheStatisticsList list = {0};
    pthread_mutex_lock(&cache->lock);
    for (CachedTable *table = cache->tables; table != NULL; table = table->next) {
        table->place = list.count;
        LIST_APPEND(arena, &list,
                    (CacheStatistics){.table_id = table->id,
                                      .statement_count = table->history.statement_count,
                                      .disk_bytes = atomic_load(&table->disk_bytes),
                                      .direct_bytes = atomic_load(&table->direct_bytes)});
    }
    for (size_t index = 0; list.count > 0 && index < file_count(cache); index++) {
        const CachedFile *file = files_of(cache)[index];
        add_file_statistics(file, &list.items[file->table->place]);
    }
    pthread_mutex_unlock(&cache->lock);
    return list;
}
