/* text_set.h: numbers distinct texts from 0 in order of arrival, and keeps a copy of each.
 * A zeroed TextSet is empty and ready. One thread changes it at a time. */
#pragma once
#include "common/buffer.h"
#include "common/hash_slots.h"
#include "common/text.h"

typedef struct TextSet {
    Buffer entries; /* Text, by number */
    HashSlots index;
    size_t count;
    Arena bytes;
    bool has_copies;
} TextSet;

/* The text's number, which is the old count if it is new. */
uint32_t text_set_add(TextSet *set, Text text);
/* The same for many, which overlaps their cache misses. */
void text_set_add_all(TextSet *set, const Text *texts, size_t count, uint32_t *numbers);
/* The two halves of that, for a caller that keeps the tags: adding then reads a text only if an
 * entry has its tag. Texts that outlast the set may be borrowed instead of copied. */
void text_set_tag_all(const Text *texts, size_t count, uint32_t *tags);
void text_set_add_tagged(TextSet *set, const Text *texts, const uint32_t *tags, size_t count,
                         bool borrows, uint32_t *numbers);
/* Makes room for this many texts in all. */
void text_set_reserve(TextSet *set, size_t count);
bool text_set_contains(const TextSet *set, Text text);
void text_set_destroy(TextSet *set);

/* The array moves when a text is added; the bytes stay until the set is destroyed. */
static inline const Text *text_set_entries(const TextSet *set)
{
    return (const Text *)set->entries.bytes;
}
