/* sorting.h: kernels that turn sort keys into unsigned words, and test them against a bound. */
#pragma once
#include "common/kernels/level.h"

/* A value's code is ((value - min) >> dropped_bits) ^ flip, and has `bits` bits. */
typedef struct KeyCoding {
    uint64_t min, flip;
    unsigned bits, dropped_bits;
} KeyCoding;

typedef struct SortingKernels {
    /* Replaces the bits of doubles by what real_to_ordered gives for them. */
    void (*order_reals)(int64_t *values, size_t count);
    /* Shifts each value's code into the low end of its word. Where `nulls` says so, it is 0. */
    void (*append_codes)(const int64_t *values, const uint8_t *nulls, size_t count,
                         KeyCoding coding, uint64_t *words);
    /* marks[i] = (values[i] ^ flip) <= limit */
    void (*mark_up_to)(const int64_t *values, size_t count, int64_t flip, int64_t limit,
                       uint8_t *marks);
} SortingKernels;

DECLARE_KERNELS(SortingKernels, sorting_kernels)
