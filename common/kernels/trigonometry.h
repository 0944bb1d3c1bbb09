/* trigonometry.h: the commonest functions of angles, several at a time. A result is within one unit
 * in the last place of the C library's. It is NaN for the rare arguments that need more care, which
 * the caller then gives to that library. */
#pragma once
#include "common/kernels/level.h"

/* A function of one argument gets it twice. */
typedef void AngleKernel(const double *first, const double *second, size_t count, double *out);

typedef struct TrigonometryKernels {
    AngleKernel *sin, *cos, *atan, *atan2;
} TrigonometryKernels;

DECLARE_KERNELS(TrigonometryKernels, trigonometry_kernels)
