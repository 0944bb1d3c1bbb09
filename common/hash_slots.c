#include "common/hash_slots.h"

#include "common/kernels/movement.h"
#include "common/kernels/probing.h"
#include "common/memory.h"

#include <string.h>

enum { FIRST_SLOT_COUNT = 64 };

static_assert((int)HASH_SEARCH_ROWS <= (int)PROBED_ROWS, "a search is one call of each kernel");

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
            *hash_slots_find(&grown, hash_tag(slot), hash_tag(slot), never_matches, NULL) = slot;
    }
    hash_slots_destroy(table);
    *table = grown;
}

void hash_slots_search(const HashSlots *table, const uint32_t *tags, size_t count,
                       uint32_t *positions, uint32_t *entries)
{
    assert(count <= HASH_SEARCH_ROWS);
    const HashSlots slots = *table;
    uint8_t goes_on[HASH_SEARCH_ROWS];
    uint32_t rows[HASH_SEARCH_ROWS + SELECTION_SLACK];
    memcpy(positions, tags, count * sizeof(uint32_t));
    probing_kernels()->visit(slots.slots, (uint32_t)slots.mask, tags, count, entries, goes_on);
    size_t left = movement_kernels()->marks_to_rows(goes_on, count, 0, rows);
    while (left > 0) {
        for (size_t i = 0; i < left; i++) {
            const uint32_t row = rows[i];
            const uint64_t slot = slots.slots[++positions[row] & slots.mask];
            entries[row] = hash_slot_entry(slot);
            goes_on[i] = (slot != 0) & (hash_tag(slot) != tags[row]);
        }
        left = movement_kernels()->keep_marked(goes_on, left, rows);
    }
}

void hash_slots_destroy(HashSlots *table)
{
    memory_free(table->slots, hash_slots_memory(table));
    *table = (HashSlots){0};
}
