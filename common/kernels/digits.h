/* digits.h: the decimal digits of many numbers at once. */
#pragma once
#include "common/kernels/level.h"

enum { DIGIT_WORD_ROWS = 128 };

typedef struct DigitKernels {
    /* For up to DIGIT_WORD_ROWS values, the eight characters of each magnitude, with leading zeros.
     * Those of a longer one mean nothing. */
    void (*write_words)(const int64_t *values, size_t count, uint64_t *words);
} DigitKernels;

DECLARE_KERNELS(DigitKernels, digit_kernels)
