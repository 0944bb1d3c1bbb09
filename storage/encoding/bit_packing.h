/* bit_packing.h: integers as frames (common/kernels/frames.h), each after its own description.
 * Values wider than a word go as one series of frames for each of their words. */
#pragma once
#include "common/buffer.h"
#include "common/text.h"

void bit_pack(const void *values, size_t count, size_t width, Buffer *out);
/* False unless it holds just that many. `packed` may be read MEMORY_PADDING_BYTES past its end. */
MUST_CHECK bool bit_unpack(Text packed, size_t count, size_t width, void *values);
