/* memory.h: the process's pool of blocks on huge pages, and its budget. Thread-safe.
 *
 * Allocation does not fail: it charges the budget, and the executor calls memory_admit between
 * batches and before each large block. That keeps an error path out of every container, at the
 * price of passing the limit by one block. */
#pragma once
#include "common/error.h"
#include "common/tally.h"

/* Every block may be read, though not written, this far past its end, for SIMD loads. */
enum { MEMORY_PADDING_BYTES = 64 };

/* Blocks are aligned to 16 bytes. The caller remembers the size and gives it back. */
RETURNS_NONNULL void *memory_allocate(size_t bytes);
RETURNS_NONNULL void *memory_allocate_zeroed(size_t bytes);
/* Keeps the contents that fit. `block` may be NULL if old_bytes is 0. */
RETURNS_NONNULL void *memory_resize(void *block, size_t old_bytes, size_t new_bytes);
void memory_free(void *block, size_t bytes); /* NULL is allowed */

/* Fails unless `bytes` more fit under the limit, after asking the reclaimer for room. */
MUST_CHECK Status memory_admit(size_t bytes, Error *err);

void memory_set_limit(size_t bytes);
size_t memory_limit(void);
size_t memory_in_use(void);
/* What is in use, less what the reclaimer could free. */
size_t memory_in_demand(void);
/* Of the blocks that are large enough to come from the pool. */
Tally memory_tally(void);

/* A cache that frees about `bytes` of what nobody is using, if it can. NULL removes it. */
typedef void MemoryReclaimer(void *context, size_t bytes);
void memory_set_reclaimer(MemoryReclaimer *reclaimer, void *context);
/* The cache says how much it could free, whenever that changes. */
void memory_set_reclaimable(size_t bytes);
