#include "common/kernels/digits.h"

#include <string.h>

/* Each step halves the groups of digits, in lanes that are just wide enough to divide them. */
static void write_words(const int64_t *restrict values, size_t count, uint64_t *restrict words)
{
    uint16_t fours[2 * DIGIT_WORD_ROWS], pairs[4 * DIGIT_WORD_ROWS];
    for (size_t row = 0; row < count; row++) {
        const uint32_t low = (uint32_t)values[row];
        const uint32_t magnitude = (int32_t)low < 0 ? -low : low;
        fours[2 * row] = (uint16_t)(magnitude / 10000);
        fours[2 * row + 1] = (uint16_t)(magnitude % 10000);
    }
    for (size_t index = 0; index < 2 * count; index++) {
        pairs[2 * index] = fours[index] / 100;
        pairs[2 * index + 1] = fours[index] % 100;
    }
    for (size_t index = 0; index < 4 * count; index++)
        pairs[index] = (uint16_t)(pairs[index] / 10 | pairs[index] % 10 << 8 | ('0' << 8 | '0'));
    memcpy(words, pairs, count * sizeof *words);
}

const DigitKernels KERNEL_TABLE(digit_kernels) = {.write_words = write_words};
