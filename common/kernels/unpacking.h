/* unpacking.h: kernels that turn packed bits and codes into whole values. */
#pragma once
#include "common/kernels/level.h"

enum { UNPACK_GROUP = 8, CODE_WIDTH_COUNT = 3 };

typedef struct UnpackingKernels {
    /* Unpacks groups of UNPACK_GROUP numbers of up to 32 `bits`, least bit first, by the width of
     * `out`. In one or two bytes, a number too large for the signed type becomes its greatest. */
    void (*unpack[CODE_WIDTH_COUNT])(const char *packed, unsigned bits, size_t groups, void *out);
    /* out[i] = table[codes[i]], by the widths of the codes and of the padded table. Both are
     * aligned. */
    void (*look_up[CODE_WIDTH_COUNT][WIDTH_COUNT])(const void *table, size_t table_count,
                                                   const void *codes, size_t count, void *out);
    /* Big-endian signed integers of up to 8 bytes. */
    void (*swap_bytes)(const char *values, size_t width, size_t count, int64_t *out);
    /* Joins `width` streams of `count` bytes, the first of which has each value's first byte. */
    void (*interleave)(const char *streams, size_t width, size_t count, char *out);
} UnpackingKernels;

DECLARE_KERNELS(UnpackingKernels, unpacking_kernels)
