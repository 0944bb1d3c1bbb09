#include "common/kernels/unpacking.h"

#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

static ALWAYS_INLINE void unpack_each(const char *packed, unsigned bits, size_t count, void *out,
                                      size_t width)
{
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    const uint64_t greatest = width == sizeof(uint32_t) ? UINT32_MAX : (1U << (8 * width - 1)) - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, packed + i * bits / 8, sizeof word);
        store_int(out, i, width, (int64_t)MIN(word >> (i * bits % 8) & mask, greatest));
    }
}

#ifdef __AVX2__
/* With its shift of up to 7 bits, a number must lie within a lane of four bytes. */
enum { MOST_LANE_BITS = 25 };

static ALWAYS_INLINE void store_group(__m256i numbers, char *out, size_t width)
{
    if (width == sizeof(uint32_t)) {
        _mm256_storeu_si256((__m256i *)out, numbers);
        return;
    }
    const __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128(numbers), _mm256_extracti128_si256(numbers, 1));
    if (width == sizeof(uint16_t))
        _mm_storeu_si128((__m128i *)out, shorts);
    else
        _mm_storel_epi64((__m128i *)out, _mm_packs_epi16(shorts, shorts));
}

/* A group takes `bits` bytes. Each half of the register loads the bytes of four of its numbers. */
static ALWAYS_INLINE void unpack_lanes(const char *packed, unsigned bits, size_t groups, char *out,
                                       size_t width)
{
    const int half = (int)bits / 2;
    const __m256i starts = _mm256_sub_epi32(
        _mm256_mullo_epi16(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), _mm256_set1_epi32((int)bits)),
        _mm256_set_m128i(_mm_set1_epi32(8 * half), _mm_setzero_si128()));
    const __m256i sources = _mm256_add_epi32(
        _mm256_mullo_epi32(_mm256_srli_epi32(starts, 3), _mm256_set1_epi32(0x01010101)),
        _mm256_set1_epi32(0x03020100));
    const __m256i shifts = _mm256_and_si256(starts, _mm256_set1_epi32(7));
    const __m256i mask = _mm256_set1_epi32((1 << bits) - 1);
    for (; groups > 0; groups--, packed += bits, out += UNPACK_GROUP * width) {
        const __m256i bytes =
            _mm256_loadu2_m128i((const __m128i *)(packed + half), (const __m128i *)packed);
        const __m256i lanes = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, sources), shifts);
        store_group(_mm256_and_si256(lanes, mask), out, width);
    }
}

/* A table of bytes is looked up sixteen entries at a time. Returns how many codes it has done. */
static size_t shuffle_bytes(const char *table, size_t table_count, const char *codes, size_t count,
                            char *out)
{
    enum { PART = 16, STEP = 32 };
    size_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        __m256i rest = _mm256_loadu_si256((const __m256i *)(codes + i));
        __m256i found = _mm256_setzero_si256();
        for (size_t first = 0; first < table_count; first += PART) {
            const __m256i part =
                _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(table + first)));
            /* A code outside the part gets its top bit set, and so selects 0. */
            const __m256i within = _mm256_adds_epu8(rest, _mm256_set1_epi8(0x80 - PART));
            found = _mm256_or_si256(found, _mm256_shuffle_epi8(part, within));
            rest = _mm256_sub_epi8(rest, _mm256_set1_epi8(PART));
        }
        _mm256_storeu_si256((__m256i *)(out + i), found);
    }
    return i;
}

/* The loop is bound by its loads and stores, so codes come in pairs and values leave in eights. */
static size_t insert_shorts(const int16_t *table, const uint32_t *pairs, size_t count, __m128i *out)
{
    enum { STEP = 8 };
    for (size_t step = 0; step < count / STEP; step++, pairs += STEP / 2)
        _mm_storeu_si128(out + step,
                         _mm_setr_epi16(table[pairs[0] & 0xffff], table[pairs[0] >> 16],
                                        table[pairs[1] & 0xffff], table[pairs[1] >> 16],
                                        table[pairs[2] & 0xffff], table[pairs[2] >> 16],
                                        table[pairs[3] & 0xffff], table[pairs[3] >> 16]));
    return count - count % STEP;
}
#endif

