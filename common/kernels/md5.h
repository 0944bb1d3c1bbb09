/* md5.h: the MD5 digests (RFC 1321) of many texts at once, one in each SIMD lane. A single digest
 * is a chain of dependent steps, which leaves most of a core idle. */
#pragma once
#include "common/kernels/level.h"
#include "common/text.h"

enum { MD5_BYTES = 16, MD5_LANES = 16 };

typedef struct Md5Kernels {
    /* Takes up to MD5_LANES texts, and as long as if each were the longest. */
    void (*digest)(const Text *texts, size_t count, uint8_t (*digests)[MD5_BYTES]);
} Md5Kernels;

DECLARE_KERNELS(Md5Kernels, md5_kernels)
