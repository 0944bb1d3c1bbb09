/* bit_packing.h: Parquet's encodings of integers in few bits. Each appends to `out`. */
#pragma once
#include "common/buffer.h"

/* Values of `width` bits, at most 32, from the lowest bit on. Zeros make up the last eight. */
void write_packed_bits(const uint32_t *values, size_t count, unsigned width, Buffer *out);

/* The RLE encoding: runs of one value, and packed bits between them. */
void write_runs_and_bits(const uint32_t *values, size_t count, unsigned width, Buffer *out);
/* The same, for one value `count` times. */
void write_run(uint32_t value, size_t count, unsigned width, Buffer *out);

/* DELTA_BINARY_PACKED, of at least one value. No two steps may differ by 2^32 or more. */
void write_deltas(const int64_t *values, size_t count, Buffer *out);