static ALWAYS_INLINE void unpack(const char *packed, unsigned bits, size_t groups, void *out,
                                 size_t width)
{
#ifdef __AVX2__
    if (bits <= MOST_LANE_BITS) {
        unpack_lanes(packed, bits, groups, out, width);
        return;
    }
#endif
    unpack_each(packed, bits, groups * UNPACK_GROUP, out, width);
}

#define DEFINE_UNPACK(width)                                                                \
    static void unpack_##width(const char *packed, unsigned bits, size_t groups, void *out) \
    {                                                                                       \
        unpack(packed, bits, groups, out, width);                                           \
    }
DEFINE_UNPACK(1)
DEFINE_UNPACK(2)
DEFINE_UNPACK(4)

static ALWAYS_INLINE void look_up(const char *restrict table, size_t table_count,
                                  const void *restrict codes, size_t count, char *restrict out,
                                  size_t code_width, size_t width)
{
    size_t i = 0;
    (void)table_count;
#ifdef __AVX2__
    if (code_width == 1 && width == 1)
        i = shuffle_bytes(table, table_count, codes, count, out);
    if (code_width == 2 && width == 2)
        i = insert_shorts((const int16_t *)table, codes, count, (__m128i *)out);
#endif
#pragma GCC unroll 8
    for (; i < count; i++)
        memcpy(out + i * width, table + (size_t)load_int(codes, i, code_width) * width, width);
}

#define DEFINE_LOOK_UP(from, to)                                                                \
    static void look_up_##from##_##to(const void *table, size_t table_count, const void *codes, \
                                      size_t count, void *out)                                  \
    {                                                                                           \
        look_up(table, table_count, codes, count, out, from, to);                               \
    }
#define DEFINE_LOOK_UPS(from) \
    DEFINE_LOOK_UP(from, 1)   \
    DEFINE_LOOK_UP(from, 2) DEFINE_LOOK_UP(from, 4) DEFINE_LOOK_UP(from, 8) DEFINE_LOOK_UP(from, 16)
#define LOOK_UPS(from)                                                                  \
    {                                                                                   \
        look_up_##from##_1, look_up_##from##_2, look_up_##from##_4, look_up_##from##_8, \
            look_up_##from##_16                                                         \
    }
DEFINE_LOOK_UPS(1)
DEFINE_LOOK_UPS(2)
DEFINE_LOOK_UPS(4)

static void swap_bytes(const char *values, size_t width, size_t count, int64_t *out)
{
    const size_t spare_bits = 64 - 8 * width;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint64_t word;
        memcpy(&word, values + i * width, sizeof word);
        out[i] = (int64_t)__builtin_bswap64(word) >> spare_bits;
    }
}

static ALWAYS_INLINE void interleave_by(const char *restrict streams, size_t width, size_t count,
                                        char *restrict out)
{
    for (size_t i = 0; i < count; i++)
#pragma GCC unroll 8
        for (size_t byte = 0; byte < width; byte++)
            out[i * width + byte] = streams[byte * count + i];
}

static void interleave(const char *streams, size_t width, size_t count, char *out)
{
    if (width == sizeof(float))
        interleave_by(streams, sizeof(float), count, out);
    else if (width == sizeof(double))
        interleave_by(streams, sizeof(double), count, out);
    else
        interleave_by(streams, width, count, out);
}

const UnpackingKernels KERNEL_TABLE(unpacking_kernels) = {
    .unpack = {unpack_1, unpack_2, unpack_4},
    .look_up = {LOOK_UPS(1), LOOK_UPS(2), LOOK_UPS(4)},
    .swap_bytes = swap_bytes,
    .interleave = interleave,
};
