/* digits.h: many numbers, dates or timestamps as text at once. */
#pragma once
#include "common/kernels/level.h"

#include <string.h>

enum { DIGIT_ROWS = 128, DIGIT_MAX_SCALE = 23, WORD_DIGITS = 8, WORD_LIMIT = 100000000 };
enum { SHORT_NATURAL_LIMIT = WORD_LIMIT / 10 };
#define ZERO_DIGITS UINT64_C(0x3030303030303030)

/* Row i is written at heap + offsets[i], as a comma and its text, and sets offsets[i + 1]. Up to 24
 * bytes after it are spoilt. */
typedef struct ListRows {
    size_t count; /* at most DIGIT_ROWS */
    char *heap;
    uint32_t *offsets;
    const uint8_t *nulls; /* if present, the rows that are written as NULL */
} ListRows;

/* Each is magnitudes[i] / 10^scales[i]. */
typedef struct Decimals {
    uint64_t magnitudes[DIGIT_ROWS];
    uint8_t scales[DIGIT_ROWS], is_negative[DIGIT_ROWS];
    bool trims_zeros;
} Decimals;

typedef struct DigitKernels {
    void (*split_signs)(const int64_t *values, size_t count, Decimals *out);
    void (*write_decimals)(const Decimals *decimals, ListRows rows);
    /* Integers from 0 to below SHORT_NATURAL_LIMIT, none of them NULL. */
    void (*write_short_naturals)(const int64_t *values, ListRows rows);
    /* The years must have four digits. */
    void (*write_dates)(const int64_t *days, ListRows rows);
    void (*write_timestamps)(const int64_t *timestamps, ListRows rows);
} DigitKernels;

DECLARE_KERNELS(DigitKernels, digit_kernels)

/* A word is eight characters in little-endian order. */
static ALWAYS_INLINE void store_word(char *out, uint64_t word)
{
    memcpy(out, &word, sizeof word);
}

/* Writes the word yyyymmdd as yyyy-mm-dd, and returns its end. */
static ALWAYS_INLINE char *store_date_word(char *out, uint64_t word)
{
    store_word(out, word);
    store_word(out + 4, word >> 32 << 8 | '-');
    store_word(out + 7, word >> 48 << 8 | '-');
    return out + 10;
}
