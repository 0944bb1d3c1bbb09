/* mark_bits.h: for kernels, between marks and the bits of a word. */
#pragma once
#include "common/compiler.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

enum { MARKS_PER_WORD = 64 };

/* For each byte, the positions of its set bits, then zeros. Filled before main. */
extern uint32_t set_bit_positions[256][8];

static ALWAYS_INLINE uint64_t marks_to_bits(const uint8_t *marks)
{
    uint64_t bits = 0;
#ifdef __AVX2__
    for (unsigned offset = 0; offset < MARKS_PER_WORD; offset += 32) {
        const __m256i group = _mm256_loadu_si256((const __m256i *)(marks + offset));
        bits |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(group, 7)) << offset;
    }
#else
    for (unsigned offset = 0; offset < MARKS_PER_WORD; offset += 8) {
        uint64_t group;
        memcpy(&group, marks + offset, sizeof group);
        /* The product gathers the low bit of each byte in its top byte. */
        bits |= (group * UINT64_C(0x0102040810204080)) >> 56 << offset;
    }
#endif
    return bits;
}
