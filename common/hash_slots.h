/* hash_slots.h: the index of an open-addressed hash table whose entries are numbered and kept
 * elsewhere. A slot holds a tag, the upper half of a hash, and an entry's number plus one, so most
 * mismatches, and all growth, leave the entries untouched. A zeroed HashSlots is empty. */
#pragma once
#include "common/compiler.h"

#define NO_ENTRY UINT32_MAX

enum { HASH_SEARCH_ROWS = 512 };

typedef struct HashSlots {
    uint64_t *slots;
    size_t mask;
} HashSlots;

typedef bool EntryMatches(const void *context, uint32_t entry);

void hash_slots_grow(HashSlots *table, size_t entry_count);
void hash_slots_destroy(HashSlots *table);

static inline size_t hash_slots_memory(const HashSlots *table)
{
    return table->slots != NULL ? (table->mask + 1) * sizeof(uint64_t) : 0;
}

/* Makes room for this many entries in all. */
static inline void hash_slots_reserve(HashSlots *table, size_t entry_count)
{
    if (UNLIKELY(2 * entry_count >= table->mask))
        hash_slots_grow(table, entry_count);
}

static inline uint32_t hash_tag(uint64_t hash)
{
    return (uint32_t)(hash >> 32);
}

/* The slot of the matching entry, or else the zero slot where it belongs. The search starts at the
 * tag itself, or where hash_slots_search left off. */
static ALWAYS_INLINE uint64_t *hash_slots_find(const HashSlots *table, uint32_t tag, size_t start,
                                               EntryMatches *matches, const void *context)
{
    for (size_t position = start;; position++) {
        uint64_t *slot = &table->slots[position & table->mask];
        if (*slot == 0 || (hash_tag(*slot) == tag && matches(context, (uint32_t)*slot - 1)))
            return slot;
    }
}

/* For each of at most HASH_SEARCH_ROWS tags, the first slot that has it or is zero: where that is,
 * and its entry or NO_ENTRY. No branch depends on a slot, so the cache misses overlap. */
void hash_slots_search(const HashSlots *table, const uint32_t *tags, size_t count,
                       uint32_t *positions, uint32_t *entries);

static inline uint64_t hash_slot_make(uint32_t tag, size_t entry)
{
    return (uint64_t)tag << 32 | (entry + 1);
}

static inline uint32_t hash_slot_entry(uint64_t slot)
{
    return (uint32_t)slot - 1;
}
