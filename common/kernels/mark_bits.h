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

static ALWAYS_INLINE void bits_to_marks(uint64_t bits, uint8_t *marks)
{
    /* Each byte gets a copy of its group of bits, and keeps its own bit of that. */
    const uint64_t own_bits = UINT64_C(0x8040201008040201);
    const uint64_t ones = UINT64_C(0x0101010101010101);
#ifdef __AVX2__
    const __m256i groups =
        _mm256_setr_epi64x(0, (int64_t)ones, (int64_t)(2 * ones), (int64_t)(3 * ones));
    for (unsigned offset = 0; offset < MARKS_PER_WORD; offset += 32) {
        const __m256i copies =
            _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)(bits >> offset)), groups);
        const __m256i kept = _mm256_and_si256(copies, _mm256_set1_epi64x((int64_t)own_bits));
        _mm256_storeu_si256((__m256i *)(marks + offset),
                            _mm256_min_epu8(kept, _mm256_set1_epi8(1)));
    }
#else
    for (unsigned offset = 0; offset < MARKS_PER_WORD; offset += 8) {
        const uint64_t kept = (bits >> offset & 0xff) * ones & own_bits;
        const uint64_t group = (kept + 0x7f * ones) >> 7 & ones;
        memcpy(marks + offset, &group, sizeof group);
    }
#endif
}
