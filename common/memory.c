/* Small blocks come from malloc. Others are rounded up to one of eight sizes per doubling and kept
 * on free lists, because a fresh page costs more than most of what a query does with it. Medium
 * blocks are cut from slabs and stay in the pool; large ones are mappings of their own. */
#include "common/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    PAGE_BYTES = 4096,
    SMALL_BYTES = 2048,
    MEDIUM_BYTES = 1 << 20,
    HUGE_PAGE_BYTES = 2 << 20,
    SLAB_BYTES = 32 << 20,
    STEP_BITS = 3,
    SIZE_CLASS_COUNT = 64 << STEP_BITS,
    /* Free large blocks may take up this fraction of the limit. */
    IDLE_SHARE = 12,
    /* Beyond this fraction, they make way for each new mapping. */
    YIELDING_IDLE_SHARE = 48
};

typedef struct FreeBlock {
    struct FreeBlock *next;
    size_t bytes;
} FreeBlock;

typedef struct SizeClass {
    size_t index, bytes;
} SizeClass;

static struct {
    pthread_mutex_t lock;
    FreeBlock *free_lists[SIZE_CLASS_COUNT];
    char *slab;
    size_t slab_bytes_left, idle_large_bytes;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    pthread_mutex_t lock;
    MemoryReclaimer *reclaim;
    void *context;
} reclaimer_slot = {.lock = PTHREAD_MUTEX_INITIALIZER};

static SharedTally pool_tally;
static atomic_size_t used_bytes, reclaimable_bytes;
static atomic_size_t limit_bytes = SIZE_MAX / 2;

static _Noreturn void die_without_memory(size_t bytes)
{
    (void)fprintf(stderr, "pxq: the system refused %zu bytes of memory; lower memory_limit\n",
                  bytes);
    _Exit(EXIT_FAILURE);
}

static bool comes_from_malloc(size_t bytes)
{
    return HAS_ADDRESS_SANITIZER || bytes <= SMALL_BYTES;
}

static SizeClass size_class_of(size_t bytes)
{
    const unsigned step_bits = bit_length(bytes - 1) - 1 - STEP_BITS;
    const size_t steps = ((bytes - 1) >> step_bits) + 1;
    return (SizeClass){((size_t)step_bits << STEP_BITS) + steps, steps << step_bits};
}

