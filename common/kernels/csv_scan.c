/* Text is taken in blocks of 64 bytes, and each kind of byte becomes a mask with a bit per byte. */
#include "common/kernels/csv_scan.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

enum { BLOCK_BYTES = 64, FIELDS_PER_STEP = 12 };

typedef struct Separators {
    uint64_t all, line_ends;
    bool has_quotes;
} Separators;

static ALWAYS_INLINE uint64_t match_byte(const char *block, char byte)
{
    uint64_t mask = 0;
#if defined(__AVX512BW__)
    mask = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(block), _mm512_set1_epi8(byte));
#elif defined(__AVX2__)
#pragma GCC unroll 2
    for (unsigned at = 0; at < BLOCK_BYTES; at += sizeof(__m256i)) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + at));
        const __m256i equal = _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte));
        mask |= (uint64_t)(uint32_t)_mm256_movemask_epi8(equal) << at;
    }
#elif defined(__SSE2__)
#pragma GCC unroll 4
    for (unsigned at = 0; at < BLOCK_BYTES; at += sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)(block + at));
        mask |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte))) << at;
    }
#else
    for (unsigned at = 0; at < BLOCK_BYTES; at++)
        mask |= (uint64_t)(block[at] == byte) << at;
#endif
    return mask;
}

/* The bits of a block's first `length` bytes, from 1 to 64. */
static ALWAYS_INLINE uint64_t first_bits(size_t length)
{
    return UINT64_MAX >> (BLOCK_BYTES - length) % BLOCK_BYTES;
}

/* Bit i of the result is the parity of bits 0 to i. */
static ALWAYS_INLINE uint64_t running_parity(uint64_t bits)
{
#pragma GCC unroll 6
    for (unsigned distance = 1; distance < BLOCK_BYTES; distance *= 2)
        bits ^= bits << distance;
    return bits;
}

static CsvState state_outside_quotes(CsvSyntax syntax, CsvState state, char byte)
{
    if (byte == syntax.delimiter || byte == '\n' || byte == '\r')
        return CSV_AT_BOUNDARY;
    return syntax.skips_spaces && byte == ' ' ? state : CSV_IN_PLAIN;
}

/* The definition of the syntax. Returns the bytes that are inside quotes. */
static NEVER_INLINE uint64_t follow_bytes(CsvSyntax syntax, Text block, CsvState *state)
{
    uint64_t inside = 0;
    for (size_t at = 0; at < block.length; at++) {
        const char byte = block.bytes[at];
        if (*state == CSV_IN_QUOTES || *state == CSV_AFTER_ESCAPE)
            inside |= UINT64_C(1) << at;
        if (*state == CSV_IN_QUOTES) {
            if (byte == syntax.quote)
                *state = CSV_AT_BOUNDARY;
            else if (byte == syntax.escape)
                *state = CSV_AFTER_ESCAPE;
        } else if (*state == CSV_AFTER_ESCAPE ||
                   (*state == CSV_AT_BOUNDARY && byte == syntax.quote)) {
            *state = CSV_IN_QUOTES;
        } else {
            *state = state_outside_quotes(syntax, *state, byte);
        }
    }
    return inside;
}

static ALWAYS_INLINE bool ends_in_skipped_space(CsvSyntax syntax, Text block)
{
    return UNLIKELY(syntax.skips_spaces) && block.bytes[block.length - 1] == ' ';
}

/* As follow_bytes, by supposing that quotes open and close in turn. That holds unless the block
 * has an escape, or a quote that would open in the middle of a field or after a space. */
static ALWAYS_INLINE uint64_t follow_quotes(CsvSyntax syntax, Text block, uint64_t separators,
                                            uint64_t quotes, CsvState *state)
{
    const uint64_t inside = running_parity(quotes) ^ (*state == CSV_IN_QUOTES ? UINT64_MAX : 0);
    const uint64_t boundaries = (separators | quotes) & ~inside;
    const uint64_t may_open = boundaries << 1 | (*state == CSV_AT_BOUNDARY);
    const bool has_escape =
        syntax.escape != syntax.quote &&
        (*state == CSV_AFTER_ESCAPE || match_byte(block.bytes, syntax.escape) != 0);
    if (UNLIKELY(has_escape || (quotes & inside & ~may_open) != 0 ||
                 ends_in_skipped_space(syntax, block))) {
        /* A copy lets the caller's state stay in a register. */
        CsvState followed = *state;
        const uint64_t exact = follow_bytes(syntax, block, &followed);
        *state = followed;
        return exact;
    }
    const uint64_t last = UINT64_C(1) << (block.length - 1);
    const CsvState outside = (boundaries & last) != 0 ? CSV_AT_BOUNDARY : CSV_IN_PLAIN;
    *state = (inside & last) != 0 ? CSV_IN_QUOTES : outside;
    return inside;
}

