/* Small blocks come from malloc. Others are rounded up to one of eight sizes per doubling and kept
 * on free lists, because a fresh page costs more than most of what a query does with it. Medium
 * blocks are cut from slabs and stay in the pool; large ones are mappings of their own.
 * Before the process would grow past the limit, free blocks give their pages back. */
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
    HUGE_PAGE_BYTES = 2 << 20,
    SLAB_BYTES = 32 << 20,
    STEP_BITS = 3,
    /* Each size has this much more, so that a header before a power of two costs no whole step. */
    HEADER_ROOM_BYTES = 256,
    MEDIUM_BYTES = (1 << 20) + HEADER_ROOM_BYTES,
    SIZE_CLASS_COUNT = 64 << STEP_BITS,
    /* Free large blocks may take up this fraction of the limit. */
    IDLE_SHARE = 12,
    /* Beyond this fraction, they make way for fresh pages. */
    YIELDING_IDLE_SHARE = 1024,
    LEAST_IDLE_BYTES = 16 << 20,
    /* Under a small limit both fractions are too little for a step that spills again and again. */
    SPILLING_IDLE_BYTES = 48 << 20,
    SMALL_LIMIT_MB = 4096,
    /* For code, stacks and libraries, which are not counted; but at most a fraction of the limit.
     */
    UNCOUNTED_BYTES = 32 << 20,
    UNCOUNTED_SHARE = 4,
    /* The reclaimer frees this fraction of the limit more, for what others allocate meanwhile. */
    HEADROOM_SHARE = 16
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
    FreeBlock *emptied_lists[SIZE_CLASS_COUNT]; /* medium blocks whose pages have gone back */
    char *slab;
    size_t slab_bytes_left;
    size_t idle_large_bytes, idle_medium_bytes; /* on the free lists */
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
    const size_t last = bytes - HEADER_ROOM_BYTES - 1;
    const unsigned step_bits = bit_length(last) - 1 - STEP_BITS;
    const size_t steps = (last >> step_bits) + 1;
    return (SizeClass){((size_t)step_bits << STEP_BITS) + steps,
                       (steps << step_bits) + HEADER_ROOM_BYTES};
}

/* Reading past a block into its neighbour is allowed, but ThreadSanitizer takes it for a race. */
static SizeClass size_class_for_request(size_t bytes)
{
    return size_class_of(HAS_THREAD_SANITIZER ? bytes + MEMORY_PADDING_BYTES : bytes);
}

