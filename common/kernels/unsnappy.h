/* unsnappy.h: decompresses Snappy, which is most of the cost of reading most Parquet files, several
 * times as fast as its library does. */
#pragma once
#include "common/kernels/level.h"
#include "common/text.h"

typedef struct UnsnappyKernels {
    /* Takes the padded elements that follow a block's length. False unless they are sound and give
     * exactly `length` bytes. */
    bool (*expand)(Text elements, char *out, size_t length);
} UnsnappyKernels;

DECLARE_KERNELS(UnsnappyKernels, unsnappy_kernels)