/* The mapping starts on a huge page, and has one page more than `bytes` as padding. */
static char *map_huge_pages(size_t bytes)
{
    const size_t kept = bytes + PAGE_BYTES;
    char *mapped = mmap(NULL, kept + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        die_without_memory(bytes);
    const size_t skipped = -(uintptr_t)mapped % HUGE_PAGE_BYTES;
    if (skipped > 0)
        munmap(mapped, skipped);
    munmap(mapped + skipped + kept, HUGE_PAGE_BYTES - skipped);
    madvise(mapped + skipped, kept, MADV_HUGEPAGE);
    return mapped + skipped;
}

static void *cut_from_slab(size_t bytes)
{
    if (pool.slab_bytes_left < bytes) {
        pool.slab = map_huge_pages(SLAB_BYTES);
        pool.slab_bytes_left = SLAB_BYTES;
    }
    void *block = pool.slab;
    pool.slab += bytes;
    pool.slab_bytes_left -= bytes;
    return block;
}

/* Unmaps free blocks of other sizes, so the process does not grow while the pool holds plenty. */
static void make_way(size_t bytes)
{
    FreeBlock *released = NULL;
    pthread_mutex_lock(&pool.lock);
    for (size_t index = SIZE_CLASS_COUNT - 1, freed = 0;
         freed < bytes && pool.idle_large_bytes > memory_limit() / YIELDING_IDLE_SHARE;) {
        FreeBlock *block = pool.free_lists[index];
        if (block == NULL) {
            index--;
            continue;
        }
        pool.free_lists[index] = block->next;
        pool.idle_large_bytes -= block->bytes;
        freed += block->bytes;
        block->next = released;
        released = block;
    }
    pthread_mutex_unlock(&pool.lock);
    for (FreeBlock *next; released != NULL; released = next) {
        next = released->next;
        munmap(released, released->bytes + PAGE_BYTES);
    }
}

static void *take_from_pool(SizeClass size)
{
    const bool is_large = size.bytes > MEDIUM_BYTES;
    tally_allocate(&pool_tally);
    pthread_mutex_lock(&pool.lock);
    FreeBlock *block = pool.free_lists[size.index];
    if (block != NULL) {
        pool.free_lists[size.index] = block->next;
        pool.idle_large_bytes -= is_large ? size.bytes : 0;
    } else if (!is_large) {
        block = cut_from_slab(size.bytes);
    }
    pthread_mutex_unlock(&pool.lock);
    if (block != NULL)
        return block;
    make_way(size.bytes);
    return map_huge_pages(size.bytes);
}

static void return_to_pool(FreeBlock *block, SizeClass size)
{
    const size_t large_bytes = size.bytes > MEDIUM_BYTES ? size.bytes : 0;
    tally_free(&pool_tally);
    pthread_mutex_lock(&pool.lock);
    const bool is_kept =
        large_bytes == 0 || pool.idle_large_bytes + large_bytes <= memory_limit() / IDLE_SHARE;
    if (is_kept) {
        *block = (FreeBlock){pool.free_lists[size.index], size.bytes};
        pool.free_lists[size.index] = block;
        pool.idle_large_bytes += large_bytes;
    }
    pthread_mutex_unlock(&pool.lock);
    if (!is_kept)
        munmap(block, size.bytes + PAGE_BYTES);
}

void *memory_allocate(size_t bytes)
{
    atomic_fetch_add_explicit(&used_bytes, bytes, memory_order_relaxed);
    if (!comes_from_malloc(bytes))
        return take_from_pool(size_class_of(bytes));
    void *block = malloc(bytes + MEMORY_PADDING_BYTES);
    if (block == NULL)
        die_without_memory(bytes);
    return block;
}

void *memory_allocate_zeroed(size_t bytes)
{
    return memset(memory_allocate(bytes), 0, bytes);
}

void *memory_resize(void *block, size_t old_bytes, size_t new_bytes)
{
    void *resized = memory_allocate(new_bytes);
    if (block != NULL)
        memcpy(resized, block, MIN(old_bytes, new_bytes));
    memory_free(block, old_bytes);
    return resized;
}

void memory_free(void *block, size_t bytes)
{
    if (block == NULL)
        return;
    atomic_fetch_sub_explicit(&used_bytes, bytes, memory_order_relaxed);
    if (comes_from_malloc(bytes))
        free(block);
    else
        return_to_pool(block, size_class_of(bytes));
}

static size_t shortfall_for(size_t bytes)
{
    const size_t wanted = memory_in_use() + bytes;
    const size_t limit = memory_limit();
    return wanted > limit ? wanted - limit : 0;
}

Status memory_admit(size_t bytes, Error *err)
{
    if (LIKELY(shortfall_for(bytes) == 0))
        return STATUS_OK;
    /* Asking for more than is missing leaves room for what other threads allocate meanwhile. */
    pthread_mutex_lock(&reclaimer_slot.lock);
    if (reclaimer_slot.reclaim != NULL)
        reclaimer_slot.reclaim(reclaimer_slot.context, shortfall_for(bytes) + memory_limit() / 16);
    pthread_mutex_unlock(&reclaimer_slot.lock);
    if (shortfall_for(bytes) == 0)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_OUT_OF_MEMORY, "the statement needs more memory than the limit");
    error_fill_detail(err, "A worker needed %zu MB, and memory_limit is %zu MB.",
                      ((memory_in_use() + bytes) >> 20) + 1, memory_limit() >> 20);
    return error_hint(err, "Raise memory_limit, or run on more hosts.");
}

void memory_set_limit(size_t bytes)
{
    atomic_store_explicit(&limit_bytes, bytes, memory_order_relaxed);
}

size_t memory_limit(void)
{
    return atomic_load_explicit(&limit_bytes, memory_order_relaxed);
}

Tally memory_tally(void)
{
    return tally_read(&pool_tally);
}

size_t memory_in_use(void)
{
    return atomic_load_explicit(&used_bytes, memory_order_relaxed);
}

size_t memory_in_demand(void)
{
    const size_t used = memory_in_use();
    return used - MIN(atomic_load_explicit(&reclaimable_bytes, memory_order_relaxed), used);
}

void memory_set_reclaimable(size_t bytes)
{
    atomic_store_explicit(&reclaimable_bytes, bytes, memory_order_relaxed);
}

void memory_set_reclaimer(MemoryReclaimer *reclaimer, void *context)
{
    pthread_mutex_lock(&reclaimer_slot.lock);
    reclaimer_slot.reclaim = reclaimer;
    reclaimer_slot.context = context;
    pthread_mutex_unlock(&reclaimer_slot.lock);
}
