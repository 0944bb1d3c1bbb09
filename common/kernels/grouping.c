#include "common/kernels/grouping.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { COPIES = 8, MASKED_GROUPS = 4 };

static ALWAYS_INLINE void pack(const void *restrict values, size_t count, uint64_t offset,
                               unsigned shift, uint64_t *restrict words, size_t width)
{
    for (size_t i = 0; i < count; i++)
        words[i] |= ((uint64_t)load_int(values, i, width) + offset) << shift;
}

static ALWAYS_INLINE void find_runs(const void *restrict values, size_t count,
                                    uint32_t *restrict runs, uint8_t *restrict starts, size_t width)
{
    starts[0] = 1;
    for (size_t i = 1; i < count; i++)
        starts[i] = load_int(values, i, width) != load_int(values, i - 1, width);
    uint32_t run = UINT32_MAX;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        runs[i] = run += starts[i];
}

static void halve(const int64_t *restrict values, size_t count, int64_t *restrict lows,
                  int32_t *restrict highs)
{
    for (size_t i = 0; i < count; i++) {
        lows[i] = values[i] & UINT32_MAX;
        highs[i] = (int32_t)((uint64_t)values[i] >> 32);
    }
}

/* Narrow values stay in 32-bit lanes, a half of each at a time, which no batch
 * can overflow. */
static ALWAYS_INLINE int64_t total(const void *values, const uint8_t *marks, size_t count,
                                   size_t width, bool is_marked)
{
    if (width == sizeof(int64_t)) {
        int64_t sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += load_int(values, i, width) & (is_marked ? -(int64_t)marks[i] : -1);
        return sum;
    }
    uint32_t wrapped = 0;
    int32_t upper = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t value =
            (int32_t)load_int(values, i, width) & (is_marked ? -(int32_t)marks[i] : -1);
        wrapped += (uint32_t)value;
        if (width == sizeof(int32_t))
            upper += value >> 16;
    }
    if (width < sizeof(int32_t))
        return (int32_t)wrapped;
    return (int64_t)upper * 65536 + (wrapped - ((uint32_t)upper << 16));
}

/* A pass per group, in 32-bit lanes, which a batch of two-byte values cannot overflow. */
static ALWAYS_INLINE void sum_masked(const void *restrict values, const uint32_t *restrict groups,
                                     size_t count, size_t group_count, int64_t *restrict states,
                                     size_t width)
{
    for (uint32_t group = 0; group < group_count; group++) {
        int32_t group_sum = 0;
        for (size_t i = 0; i < count; i++)
            group_sum += (int32_t)load_int(values, i, width) & -(int32_t)(groups[i] == group);
        states[group] += group_sum;
    }
}

/* Each addition to memory waits for the last one to the same place, so rows take turns over
 * several copies of the states. */
static ALWAYS_INLINE void sum_few(const void *restrict values, const uint32_t *restrict groups,
                                  size_t count, size_t group_count, int64_t *restrict states,
                                  size_t width)
{
    if (width <= sizeof(int16_t) && group_count <= MASKED_GROUPS) {
        sum_masked(values, groups, count, group_count, states, width);
        return;
    }
    int64_t copies[COPIES][FEW_GROUPS + 1];
    for (size_t copy = 0; copy < COPIES; copy++)
        memset(copies[copy], 0, group_count * sizeof(int64_t));
    size_t i = 0;
    for (; i + COPIES <= count; i += COPIES) {
#pragma GCC unroll 8
        for (size_t copy = 0; copy < COPIES; copy++)
            copies[copy][groups[i + copy]] += load_int(values, i + copy, width);
    }
    for (; i < count; i++)
        states[groups[i]] += load_int(values, i, width);
    for (size_t copy = 0; copy < COPIES; copy++)
        for (size_t group = 0; group < group_count; group++)
            states[group] += copies[copy][group];
}

