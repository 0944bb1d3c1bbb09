/* An element is a tag byte and then either literal bytes, or the distance back to bytes that are to
 * be repeated. Most are short, and each says where the next starts, so the time goes on that chain
 * and on branches. With AVX2, every byte of a stretch is first decoded as if it were a tag. Two
 * elements then cost one dependent load and two moves of fixed size, and no branch on their kind.
 */
#include "common/kernels/unsnappy.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

typedef enum { TAG_LITERAL, TAG_NEAR_COPY, TAG_COPY, TAG_FAR_COPY } TagKind;

enum {
    MOVE_BYTES = 16,
    LONGEST_COPY = 64,
    LONGEST_TAGGED_LITERAL = 60 /* a longer one has its length in the next bytes */
};

typedef struct Stream {
    const char *in, *in_end;
    char *start, *out, *end;
} Stream;

static ALWAYS_INLINE void move(char *out, const char *source)
{
    char bytes[MOVE_BYTES];
    memcpy(bytes, source, sizeof bytes);
    memcpy(out, bytes, sizeof bytes);
}

#ifdef __AVX2__
#define CYCLE_4(first, period) \
    (first) % (period), ((first) + 1) % (period), ((first) + 2) % (period), ((first) + 3) % (period)
#define CYCLE_16(first, period)                                                         \
    CYCLE_4(first, period), CYCLE_4((first) + 4, period), CYCLE_4((first) + 8, period), \
        CYCLE_4((first) + 12, period)
#define CYCLE(period)                                                                         \
    {                                                                                         \
        CYCLE_16(0, period), CYCLE_16(16, period), CYCLE_16(32, period), CYCLE_16(48, period) \
    }
/* By period, from 1. */
static const _Alignas(32) uint8_t cycles[MOVE_BYTES - 1][LONGEST_COPY] = {
    CYCLE(1), CYCLE(2),  CYCLE(3),  CYCLE(4),  CYCLE(5),  CYCLE(6),  CYCLE(7), CYCLE(8),
    CYCLE(9), CYCLE(10), CYCLE(11), CYCLE(12), CYCLE(13), CYCLE(14), CYCLE(15)};

/* The period is below MOVE_BYTES, and there is room for LONGEST_COPY bytes. */
static ALWAYS_INLINE void repeat_pattern(char *out, size_t period, size_t length)
{
    const __m256i pattern =
        _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(out - period)));
    const __m256i *order = (const __m256i *)cycles[period - 1];
    _mm256_storeu_si256((__m256i *)out, _mm256_shuffle_epi8(pattern, order[0]));
    if (length > sizeof pattern)
        _mm256_storeu_si256((__m256i *)out + 1, _mm256_shuffle_epi8(pattern, order[1]));
}
#else
/* What has been repeated is a longer period, so each move doubles it while it is below a move. */
static ALWAYS_INLINE void repeat_pattern(char *out, size_t period, size_t length)
{
    for (const char *end = out + length; out < end; period *= period < MOVE_BYTES ? 2 : 1) {
        move(out, out - period);
        out += MIN(period, (size_t)MOVE_BYTES);
    }
}
#endif

static ALWAYS_INLINE bool copy_back(Stream *stream, size_t distance, size_t length)
{
    char *out = stream->out;
    const size_t room = (size_t)(stream->end - out);
    if (distance - 1 >= (size_t)(out - stream->start) || length > room)
        return false;
    stream->out += length;
    if (UNLIKELY(room < LONGEST_COPY + MOVE_BYTES)) {
        for (; out < stream->out; out++)
            *out = *(out - distance);
    } else if (distance < MOVE_BYTES) {
        repeat_pattern(out, distance, length);
    } else {
        move(out, out - distance);
        for (out += MOVE_BYTES; out < stream->out; out += MOVE_BYTES)
            move(out, out - distance);
    }
    return true;
}

