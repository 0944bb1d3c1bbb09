/* grouping.h: kernels that pack grouping keys and fold values into groups. Tables are by the width
 * of `values`, up to 8 bytes. The caller makes sure that no sum overflows. */
#pragma once
#include "common/kernels/level.h"

/* With at most this many groups, neighbouring rows often share one. */
enum { FEW_GROUPS = 64 };

typedef void FoldKernel(const void *values, const uint32_t *groups, size_t count,
                        size_t group_count, int64_t *states);

typedef struct GroupingKernels {
    /* words[i] |= (values[i] + offset) << shift, wrapping. */
    void (*pack[WIDTH_COUNT - 1])(const void *values, size_t count, uint64_t offset, unsigned shift,
                                  uint64_t *words);
    /* Numbers the runs of equal values from 0, and marks the first row of each. */
    void (*find_runs[WIDTH_COUNT - 1])(const void *values, size_t count, uint32_t *runs,
                                       uint8_t *starts);
    /* values[i] == highs[i] * 2^32 + lows[i] */
    void (*halve)(const int64_t *values, size_t count, int64_t *lows, int32_t *highs);
    int64_t (*total[WIDTH_COUNT - 1])(const void *values, size_t count);
    int64_t (*total_marked[WIDTH_COUNT - 1])(const void *values, const uint8_t *marks,
                                             size_t count);
    FoldKernel *sum[WIDTH_COUNT - 1], *min[WIDTH_COUNT - 1], *max[WIDTH_COUNT - 1];
    /* As `sum` into fresh states, where `groups` came from find_runs. */
    FoldKernel *sum_runs[WIDTH_COUNT - 1];
    /* Returns whether any value was infinite or NaN. */
    bool (*sum_reals)(const double *values, const uint32_t *groups, size_t count,
                      size_t group_count, double *states);
} GroupingKernels;

DECLARE_KERNELS(GroupingKernels, grouping_kernels)
