#include "common/text_set.h"

#include "common/hash.h"

enum { PREFETCH_GROUP = 64, CACHED_ENTRIES = 8192 };

typedef struct Lookup {
    const TextSet *set;
    Text text;
} Lookup;

static inline bool entry_matches(const void *context, uint32_t entry)
{
    const Lookup *lookup = context;
    return text_equal(text_set_entries(lookup->set)[entry], lookup->text);
}

void text_set_reserve(TextSet *set, size_t count)
{
    hash_slots_reserve(&set->index, count);
    if (count > set->count)
        buffer_reserve(&set->entries, (count - set->count) * sizeof(Text));
}

/* There is room for it. */
static ALWAYS_INLINE uint32_t add_hashed(TextSet *set, Text text, uint64_t hash)
{
    uint64_t *slot = hash_slots_find(&set->index, hash, entry_matches, &(Lookup){set, text});
    if (*slot == 0) {
        ((Text *)set->entries.bytes)[set->count] = text_copy(&set->bytes, text);
        set->entries.length += sizeof(Text);
        *slot = hash_slot_make(hash, set->count++);
    }
    return hash_slot_entry(*slot);
}

uint32_t text_set_add(TextSet *set, Text text)
{
    text_set_reserve(set, set->count + 1);
    return add_hashed(set, text, hash_bytes(text.bytes, text.length));
}

static inline bool any_entry(const void *context, uint32_t entry)
{
    (void)context;
    (void)entry;
    return true;
}

/* A lookup misses the cache at the slot, at the entry and at its bytes. A pass for each overlaps
 * the misses of a whole group. */
static void prefetch_entries(const TextSet *set, const uint64_t *hashes, size_t count)
{
    const Text *entries[PREFETCH_GROUP];
    for (size_t i = 0; i < count; i++) {
        const uint64_t slot = *hash_slots_find(&set->index, hashes[i], any_entry, NULL);
        entries[i] = &text_set_entries(set)[slot != 0 ? hash_slot_entry(slot) : 0];
        PREFETCH(entries[i]);
    }
    for (size_t i = 0; i < count; i++) {
        PREFETCH(entries[i]->bytes);
        PREFETCH(entries[i]->bytes + entries[i]->length);
    }
}

static void add_group(TextSet *set, const Text *texts, size_t count, uint32_t *numbers)
{
    uint64_t hashes[PREFETCH_GROUP];
    text_set_reserve(set, set->count + count);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(texts[i].bytes, texts[i].length);
        PREFETCH(hash_slots_home(&set->index, hashes[i]));
    }
    if (set->count > CACHED_ENTRIES)
        prefetch_entries(set, hashes, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = add_hashed(set, texts[i], hashes[i]);
}

static void prefetch_texts(const Text *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        PREFETCH(texts[i].bytes);
        PREFETCH(texts[i].bytes + texts[i].length);
    }
}

void text_set_add_all(TextSet *set, const Text *texts, size_t count, uint32_t *numbers)
{
    for (size_t first = 0; first < count; first += PREFETCH_GROUP) {
        const size_t group = MIN(count - first, (size_t)PREFETCH_GROUP);
        const size_t next = first + group;
        prefetch_texts(texts + next, MIN(count - next, (size_t)PREFETCH_GROUP));
        add_group(set, texts + first, group, numbers + first);
    }
}

bool text_set_contains(const TextSet *set, Text text)
{
    return set->count > 0 && *hash_slots_find(&set->index, hash_bytes(text.bytes, text.length),
                                              entry_matches, &(Lookup){set, text}) != 0;
}

void text_set_destroy(TextSet *set)
{
    buffer_destroy(&set->entries);
    hash_slots_destroy(&set->index);
    arena_destroy(&set->bytes);
    set->count = 0;
}
