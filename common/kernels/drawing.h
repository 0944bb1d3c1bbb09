/* drawing.h: pseudo-random numbers that depend only on a place and a key. */
#pragma once
#include "common/kernels/level.h"

typedef struct DrawingKernels {
    /* numbers[i], from 0 to INT32_MAX, is that of place (first + i) >> block_bits. */
    void (*draw_numbers)(uint32_t first, uint32_t count, uint32_t block_bits, uint32_t key,
                         int32_t *numbers);
} DrawingKernels;

DECLARE_KERNELS(DrawingKernels, drawing_kernels)
