/* probing.h: kernels that look keys up in the tables of hash_slots.h. Only the loads from a table
 * are scalar, and they have loops of their own so that the rest vectorises. */
#pragma once
#include "common/kernels/level.h"

/* No kernel here takes more rows. */
enum { PROBED_ROWS = 512 };

/* A key is `word_count` words, and keys lie one after another. */
typedef struct ProbingKernels {
    /* A hash of each key, unlike those that choose its worker and its partition. */
    void (*tag)(const uint64_t *keys, size_t word_count, size_t count, uint32_t *tags);
    /* Reads the slot at each tag: its entry, and whether it belongs to another tag. */
    void (*visit)(const uint64_t *slots, uint32_t mask, const uint32_t *tags, size_t count,
                  uint32_t *entries, uint8_t *goes_on);
    /* Marks the keys whose entry is UINT32_MAX, or is another key among `stored`. */
    void (*mark_unequal)(const uint64_t *stored, const uint32_t *entries, const uint64_t *keys,
                         size_t word_count, size_t count, uint8_t *marks);
    /* Marks the keys that differ from the one before, and the first. Takes any number of rows. */
    void (*mark_changes)(const uint64_t *keys, size_t word_count, size_t count, uint8_t *marks);
} ProbingKernels;

DECLARE_KERNELS(ProbingKernels, probing_kernels)
