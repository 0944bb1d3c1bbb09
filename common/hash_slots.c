#include "common/hash_slots.h"

#include "common/memory.h"

enum { FIRST_SLOT_COUNT = 64 };

static bool never_matches(const void *context, uint32_t entry)
{
    (void)context;
    (void)entry;
    return false;
}

void hash_slots_grow(HashSlots *table, size_t entry_count)
{
    const size_t slot_count = power_of_two_above(MAX(3 * entry_count, (size_t)FIRST_SLOT_COUNT));
    const HashSlots grown = {memory_allocate_zeroed(slot_count * sizeof(uint64_t)), slot_count - 1};
    for (size_t position = 0; table->slots != NULL && position <= table->mask; position++) {
        const uint64_t slot = table->slots[position];
        if (slot != 0)
            *hash_slots_find(&grown, slot, never_matches, NULL) = slot;
    }
    hash_slots_destroy(table);
    *table = grown;
}

void hash_slots_destroy(HashSlots *table)
{
    memory_free(table->slots, hash_slots_memory(table));
    *table = (HashSlots){0};
}
