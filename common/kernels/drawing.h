/* drawing.h: pseudo-random numbers that depend only on a place and a seed. */
#pragma once
#include "common/kernels/level.h"

typedef struct DrawingKernels {
    /* numbers[i], from 0 to INT32_MAX, is that of places[i] >> block_bits. */
    void (*draw_numbers)(const int64_t *places, size_t count, uint32_t block_bits, uint64_t seed,
                         int32_t *numbers);
} DrawingKernels;

DECLARE_KERNELS(DrawingKernels, drawing_kernels)
