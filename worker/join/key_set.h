/* key_set.h: a set of exact keys as a bitmap: one bit per value of their range where that is small
 * enough, and otherwise a Bloom filter with one hash. A zeroed KeySet has no bitmap. */
#pragma once
#include "common/vectors/vector.h"

enum { KEY_SET_MOST_BITS = 1 << 30 };

/* What decides a set's shape. Workers that merge their sets agree on it first. */
typedef struct KeyRange {
    int64_t min, max; /* min > max if there are no keys */
    uint64_t count;
    uint64_t is_wide;   /* some key may need more than 64 bits, so the rest means nothing */
    uint64_t most_bits; /* that the bitmap may have */
} KeyRange;

typedef struct KeySet {
    uint64_t *words;
    int64_t min;
    uint32_t bit_count; /* the bit with this number exists too, and is never set */
    bool is_hashed;
} KeySet;

KeyRange key_range_of(const Vector *keys, size_t count, Arena *scratch);
KeyRange key_range_merge(KeyRange first, KeyRange second);
bool key_range_is_dense(KeyRange range);

/* An empty set for a range that is not wide. */
KeySet key_set_create(KeyRange range);
KeySet key_set_create_like(const KeySet *model);
void key_set_destroy(KeySet *set);

static inline size_t key_set_word_count(const KeySet *set)
{
    return set->bit_count / 64 + 1;
}

static inline size_t key_set_memory(const KeySet *set)
{
    return set->words != NULL ? key_set_word_count(set) * sizeof(uint64_t) : 0;
}

/* The bit of each key: bit_count or more if it is NULL or out of range. In the arena. */
uint32_t *key_set_offsets(const KeySet *set, const Vector *keys, size_t count, Arena *arena);
/* Several threads may add at once if all say `is_shared`. */
void key_set_add(KeySet *set, const Vector *keys, size_t count, bool is_shared, Arena *scratch);
/* Adds the keys of a set of the same range. Several threads may do so at once. */
void key_set_merge(KeySet *set, const KeySet *other);
/* Whether a set that is not hashed has a key from min to max; yes, if looking would take long. */
bool key_set_may_overlap(const KeySet *set, int64_t min, int64_t max);