static ALWAYS_INLINE bool copy_literal(Stream *stream, size_t length)
{
    if (length > LONGEST_TAGGED_LITERAL) {
        const size_t length_bytes = length - LONGEST_TAGGED_LITERAL;
        length = padded_word(stream->in, length_bytes) + 1;
        stream->in += length_bytes;
    }
    const size_t room = (size_t)(stream->end - stream->out);
    if ((ptrdiff_t)length > stream->in_end - stream->in || length > room)
        return false;
    if (length <= MOVE_BYTES && room >= MOVE_BYTES)
        move(stream->out, stream->in);
    else
        memcpy(stream->out, stream->in, length);
    stream->in += length;
    stream->out += length;
    return true;
}

/* It may end a few bytes into the padding. */
static ALWAYS_INLINE bool expand_element(Stream *stream)
{
    const size_t tag = (uint8_t)*stream->in++;
    const size_t length = (tag >> 2) + 1;
    const char *distance = stream->in;
    switch (tag & 3) {
    case TAG_LITERAL:
        return copy_literal(stream, length);
    case TAG_NEAR_COPY:
        stream->in += 1;
        return copy_back(stream, tag >> 5 << 8 | (uint8_t)*distance, (tag >> 2 & 7) + 4);
    case TAG_COPY:
        stream->in += 2;
        return copy_back(stream, padded_word(distance, 2), length);
    default:
        stream->in += 4;
        return copy_back(stream, padded_word(distance, 4), length);
    }
}

#ifdef __AVX2__
enum {
    LANES = 32,
    STRETCH_BYTES = 7 * LANES, /* so that a byte can say where the next element starts */
    STRETCH_OUTPUT_BYTES = (STRETCH_BYTES / 2 + 1) * MOVE_BYTES
};

/* By the place of the tag. An element that one move cannot do has the length 0, as do the places
 * after the stretch. A literal has the distance 0. */
typedef struct Elements {
    _Alignas(LANES) uint8_t lengths[STRETCH_BYTES + LANES];
    uint8_t nexts[STRETCH_BYTES], nexts_but_one[STRETCH_BYTES];
    uint16_t distances[STRETCH_BYTES];
} Elements;

static ALWAYS_INLINE __m256i bytes_of(int byte)
{
    return _mm256_set1_epi8((char)byte);
}

static ALWAYS_INLINE __m256i bit_field(__m256i bytes, int shift, int mask)
{
    return _mm256_srli_epi16(bytes, shift) & bytes_of(mask);
}

/* Where the elements after the next ones start. `later` has the `nexts` of the following lanes. A
 * usual element ends within the next sixteen places. */
static ALWAYS_INLINE __m256i skip_one(__m256i places, __m256i nexts, __m256i later)
{
    const __m256i is_in_own_half = _mm256_cmpeq_epi8((places ^ nexts) & bytes_of(16), bytes_of(0));
    const __m256i within = nexts & bytes_of(15);
    return _mm256_blendv_epi8(
        _mm256_shuffle_epi8(_mm256_permute2x128_si256(nexts, later, 0x21), within),
        _mm256_shuffle_epi8(nexts, within), is_in_own_half);
}

