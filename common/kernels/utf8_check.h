/* utf8_check.h: validates long UTF-8 text, many bytes at a time. */
#pragma once
#include "common/kernels/level.h"
#include "common/text.h"

enum { UTF8_CHECK_LEAST_BYTES = 64 };

typedef struct Utf8CheckKernels {
    bool (*is_valid)(Text text); /* of at least UTF8_CHECK_LEAST_BYTES */
} Utf8CheckKernels;

DECLARE_KERNELS(Utf8CheckKernels, utf8_check_kernels)
