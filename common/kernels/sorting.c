#include "common/kernels/sorting.h"

#define INFINITY_BITS INT64_C(0x7ff0000000000000)
#define NAN_BITS INT64_C(0x7ff8000000000000)

static void order_reals(int64_t *values, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        const int64_t magnitude = values[row] & INT64_MAX;
        const int64_t ordered = values[row] < 0 ? -magnitude : magnitude;
        values[row] = magnitude > INFINITY_BITS ? NAN_BITS : ordered;
    }
}

static ALWAYS_INLINE uint64_t code_of(int64_t value, KeyCoding coding)
{
    return (((uint64_t)value - coding.min) >> coding.dropped_bits) ^ coding.flip;
}

static void append_codes(const int64_t *restrict values, const uint8_t *restrict nulls,
                         size_t count, KeyCoding coding, uint64_t *restrict words)
{
    if (nulls == NULL) {
        for (size_t row = 0; row < count; row++)
            words[row] = words[row] << coding.bits | code_of(values[row], coding);
        return;
    }
    for (size_t row = 0; row < count; row++) {
        const uint64_t present = (uint64_t)nulls[row] - 1;
        words[row] = words[row] << coding.bits | (code_of(values[row], coding) & present);
    }
}

static void mark_up_to(const int64_t *restrict values, size_t count, int64_t flip, int64_t limit,
                       uint8_t *restrict marks)
{
    for (size_t row = 0; row < count; row++)
        marks[row] = (values[row] ^ flip) <= limit;
}

const SortingKernels KERNEL_TABLE(sorting_kernels) = {
    .order_reals = order_reals,
    .append_codes = append_codes,
    .mark_up_to = mark_up_to,
};