/* Takes and gives the `nexts` of the lanes that were decoded last. */
static ALWAYS_INLINE __m256i decode_lanes(const char *in, size_t first, __m256i later,
                                          Elements *out)
{
    const __m256i zero = _mm256_setzero_si256();
    const __m256i tags = _mm256_loadu_si256((const __m256i *)(in + first));
    const __m256i kinds = tags & bytes_of(3);
    const __m256i is_literal = _mm256_cmpeq_epi8(kinds, zero);
    const __m256i is_near = _mm256_cmpeq_epi8(kinds, bytes_of(TAG_NEAR_COPY));
    const __m256i lengths =
        _mm256_blendv_epi8(_mm256_add_epi8(bit_field(tags, 2, 63), bytes_of(1)),
                           _mm256_add_epi8(bit_field(tags, 2, 7), bytes_of(4)), is_near);
    const __m256i low = ~is_literal & _mm256_loadu_si256((const __m256i *)(in + first + 1));
    const __m256i high =
        ~is_literal & _mm256_blendv_epi8(_mm256_loadu_si256((const __m256i *)(in + first + 2)),
                                         bit_field(tags, 5, 7), is_near);
    const __m256i shortfall = _mm256_subs_epu8(lengths, low) & _mm256_cmpeq_epi8(high, zero);
    const __m256i is_apart = is_literal | _mm256_cmpeq_epi8(shortfall, zero);
    const __m256i is_unusual =
        _mm256_cmpgt_epi8(_mm256_sub_epi8(lengths, is_literal), bytes_of(MOVE_BYTES)) |
        _mm256_cmpeq_epi8(kinds, bytes_of(TAG_FAR_COPY));
    static const _Alignas(LANES) uint8_t places[] = {CYCLE_16(0, LANES), CYCLE_16(16, LANES)};
    const __m256i after_tags = _mm256_add_epi8(*(const __m256i *)places, bytes_of((int)first + 1));
    const __m256i nexts = _mm256_add_epi8(after_tags, kinds | (is_literal & lengths));
    *(__m256i *)(out->lengths + first) = lengths & is_apart & ~is_unusual;
    *(__m256i *)(out->nexts + first) = nexts;
    *(__m256i *)(out->nexts_but_one + first) = skip_one(*(const __m256i *)places, nexts, later);
    __m128i *distances = (__m128i *)(out->distances + first);
    _mm256_storeu2_m128i(distances + 2, distances, _mm256_unpacklo_epi8(low, high));
    _mm256_storeu2_m128i(distances + 3, distances + 1, _mm256_unpackhi_epi8(low, high));
    return nexts;
}

/* Does nothing, and says so, if the element is unusual or unsound. */
static ALWAYS_INLINE bool expand_at(Stream *stream, const char *stretch, const Elements *elements,
                                    size_t place)
{
    const size_t length = elements->lengths[place];
    if (UNLIKELY(length == 0))
        return false;
    const size_t distance = elements->distances[place];
    uintptr_t source = (uintptr_t)stream->out - distance;
    if (UNLIKELY(source < (uintptr_t)stream->start))
        return false;
    /* The compiler would make this choice a branch, which data mispredicts. */
    __asm__("test %1, %1; cmovz %2, %0"
            : "+r"(source)
            : "r"(distance), "r"(stretch + place + 1)
            : "cc");
    move(stream->out, (const char *)source);
    stream->out += length;
    return true;
}

/* Returns the place of the first element that it has left. */
static ALWAYS_INLINE size_t expand_usual(Stream *stream, const char *stretch,
                                         const Elements *elements)
{
    size_t place = (size_t)(stream->in - stretch);
    for (; expand_at(stream, stretch, elements, place); place = elements->nexts_but_one[place]) {
        const size_t next = elements->nexts[place];
        if (!expand_at(stream, stretch, elements, next))
            return next;
    }
    return place;
}

static ALWAYS_INLINE bool expand_stretches(Stream *stream)
{
    Elements elements;
    memset(elements.lengths + STRETCH_BYTES, 0, LANES);
    while (stream->in_end - stream->in >= STRETCH_BYTES + MOVE_BYTES &&
           stream->end - stream->out >= STRETCH_OUTPUT_BYTES) {
        const char *stretch = stream->in;
        __m256i later = _mm256_setzero_si256();
#pragma GCC unroll 7
        for (size_t end = STRETCH_BYTES; end > 0; end -= LANES)
            later = decode_lanes(stretch, end - LANES, later, &elements);
        do {
            stream->in = stretch + expand_usual(stream, stretch, &elements);
            if (stream->in < stretch + STRETCH_BYTES && !expand_element(stream))
                return false;
        } while (stream->in < stretch + STRETCH_BYTES &&
                 stream->end - stream->out >= STRETCH_OUTPUT_BYTES);
    }
    return true;
}
#endif

static bool expand(Text elements, char *out, size_t length)
{
    Stream stream = {elements.bytes, elements.bytes + elements.length, out, out, out + length};
#ifdef __AVX2__
    if (!expand_stretches(&stream))
        return false;
#endif
    while (stream.in < stream.in_end)
        if (!expand_element(&stream))
            return false;
    return stream.in == stream.in_end && stream.out == stream.end;
}

const UnsnappyKernels KERNEL_TABLE(unsnappy_kernels) = {.expand = expand};
