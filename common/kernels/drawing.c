#include "common/kernels/drawing.h"

/* Mixes in 32 bits, so that the loop over it vectorises. */
static ALWAYS_INLINE int32_t number_at(uint32_t place, uint32_t key)
{
    uint32_t bits = place * 0x9E3779B1U + key;
    bits = (bits ^ bits >> 16) * 0x85EBCA6BU;
    bits = (bits ^ bits >> 13 ^ key) * 0xC2B2AE35U;
    return (int32_t)((bits ^ bits >> 16) >> 1);
}

static void draw_numbers(uint32_t first, uint32_t count, uint32_t block_bits, uint32_t key,
                         int32_t *restrict numbers)
{
    for (uint32_t row = 0; row < count; row++)
        numbers[row] = number_at((first + row) >> block_bits, key);
}

const DrawingKernels KERNEL_TABLE(drawing_kernels) = {.draw_numbers = draw_numbers};
