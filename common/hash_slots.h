/* hash_slots.h: the index of an open-addressed hash table whose entries are numbered and kept
 * elsewhere. A slot holds the upper half of a hash and an entry's number plus one, so most
 * mismatches, and all growth, leave the entries untouched. A zeroed HashSlots is empty. */
#pragma once
#include "common/compiler.h"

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

static inline uint64_t *hash_slots_home(const HashSlots *table, uint64_t hash)
{
    return &table->slots[(hash >> 32) & table->mask];
}

/* The slot of the matching entry, or else the zero slot where it belongs. */
static ALWAYS_INLINE uint64_t *hash_slots_find(const HashSlots *table, uint64_t hash,
                                               EntryMatches *matches, const void *context)
{
    for (size_t position = hash >> 32;; position++) {
        uint64_t *slot = &table->slots[position & table->mask];
        if (*slot == 0 || ((*slot ^ hash) >> 32 == 0 && matches(context, (uint32_t)*slot - 1)))
            return slot;
    }
}

static inline uint64_t hash_slot_make(uint64_t hash, size_t entry)
{
    return (hash & ~(uint64_t)UINT32_MAX) | (entry + 1);
}

static inline uint32_t hash_slot_entry(uint64_t slot)
{
    return (uint32_t)slot - 1;
}
