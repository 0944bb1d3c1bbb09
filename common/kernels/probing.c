#include "common/kernels/probing.h"

/* Calls `function`, whose last argument is the number of words, with a constant where it is small.
 */
#define WITH_WORD_COUNT(word_count, function, ...)  \
    ((word_count) == 1   ? function(__VA_ARGS__, 1) \
     : (word_count) == 2 ? function(__VA_ARGS__, 2) \
                         : function(__VA_ARGS__, word_count))

/* In 32 bits, because wider products do not vectorise. */
static ALWAYS_INLINE uint32_t stir(uint32_t hash, uint32_t factor)
{
    hash *= factor;
    return hash ^ hash >> 16;
}

static ALWAYS_INLINE void tag_each(const uint64_t *restrict keys, size_t count,
                                   uint32_t *restrict tags, size_t word_count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t hash = 0x4f6cdd1d;
        for (size_t word = 0; word < word_count; word++) {
            const uint64_t key = keys[i * word_count + word];
            hash = stir(hash + (uint32_t)(key >> 32), 0x9e3779b1);
            hash = stir(hash + (uint32_t)key, 0x85ebca6b);
        }
        tags[i] = stir(hash, 0xc2b2ae35);
    }
}

static void tag(const uint64_t *keys, size_t word_count, size_t count, uint32_t *tags)
{
    WITH_WORD_COUNT(word_count, tag_each, keys, count, tags);
}

static void visit(const uint64_t *restrict slots, uint32_t mask, const uint32_t *restrict tags,
                  size_t count, uint32_t *restrict entries, uint8_t *restrict goes_on)
{
    uint64_t found[PROBED_ROWS];
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        found[i] = slots[tags[i] & mask];
    for (size_t i = 0; i < count; i++) {
        const uint32_t link = (uint32_t)found[i];
        entries[i] = link - 1;
        goes_on[i] = (link != 0) & ((uint32_t)(found[i] >> 32) != tags[i]);
    }
}

static ALWAYS_INLINE void mark_each_unequal(const uint64_t *restrict stored,
                                            const uint32_t *restrict entries,
                                            const uint64_t *restrict keys, size_t count,
                                            uint8_t *restrict marks, size_t word_count)
{
    uint32_t readable[PROBED_ROWS];
    uint64_t differences[PROBED_ROWS];
    for (size_t i = 0; i < count; i++)
        readable[i] = entries[i] + (entries[i] == UINT32_MAX);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        uint64_t difference = 0;
        for (size_t word = 0; word < word_count; word++)
            difference |= stored[readable[i] * word_count + word] ^ keys[i * word_count + word];
        differences[i] = difference;
    }
    for (size_t i = 0; i < count; i++)
        marks[i] = (((uint32_t)differences[i] | (uint32_t)(differences[i] >> 32)) != 0) |
                   (entries[i] == UINT32_MAX);
}

static void mark_unequal(const uint64_t *stored, const uint32_t *entries, const uint64_t *keys,
                         size_t word_count, size_t count, uint8_t *marks)
{
    WITH_WORD_COUNT(word_count, mark_each_unequal, stored, entries, keys, count, marks);
}

static ALWAYS_INLINE void mark_each_change(const uint64_t *restrict keys, size_t count,
                                           uint8_t *restrict marks, size_t word_count)
{
    marks[0] = 1;
    for (size_t i = 1; i < count; i++) {
        uint64_t difference = 0;
        for (size_t word = 0; word < word_count; word++)
            difference |= keys[i * word_count + word] ^ keys[(i - 1) * word_count + word];
        marks[i] = difference != 0;
    }
}

static void mark_changes(const uint64_t *keys, size_t word_count, size_t count, uint8_t *marks)
{
    WITH_WORD_COUNT(word_count, mark_each_change, keys, count, marks);
}

const ProbingKernels KERNEL_TABLE(probing_kernels) = {
    .tag = tag, .visit = visit, .mark_unequal = mark_unequal, .mark_changes = mark_changes};