static ALWAYS_INLINE Separators find_separators(CsvSyntax syntax, Text block, CsvState *state)
{
    const uint64_t valid = first_bits(block.length);
    const uint64_t line_ends = match_byte(block.bytes, '\n') | match_byte(block.bytes, '\r');
    const uint64_t quotes = match_byte(block.bytes, syntax.quote) & valid;
    uint64_t all = (line_ends | match_byte(block.bytes, syntax.delimiter)) & valid;
    if (quotes == 0 && *state <= CSV_IN_PLAIN && !ends_in_skipped_space(syntax, block))
        *state = all >> (block.length - 1) != 0 ? CSV_AT_BOUNDARY : CSV_IN_PLAIN;
    else
        all &= ~follow_quotes(syntax, block, all, quotes, state);
    return (Separators){all, line_ends & all, quotes != 0};
}

static ALWAYS_INLINE Text block_at(Text text, size_t position)
{
    return (Text){text.bytes + position, MIN(text.length - position, (size_t)BLOCK_BYTES)};
}

/* Both lists are written a fixed number at a time, whether or not there are that many entries,
 * because a branch per entry would often be mispredicted. */
static ALWAYS_INLINE void record_separators(Separators found, size_t position, CsvScan *scan)
{
    uint64_t line_ends = found.line_ends;
    do {
        const uint64_t through_first = line_ends ^ (line_ends - 1);
        scan->record_ends[scan->record_count] =
            (uint32_t)scan->field_count + (uint32_t)__builtin_popcountll(found.all & through_first);
        scan->record_count += line_ends != 0;
        line_ends &= line_ends - 1;
    } while (line_ends != 0);

    uint32_t *out = scan->field_ends + scan->field_count;
    uint64_t all = found.all;
    scan->field_count += (size_t)__builtin_popcountll(all);
    do {
#pragma GCC unroll 12
        for (unsigned step = 0; step < FIELDS_PER_STEP; step++) {
            *out++ = (uint32_t)position + 1 + (uint32_t)__builtin_ctzll(all | UINT64_C(1) << 63);
            all &= all - 1;
        }
    } while (all != 0);
}

static bool has_high_bytes(const char *bytes, size_t length)
{
    unsigned char bits = 0;
    for (size_t at = 0; at < length; at++)
        bits |= (unsigned char)bytes[at];
    return bits > INT8_MAX;
}

static void scan_text(CsvSyntax syntax, Text text, size_t first, CsvScan *out)
{
    CsvScan scan = *out;
    scan.has_high_bytes |= has_high_bytes(text.bytes + first, text.length - first);
    for (size_t position = first; position < text.length; position += BLOCK_BYTES) {
        const Separators found = find_separators(syntax, block_at(text, position), &scan.state);
        scan.has_quotes |= found.has_quotes;
        record_separators(found, position, &scan);
    }
    *out = scan;
}

static CsvState advance(CsvSyntax syntax, Text text, CsvState state)
{
    for (size_t position = 0; position < text.length; position += BLOCK_BYTES)
        find_separators(syntax, block_at(text, position), &state);
    return state;
}

static size_t count_lines(Text text, bool follows_cr)
{
    size_t count = 0;
    uint64_t carried = follows_cr;
    for (size_t position = 0; position < text.length; position += BLOCK_BYTES) {
        const Text block = block_at(text, position);
        const uint64_t returns = match_byte(block.bytes, '\r');
        const uint64_t lone_feeds = match_byte(block.bytes, '\n') & ~(returns << 1 | carried);
        count += (size_t)__builtin_popcountll((returns | lone_feeds) & first_bits(block.length));
        carried = returns >> (BLOCK_BYTES - 1);
    }
    return count;
}

const CsvKernels KERNEL_TABLE(csv_kernels) = {
    .scan = scan_text,
    .advance = advance,
    .count_lines = count_lines,
};
