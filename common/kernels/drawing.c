#include "common/kernels/drawing.h"

/* Mixes in 32 bits, which every instruction level can multiply several at a time. */
static void draw_numbers(const int64_t *restrict places, size_t count, uint32_t block_bits,
                         uint64_t seed, int32_t *restrict numbers)
{
    for (size_t row = 0; row < count; row++) {
        const uint64_t place = (uint64_t)places[row] >> block_bits ^ seed;
        uint32_t bits = (uint32_t)place * 0x9E3779B1U;
        bits = ((bits ^ bits >> 16) + (uint32_t)(place >> 32)) * 0x85EBCA6BU;
        bits = (bits ^ bits >> 13) * 0xC2B2AE35U;
        numbers[row] = (int32_t)((bits ^ bits >> 16) >> 1);
    }
}

const DrawingKernels KERNEL_TABLE(drawing_kernels) = {.draw_numbers = draw_numbers};
