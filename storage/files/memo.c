#include "storage/files/memo.h"

#include "common/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

enum { BUCKET_COUNT = 1 << 14, MEMORY_SHARE = 16 };

/* The bytes follow it. The store is one of the holders. */
typedef struct Memo {
    _Alignas(Int128) uint64_t key;
    size_t bytes;
    atomic_size_t holders;
    SLIST_ENTRY(Memo) in_bucket;
    TAILQ_ENTRY(Memo) by_use;
} Memo;

static struct {
    pthread_mutex_t lock;
    SLIST_HEAD(, Memo) buckets[BUCKET_COUNT];
    TAILQ_HEAD(, Memo) by_use; /* the oldest first */
    size_t bytes;
} store = {.lock = PTHREAD_MUTEX_INITIALIZER, .by_use = TAILQ_HEAD_INITIALIZER(store.by_use)};

static Memo *header_of(const void *memo)
{
    return (Memo *)memo - 1;
}

void *memo_create(size_t bytes)
{
    Memo *memo = memory_allocate(sizeof *memo + bytes);
    *memo = (Memo){.bytes = bytes, .holders = 1};
    return memo + 1;
}

void memo_release(const void *memo)
{
    if (memo != NULL && atomic_fetch_sub(&header_of(memo)->holders, 1) == 1)
        memory_free(header_of(memo), sizeof(Memo) + memo_bytes(memo));
}

size_t memo_bytes(const void *memo)
{
    return header_of(memo)->bytes;
}

static Memo *find_locked(uint64_t key)
{
    Memo *memo = SLIST_FIRST(&store.buckets[key % BUCKET_COUNT]);
    while (memo != NULL && memo->key != key)
        memo = SLIST_NEXT(memo, in_bucket);
    return memo;
}

const void *memo_find(uint64_t key)
{
    pthread_mutex_lock(&store.lock);
    Memo *memo = find_locked(key);
    if (memo != NULL) {
        memo->holders++;
        TAILQ_REMOVE(&store.by_use, memo, by_use);
        TAILQ_INSERT_TAIL(&store.by_use, memo, by_use);
    }
    pthread_mutex_unlock(&store.lock);
    return memo != NULL ? memo + 1 : NULL;
}

static void forget_oldest(void)
{
    Memo *memo = TAILQ_FIRST(&store.by_use);
    TAILQ_REMOVE(&store.by_use, memo, by_use);
    SLIST_REMOVE(&store.buckets[memo->key % BUCKET_COUNT], memo, Memo, in_bucket);
    store.bytes -= sizeof *memo + memo->bytes;
    memo_release(memo + 1);
}

void memo_keep(uint64_t key, const void *memo)
{
    Memo *added = header_of(memo);
    const size_t bytes = sizeof *added + added->bytes;
    const size_t capacity = memory_limit() / MEMORY_SHARE;
    pthread_mutex_lock(&store.lock);
    if (bytes <= capacity && find_locked(key) == NULL) {
        while (store.bytes + bytes > capacity)
            forget_oldest();
        added->key = key;
        added->holders++;
        SLIST_INSERT_HEAD(&store.buckets[key % BUCKET_COUNT], added, in_bucket);
        TAILQ_INSERT_TAIL(&store.by_use, added, by_use);
        store.bytes += bytes;
    }
    pthread_mutex_unlock(&store.lock);
}
