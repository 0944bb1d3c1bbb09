/* bitmap.h: kernels that look keys up in bitmaps. */
#pragma once
#include "common/kernels/level.h"

typedef struct BitmapKernels {
    /* marks[i] = bit min(offsets[i], last) of the bitmap. */
    void (*test)(const uint64_t *words, uint32_t last, const uint32_t *offsets, size_t count,
                 uint8_t *marks);
    /* Replaces each offset by the number of set bits below it. ranks[w] counts those in the words
     * before w. */
    void (*rank)(const uint64_t *words, const uint32_t *ranks, uint32_t *offsets, size_t count);
    /* Returns the number of set bits, and fills in `ranks` unless it is NULL. */
    size_t (*count)(const uint64_t *words, size_t word_count, uint32_t *ranks);
    /* marks[i] = 1 where bit first + i is clear, else 0. */
    void (*mark_clear)(const uint64_t *words, size_t first, size_t count, uint8_t *marks);
} BitmapKernels;

DECLARE_KERNELS(BitmapKernels, bitmap_kernels)
