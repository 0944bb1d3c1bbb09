/* arithmetic.h: kernels that compute a value per row. Integer arithmetic wraps: the caller picks a
 * width that the true result fits. Outputs overlap no input. */
#pragma once
#include "common/kernels/level.h"

/* The widths that SIMD lanes have: 1, 2, 4 and 8 bytes. */
enum { LANE_WIDTH_COUNT = WIDTH_COUNT - 1 };

/* Two arrays of integers, each with a constant whose meaning is the kernel's. */
typedef struct OperandPair {
    const void *left, *right;
    int64_t left_constant, right_constant;
} OperandPair;

typedef enum {
    REAL_ADD,
    REAL_SUBTRACT,
    REAL_MULTIPLY,
    REAL_DIVIDE,
    REAL_OPERATION_COUNT
} RealOperation;

typedef struct ArithmeticKernels {
    /* The next three go by the widths of left, right and out, where right <= left <= out.
     *
     * (left ^ left_constant) + (right ^ right_constant) + addend. A constant of -1 subtracts its
     * side, and one more. */
    void (*add[LANE_WIDTH_COUNT][LANE_WIDTH_COUNT][LANE_WIDTH_COUNT])(OperandPair pair,
                                                                      int64_t addend, size_t count,
                                                                      void *out);
    /* (left + left_constant) * (right + right_constant). */
    void (*multiply[LANE_WIDTH_COUNT][LANE_WIDTH_COUNT][LANE_WIDTH_COUNT])(OperandPair pair,
                                                                           size_t count, void *out);
    /* The same into 8 bytes, where each factor fits 4: one instruction, where 8 take several. */
    void (*multiply_halves[LANE_WIDTH_COUNT - 1][LANE_WIDTH_COUNT - 1])(OperandPair pair,
                                                                        size_t count, void *out);
    /* Returns whether every result is finite. */
    bool (*combine_reals[REAL_OPERATION_COUNT])(const double *left, const double *right,
                                                size_t count, double *out);
    /* values[i] / divisor, for integers of at most 51 bits and a sign. */
    void (*integers_to_reals)(const int64_t *values, double divisor, size_t count, double *out);
    /* values[i] * factor to the nearest integer, or halfway to the even one. Returns whether all
     * are below 2^50; `out` is of no use otherwise. */
    bool (*reals_to_integers)(const double *values, double factor, size_t count, int64_t *out);
    /* Rounds to multiples of 1 / unit. A magnitude goes up if what is cut off is at least
     * least_rests[whether the value is negative]. */
    void (*round_reals)(const double *values, double unit, const double least_rests[2],
                        size_t count, double *out);
    /* real_to_ordered of each. */
    void (*order_reals)(const double *values, size_t count, int64_t *out);
    /* Where marks[i] is set, out[i] becomes values[i], or the one value; by width. */
    void (*blend[WIDTH_COUNT])(const uint8_t *marks, const void *values, size_t count, void *out);
    void (*blend_one[WIDTH_COUNT])(const uint8_t *marks, const void *value, size_t count,
                                   void *out);
    /* Rounds to floats. Returns whether no finite number became infinite, and none but 0 became 0.
     */
    bool (*round_to_singles)(const double *values, size_t count, double *out);
    /* calendar_day_of each. */
    void (*days_of_timestamps)(const int64_t *timestamps, size_t count, int32_t *out);
    /* Fields of dates. */
    void (*years)(const int32_t *days, size_t count, int16_t *out);
    void (*months)(const int32_t *days, size_t count, int16_t *out);
    void (*days_of_month)(const int32_t *days, size_t count, int16_t *out);
} ArithmeticKernels;

#define REAL_CONVERTIBLE_MAX ((INT64_C(1) << 51) - 1)

DECLARE_KERNELS(ArithmeticKernels, arithmetic_kernels)
