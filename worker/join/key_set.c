#include "worker/join/key_set.h"

#include "common/kernels/movement.h"
#include "common/memory.h"

enum {
    /* Clearing an exact bitmap may cost this much, and this much more for each key. */
    FREE_BITS = 1 << 23,
    DENSE_BITS_PER_KEY = 1024,
    HASHED_BITS_PER_KEY = 16,
    MOST_WORDS_SEARCHED = 4096
};

KeyRange key_range_of(const Vector *keys, size_t count, Arena *scratch)
{
    KeyRange range = {
        .min = INT64_MAX, .max = INT64_MIN, .count = count, .most_bits = KEY_SET_MOST_BITS};
    range.is_wide = count > 0 && !vector_fits_int64(keys);
    if (count > 0 && !range.is_wide) {
        const uint8_t width = width_for_range(keys->min, keys->max);
        movement_kernels()->find_range[width_index(width)](
            vector_integers(scratch, keys, count, width), count, &range.min, &range.max);
    }
    return range;
}

KeyRange key_range_merge(KeyRange first, KeyRange second)
{
    return (KeyRange){MIN(first.min, second.min), MAX(first.max, second.max),
                      first.count + second.count, first.is_wide | second.is_wide,
                      MIN(first.most_bits, second.most_bits)};
}

bool key_range_is_dense(KeyRange range)
{
    const Int128 span = (Int128)range.max - range.min;
    return !range.is_wide && span < range.most_bits &&
           span < FREE_BITS + (Int128)DENSE_BITS_PER_KEY * range.count;
}

KeySet key_set_create(KeyRange range)
{
    KeySet set = {.min = range.min, .is_hashed = !key_range_is_dense(range)};
    if (set.is_hashed)
        set.bit_count = (uint32_t)power_of_two_above(
            MIN(MAX(range.count, (uint64_t)1024) * HASHED_BITS_PER_KEY, range.most_bits / 2 + 1));
    else if (range.min <= range.max)
        set.bit_count = (uint32_t)(range.max - range.min + 1);
    return key_set_create_like(&set);
}

KeySet key_set_create_like(const KeySet *model)
{
    KeySet set = *model;
    set.words = memory_allocate_zeroed(key_set_word_count(&set) * sizeof(uint64_t));
    return set;
}

void key_set_destroy(KeySet *set)
{
    memory_free(set->words, key_set_memory(set));
    *set = (KeySet){0};
}

static inline uint32_t offset_of(const KeySet *set, int64_t key)
{
    if (set->is_hashed)
        return (uint32_t)((uint64_t)key * 0x9e3779b97f4a7c15U >> 33) & (set->bit_count - 1);
    return (uint32_t)MIN((uint64_t)key - (uint64_t)set->min, set->bit_count);
}

static void find_offsets(KeySet set, const Vector *keys, size_t count, Arena *arena,
                         uint32_t *offsets)
{
    if (!vector_fits_int64(keys)) {
        const Int128 *values = vector_integers(arena, keys, count, sizeof(Int128));
        for (size_t row = 0; row < count; row++)
            offsets[row] = values[row] == (int64_t)values[row]
                               ? offset_of(&set, (int64_t)values[row])
                               : set.bit_count;
        return;
    }
    Vector moved = *keys;
    moved.min -= set.min;
    moved.max -= set.min;
    /* Within 32 bits a key below the range wraps to an offset above it, so none needs a test. */
    if (!set.is_hashed && keys->shift == 0 && width_for_range(moved.min, moved.max) <= 4 &&
        !__builtin_sub_overflow(keys->base, set.min, &moved.base)) {
        vector_copy_integers(&moved, count, sizeof(uint32_t), offsets);
        return;
    }
    const int64_t *values = vector_integers(arena, keys, count, sizeof(int64_t));
    for (size_t row = 0; row < count; row++)
        offsets[row] = offset_of(&set, values[row]);
}

uint32_t *key_set_offsets(const KeySet *set, const Vector *keys, size_t count, Arena *arena)
{
    uint32_t *offsets = ARENA_ARRAY(arena, uint32_t, count);
    find_offsets(*set, keys, count, arena, offsets);
    const uint8_t *nulls = vector_nulls(arena, keys, count);
    for (size_t row = 0; nulls != NULL && row < count; row++)
        offsets[row] |= -(uint32_t)nulls[row];
    return offsets;
}

static inline void set_bits(uint64_t *word, uint64_t bits, bool is_shared)
{
    if (!is_shared)
        *word |= bits;
    else if ((__atomic_load_n(word, __ATOMIC_RELAXED) & bits) != bits)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

void key_set_add(KeySet *set, const Vector *keys, size_t count, bool is_shared, Arena *scratch)
{
    const uint32_t *offsets = key_set_offsets(set, keys, count, scratch);
    const uint32_t bit_count = set->bit_count;
    uint64_t *words = set->words;
    for (size_t row = 0; row < count; row++)
        if (offsets[row] < bit_count)
            set_bits(&words[offsets[row] / 64], UINT64_C(1) << offsets[row] % 64, is_shared);
}

void key_set_merge(KeySet *set, const KeySet *other)
{
    for (size_t word = 0; word < key_set_word_count(set); word++)
        set_bits(&set->words[word], other->words[word], true);
}

bool key_set_may_overlap(const KeySet *set, int64_t min, int64_t max)
{
    const Int128 first_word = MAX((Int128)min - set->min, 0) / 64;
    const Int128 last_word = MIN((Int128)max - set->min, set->bit_count) / 64;
    if (last_word - first_word > MOST_WORDS_SEARCHED)
        return true;
    for (Int128 word = first_word; word <= last_word; word++)
        if (set->words[word] != 0)
            return true;
    return false;
}
