#include "common/kernels/predicates.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* Operands have the values' own type, which keeps SIMD lanes narrow. */
#define DEFINE_MARK_RANGE(bits)                                                                  \
    static void mark_range_##bits(const void *values, size_t count, int64_t low, uint64_t span,  \
                                  uint8_t *restrict marks)                                       \
    {                                                                                            \
        const uint##bits##_t *typed = values;                                                    \
        for (size_t i = 0; i < count; i++)                                                       \
            marks[i] = (uint##bits##_t)(typed[i] - (uint##bits##_t)low) <= (uint##bits##_t)span; \
    }

/* Two items a pass; the last of an odd number serves twice. */
#define DEFINE_MARK_ANY_OF(bits)                                                              \
    static void mark_any_of_##bits(const void *values, size_t count, const int64_t *items,    \
                                   size_t item_count, uint8_t *restrict marks)                \
    {                                                                                         \
        const int##bits##_t *typed = values;                                                  \
        memset(marks, 0, count);                                                              \
        for (size_t item = 0; item < item_count; item += 2) {                                 \
            const int##bits##_t first = (int##bits##_t)items[item];                           \
            const int##bits##_t second = (int##bits##_t)items[MIN(item + 1, item_count - 1)]; \
            for (size_t i = 0; i < count; i++)                                                \
                marks[i] |= (uint8_t)((typed[i] == first) | (typed[i] == second));            \
        }                                                                                     \
    }

#define DEFINE_MARK_PAIRS(name, bits, relation)                                  \
    static void name##_##bits(OperandPair pair, size_t count, uint8_t flip,      \
                              uint8_t *restrict marks)                           \
    {                                                                            \
        const uint##bits##_t *left = pair.left;                                  \
        const uint##bits##_t *right = pair.right;                                \
        for (size_t i = 0; i < count; i++) {                                     \
            const int##bits##_t first =                                          \
                (int##bits##_t)(left[i] + (uint##bits##_t)pair.left_constant);   \
            const int##bits##_t second =                                         \
                (int##bits##_t)(right[i] + (uint##bits##_t)pair.right_constant); \
            marks[i] = (uint8_t)((first relation second) ^ flip);                \
        }                                                                        \
    }

#define DEFINE_PREDICATES(bits)           \
    DEFINE_MARK_RANGE(bits)               \
    DEFINE_MARK_ANY_OF(bits)              \
    DEFINE_MARK_PAIRS(mark_less, bits, <) \
    DEFINE_MARK_PAIRS(mark_equal, bits, ==)
DEFINE_PREDICATES(8)
DEFINE_PREDICATES(16)
DEFINE_PREDICATES(32)
DEFINE_PREDICATES(64)

static void mark_byte_members(const uint8_t *values, size_t count, uint8_t base, const ByteSet *set,
                              uint8_t *restrict marks)
{
    size_t i = 0;
#ifdef __AVX2__
    const __m256i lower = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)set->bits));
    const __m256i upper =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)set->bits + 1));
    const __m256i single_bits = _mm256_set1_epi64x((int64_t)0x8040201008040201U);
    for (; i + sizeof(__m256i) <= count; i += sizeof(__m256i)) {
        const __m256i bytes = _mm256_add_epi8(_mm256_loadu_si256((const __m256i *)(values + i)),
                                              _mm256_set1_epi8((char)base));
        const __m256i index = _mm256_srli_epi16(bytes, 3) & _mm256_set1_epi8(15);
        const __m256i eight = _mm256_blendv_epi8(_mm256_shuffle_epi8(lower, index),
                                                 _mm256_shuffle_epi8(upper, index), bytes);
        const __m256i bit = _mm256_shuffle_epi8(single_bits, bytes & _mm256_set1_epi8(7));
        _mm256_storeu_si256((__m256i *)(marks + i),
                            _mm256_min_epu8(eight & bit, _mm256_set1_epi8(1)));
    }
#endif
    for (; i < count; i++) {
        const uint8_t byte = (uint8_t)(values[i] + base);
        marks[i] = set->bits[byte / 8] >> byte % 8 & 1;
    }
}

static void invert_marks(uint8_t *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        marks[i] ^= 1;
}

enum { SEARCH_STEP = 64 };
#ifdef __AVX2__
typedef char Bytes __attribute__((vector_size(32)));
#else
typedef char Bytes __attribute__((vector_size(16)));
#endif

static ALWAYS_INLINE Bytes match_byte(const char *start, char byte)
{
    Bytes bytes;
    memcpy(&bytes, start, sizeof bytes);
    return (Bytes)(bytes == byte);
}

/* A bit per lane. */
static ALWAYS_INLINE uint64_t lane_bits(Bytes lanes)
{
#if defined(__AVX2__)
    return (uint32_t)_mm256_movemask_epi8((__m256i)lanes);
#elif defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)lanes);
#else
    uint64_t halves[2];
    lanes &= 1;
    memcpy(halves, &lanes, sizeof halves);
    return halves[0] * 0x0102040810204080U >> 56 | halves[1] * 0x0102040810204080U >> 56 << 8;
#endif
}

static ALWAYS_INLINE bool starts_with(const char *start, Text needle)
{
    if (needle.length < sizeof(uint32_t))
        return true; /* the search has tested all its bytes */
    const size_t last = needle.length - sizeof(uint32_t);
    for (size_t offset = 0; offset < last; offset += sizeof(uint32_t))
        if (memcmp(start + offset, needle.bytes + offset, sizeof(uint32_t)) != 0)
            return false;
    return memcmp(start + last, needle.bytes + last, sizeof(uint32_t)) == 0;
}

/* Testing three of the needle's bytes at every position leaves few places to compare in full. */
static const char *find_text(Text haystack, Text needle)
{
    enum { PREFETCH_DISTANCE = 1024 };
    if (haystack.length < needle.length)
        return NULL;
    const size_t middle = needle.length / 2;
    const size_t last = needle.length - 1;
    const char *const end = haystack.bytes + (haystack.length - last);
    for (const char *block = haystack.bytes; block < end; block += SEARCH_STEP) {
        uint64_t candidates = 0;
        PREFETCH(block + PREFETCH_DISTANCE);
#pragma GCC unroll 4
        for (size_t offset = 0; offset < SEARCH_STEP; offset += sizeof(Bytes))
            candidates |= lane_bits(match_byte(block + offset, needle.bytes[0]) &
                                    match_byte(block + offset + middle, needle.bytes[middle]) &
                                    match_byte(block + offset + last, needle.bytes[last]))
                          << offset;
        for (; candidates != 0; candidates &= candidates - 1) {
            const char *start = block + __builtin_ctzll(candidates);
            if (start < end && starts_with(start, needle))
                return start;
        }
    }
    return NULL;
}

#define BY_WIDTH(name)                            \
    {                                             \
        name##_8, name##_16, name##_32, name##_64 \
    }

const PredicateKernels KERNEL_TABLE(predicate_kernels) = {
    .mark_range = BY_WIDTH(mark_range),
    .mark_any_of = BY_WIDTH(mark_any_of),
    .mark_less = BY_WIDTH(mark_less),
    .mark_equal = BY_WIDTH(mark_equal),
    .mark_byte_members = mark_byte_members,
    .invert_marks = invert_marks,
    .find_text = find_text,
};