static size_t mapping_bytes(size_t bytes)
{
    return (bytes + MEMORY_PADDING_BYTES + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
}

/* The mapping starts on a huge page. */
static char *map_huge_pages(size_t bytes)
{
    const size_t kept = mapping_bytes(bytes);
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

/* What counted memory may take up if the whole process is to stay within the limit. */
static size_t resident_goal(void)
{
    const size_t limit = memory_limit();
    return limit - MIN(limit / UNCOUNTED_SHARE, (size_t)UNCOUNTED_BYTES);
}

static size_t idle_allowance(size_t share)
{
    const bool is_small = memory_limit() >> 20 <= SMALL_LIMIT_MB;
    return MAX(memory_limit() / share, (size_t)(is_small ? SPILLING_IDLE_BYTES : LEAST_IDLE_BYTES));
}

static size_t *idle_counter(size_t block_bytes)
{
    return block_bytes > MEDIUM_BYTES ? &pool.idle_large_bytes : &pool.idle_medium_bytes;
}

static void push_block(FreeBlock **list, FreeBlock *block)
{
    block->next = *list;
    *list = block;
}

static FreeBlock *pop_block(FreeBlock **list)
{
    FreeBlock *block = *list;
    if (block != NULL)
        *list = block->next;
    return block;
}

/* Under the lock. Takes about `bytes` off the free lists, the largest blocks first. */
static FreeBlock *take_idle_blocks(size_t bytes, size_t least_block_bytes)
{
    FreeBlock *taken = NULL;
    const size_t least_index = size_class_of(least_block_bytes).index;
    for (size_t index = SIZE_CLASS_COUNT - 1, total = 0; total < bytes && index >= least_index;) {
        FreeBlock *block = pop_block(&pool.free_lists[index]);
        if (block == NULL) {
            index--;
            continue;
        }
        *idle_counter(block->bytes) -= block->bytes;
        total += block->bytes;
        push_block(&taken, block);
    }
    return taken;
}

/* A medium block keeps its address, and the pages that hold its header or a neighbour. */
static void give_back(FreeBlock *block)
{
    if (block->bytes > MEDIUM_BYTES) {
        munmap(block, mapping_bytes(block->bytes));
        return;
    }
    char *body = (char *)(block + 1);
    char *first_page = body + -(uintptr_t)body % PAGE_BYTES;
    const size_t length = (size_t)((char *)block + block->bytes - first_page);
    madvise(first_page, length - length % PAGE_BYTES, MADV_DONTNEED);
    pthread_mutex_lock(&pool.lock);
    push_block(&pool.emptied_lists[size_class_of(block->bytes).index], block);
    pthread_mutex_unlock(&pool.lock);
}

static size_t excess_over(size_t bound, size_t bytes)
{
    const size_t wanted = memory_in_use() + bytes;
    return wanted > bound ? wanted - bound : 0;
}

/* The caller has locked the slot, and this unlocks it. */
static void reclaim_and_unlock(size_t bytes)
{
    if (reclaimer_slot.reclaim != NULL)
        reclaimer_slot.reclaim(reclaimer_slot.context, bytes + memory_limit() / HEADROOM_SHARE);
    pthread_mutex_unlock(&reclaimer_slot.lock);
}

/* Before `bytes` of fresh pages are touched, so the process does not grow while the pool holds
 * plenty. They are already counted as used. */
static void make_way(size_t bytes)
{
    /* The cache itself may be allocating, while another thread that has the slot waits for it. */
    const size_t excess = excess_over(resident_goal(), 0);
    if (excess > 0 && pthread_mutex_trylock(&reclaimer_slot.lock) == 0)
        reclaim_and_unlock(excess);

    FreeBlock *released = NULL;
    pthread_mutex_lock(&pool.lock);
    const size_t resident = memory_in_use() + pool.idle_large_bytes + pool.idle_medium_bytes;
    const size_t allowed = idle_allowance(YIELDING_IDLE_SHARE);
    if (resident > resident_goal())
        released = take_idle_blocks(resident - resident_goal(), 3 * (size_t)PAGE_BYTES);
    else if (pool.idle_large_bytes > allowed)
        released = take_idle_blocks(MIN(bytes, pool.idle_large_bytes - allowed), MEDIUM_BYTES + 1);
    pthread_mutex_unlock(&pool.lock);
    while (released != NULL)
        give_back(pop_block(&released));
}

static void *take_from_pool(SizeClass size)
{
    tally_allocate(&pool_tally);
    pthread_mutex_lock(&pool.lock);
    FreeBlock *block = pop_block(&pool.free_lists[size.index]);
    const bool is_fresh = block == NULL;
    if (!is_fresh)
        *idle_counter(size.bytes) -= size.bytes;
    else if (pool.emptied_lists[size.index] != NULL)
        block = pop_block(&pool.emptied_lists[size.index]);
    else if (size.bytes <= MEDIUM_BYTES)
        block = cut_from_slab(size.bytes);
    pthread_mutex_unlock(&pool.lock);
    if (is_fresh)
        make_way(size.bytes);
    return block != NULL ? (void *)block : map_huge_pages(size.bytes);
}

static void return_to_pool(FreeBlock *block, SizeClass size)
{
    tally_free(&pool_tally);
    block->bytes = size.bytes;
    pthread_mutex_lock(&pool.lock);
    const bool is_kept = size.bytes <= MEDIUM_BYTES ||
                         pool.idle_large_bytes + size.bytes <= idle_allowance(IDLE_SHARE);
    if (is_kept) {
        push_block(&pool.free_lists[size.index], block);
        *idle_counter(size.bytes) += size.bytes;
    }
    pthread_mutex_unlock(&pool.lock);
    if (!is_kept)
        give_back(block);
}

void *memory_allocate(size_t bytes)
{
    atomic_fetch_add_explicit(&used_bytes, bytes, memory_order_relaxed);
    if (!comes_from_malloc(bytes))
        return take_from_pool(size_class_for_request(bytes));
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
        return_to_pool(block, size_class_for_request(bytes));
}

Status memory_admit(size_t bytes, Error *err)
{
    const size_t excess = excess_over(resident_goal(), bytes);
    if (LIKELY(excess == 0))
        return STATUS_OK;
    pthread_mutex_lock(&reclaimer_slot.lock);
    reclaim_and_unlock(excess);
    if (excess_over(memory_limit(), bytes) == 0)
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
