/* sketch.h: counts distinct hashes to about 1%, by HyperLogLog. A zeroed Sketch is empty. */
#pragma once
#include "common/text.h"

enum { SKETCH_INDEX_BITS = 13, SKETCH_REGISTERS = 1 << SKETCH_INDEX_BITS };

typedef struct Sketch {
    uint8_t registers[SKETCH_REGISTERS];
} Sketch;

static inline void sketch_add(Sketch *sketch, uint64_t hash)
{
    uint8_t *slot = &sketch->registers[hash >> (64 - SKETCH_INDEX_BITS)];
    const uint8_t rank =
        (uint8_t)(__builtin_ctzll(hash | UINT64_C(1) << (64 - SKETCH_INDEX_BITS)) + 1);
    if (UNLIKELY(rank > *slot))
        *slot = rank;
}

double sketch_estimate(const Sketch *sketch);

/* A sketch of few values packs into few bytes. */
Text sketch_pack(Arena *arena, const Sketch *sketch);
/* Adds the values of a packed sketch. */
void sketch_merge_packed(Sketch *sketch, Text packed);