static ALWAYS_INLINE void sum(const void *restrict values, const uint32_t *restrict groups,
                              size_t count, size_t group_count, int64_t *restrict states,
                              size_t width)
{
    if (group_count <= FEW_GROUPS && 2 * group_count * COPIES <= count) {
        sum_few(values, groups, count, group_count, states, width);
        return;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        states[groups[i]] += load_int(values, i, width);
}

/* Stores the running total at each run's end, which needs no load, and then takes differences. */
static ALWAYS_INLINE void sum_runs(const void *restrict values, const uint32_t *restrict groups,
                                   size_t count, size_t group_count, int64_t *restrict states,
                                   size_t width)
{
    int64_t running = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        states[groups[i]] = running += load_int(values, i, width);
    for (size_t group = group_count - 1; group > 0; group--)
        states[group] -= states[group - 1];
}

static ALWAYS_INLINE void extreme(const void *restrict values, const uint32_t *restrict groups,
                                  size_t count, size_t group_count, int64_t *restrict states,
                                  size_t width, bool is_max)
{
    if (group_count <= FEW_GROUPS) {
        /* The extremes soon settle, so the branch is predictable, and spares a store. */
        for (size_t i = 0; i < count; i++) {
            const int64_t value = load_int(values, i, width);
            if (UNLIKELY(is_max ? value > states[groups[i]] : value < states[groups[i]]))
                states[groups[i]] = value;
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t value = load_int(values, i, width);
        const int64_t state = states[groups[i]];
        states[groups[i]] = is_max ? MAX(state, value) : MIN(state, value);
    }
}

/* The order of the additions is fixed, so every level rounds alike. */
static bool sum_reals(const double *restrict values, const uint32_t *restrict groups, size_t count,
                      size_t group_count, double *restrict states)
{
    int64_t has_infinite = 0;
    for (size_t i = 0; i < count; i++)
        has_infinite |= fabs(values[i]) <= DBL_MAX ? 0 : 1;
    size_t i = 0;
    if (group_count <= FEW_GROUPS) {
        double copies[FEW_GROUPS][COPIES];
        memset(copies, 0, group_count * sizeof copies[0]);
        for (; i + COPIES <= count; i += COPIES) {
#pragma GCC unroll 8
            for (size_t copy = 0; copy < COPIES; copy++)
                copies[groups[i + copy]][copy] += values[i + copy];
        }
        for (size_t group = 0; group < group_count; group++)
            for (size_t copy = 0; copy < COPIES; copy++)
                states[group] += copies[group][copy];
    }
    for (; i < count; i++)
        states[groups[i]] += values[i];
    return has_infinite != 0;
}

#define DEFINE_FOLD(name, call)                                                                    \
    static void name(const void *values, const uint32_t *groups, size_t count, size_t group_count, \
                     int64_t *states)                                                              \
    {                                                                                              \
        call;                                                                                      \
    }

#define DEFINE_KERNELS(width)                                                                   \
    static void pack_##width(const void *values, size_t count, uint64_t offset, unsigned shift, \
                             uint64_t *words)                                                   \
    {                                                                                           \
        pack(values, count, offset, shift, words, width);                                       \
    }                                                                                           \
    static void find_runs_##width(const void *values, size_t count, uint32_t *runs,             \
                                  uint8_t *starts)                                              \
    {                                                                                           \
        find_runs(values, count, runs, starts, width);                                          \
    }                                                                                           \
    static int64_t total_##width(const void *values, size_t count)                              \
    {                                                                                           \
        return total(values, NULL, count, width, false);                                        \
    }                                                                                           \
    static int64_t total_marked_##width(const void *values, const uint8_t *marks, size_t count) \
    {                                                                                           \
        return total(values, marks, count, width, true);                                        \
    }                                                                                           \
    DEFINE_FOLD(sum_##width, sum(values, groups, count, group_count, states, width))            \
    DEFINE_FOLD(sum_runs_##width, sum_runs(values, groups, count, group_count, states, width))  \
    DEFINE_FOLD(min_##width, extreme(values, groups, count, group_count, states, width, false)) \
    DEFINE_FOLD(max_##width, extreme(values, groups, count, group_count, states, width, true))
DEFINE_KERNELS(1)
DEFINE_KERNELS(2)
DEFINE_KERNELS(4)
DEFINE_KERNELS(8)

#define BY_WIDTH(name)                         \
    {                                          \
        name##_1, name##_2, name##_4, name##_8 \
    }

const GroupingKernels KERNEL_TABLE(grouping_kernels) = {
    .pack = BY_WIDTH(pack),
    .find_runs = BY_WIDTH(find_runs),
    .halve = halve,
    .total = BY_WIDTH(total),
    .total_marked = BY_WIDTH(total_marked),
    .sum = BY_WIDTH(sum),
    .min = BY_WIDTH(min),
    .max = BY_WIDTH(max),
    .sum_runs = BY_WIDTH(sum_runs),
    .sum_reals = sum_reals,
};
