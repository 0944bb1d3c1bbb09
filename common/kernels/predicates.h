/* predicates.h: kernels that test values and write a mark, 0 or 1, per row. Tables go by the width
 * of the values, and integer arithmetic wraps in that width. */
#pragma once
#include "common/kernels/arithmetic.h"
#include "common/text.h"

/* Bit n % 8 of byte n / 8 says whether the byte n is a member. */
typedef struct ByteSet {
    uint8_t bits[32];
} ByteSet;

typedef struct PredicateKernels {
    /* values[i] - low <= span, unsigned. As it wraps, a range's complement is a range too. */
    void (*mark_range[LANE_WIDTH_COUNT])(const void *values, size_t count, int64_t low,
                                         uint64_t span, uint8_t *marks);
    /* Whether values[i] is one of the items. */
    void (*mark_any_of[LANE_WIDTH_COUNT])(const void *values, size_t count, const int64_t *items,
                                          size_t item_count, uint8_t *marks);
    /* Compare left + left_constant with right + right_constant, and give the answer ^ flip. */
    void (*mark_less[LANE_WIDTH_COUNT])(OperandPair pair, size_t count, uint8_t flip,
                                        uint8_t *marks);
    void (*mark_equal[LANE_WIDTH_COUNT])(OperandPair pair, size_t count, uint8_t flip,
                                         uint8_t *marks);
    /* Whether the byte values[i] + base is in the set. */
    void (*mark_byte_members)(const uint8_t *values, size_t count, uint8_t base, const ByteSet *set,
                              uint8_t *marks);
    void (*invert_marks)(uint8_t *marks, size_t count);
    /* Where a needle of at least one byte first occurs, or NULL. It reads up to
     * MEMORY_PADDING_BYTES past the haystack. */
    const char *(*find_text)(Text haystack, Text needle);
} PredicateKernels;

DECLARE_KERNELS(PredicateKernels, predicate_kernels)
