/* movement.h: kernels that fetch, widen and select values. A mark is a byte that is 0 or 1. */
#pragma once
#include "common/kernels/level.h"

/* marks_to_rows may write this many entries past the last one it counts. */
enum { SELECTION_SLACK = 16 };
enum { FEW_CODES = 8 };

typedef struct MovementKernels {
    /* out[i] = values[rows[i]], by width. */
    void (*gather[WIDTH_COUNT])(const void *values, const uint32_t *rows, size_t count, void *out);
    /* out[i] = (values[rows ? rows[i] : i] + base) * factor, wrapping; by the widths of `values`
     * and of `out`, both up to 8 bytes. */
    void (*convert[WIDTH_COUNT - 1][WIDTH_COUNT - 1])(const void *values, const uint32_t *rows,
                                                      size_t count, int64_t base, int64_t factor,
                                                      void *out);
    /* Writes first + i for each marked i, and returns how many. */
    size_t (*marks_to_rows)(const uint8_t *marks, size_t count, uint32_t first, uint32_t *rows);
    /* Moves the marked entries of `rows` to its front, and returns how many. */
    size_t (*keep_marked)(const uint8_t *marks, size_t count, uint32_t *rows);
    /* codes[i] = table[codes[i]], for a padded table of at most FEW_CODES entries. */
    void (*translate_few)(const uint32_t *table, uint32_t *codes, size_t count);
    size_t (*count_marks)(const uint8_t *marks, size_t count);
    /* marks[i] &= others[i], |= others[i], and &= !others[i]. */
    void (*and_marks)(uint8_t *marks, const uint8_t *others, size_t count);
    void (*or_marks)(uint8_t *marks, const uint8_t *others, size_t count);
    void (*clear_marks)(uint8_t *marks, const uint8_t *others, size_t count);
    /* The least and the greatest of at least one value, by width up to 8 bytes. */
    void (*find_range[WIDTH_COUNT - 1])(const void *values, size_t count, int64_t *min,
                                        int64_t *max);
} MovementKernels;

DECLARE_KERNELS(MovementKernels, movement_kernels)
