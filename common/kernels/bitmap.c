#include "common/kernels/bitmap.h"

#include "common/kernels/mark_bits.h"

enum { PIECE_ROWS = 256 };

/* Only the loads from the bitmap are scalar: the loops before and after them vectorise. */
static void test_bits(const uint64_t *words, uint32_t last, const uint32_t *offsets, size_t count,
                      uint8_t *restrict marks)
{
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const size_t rows = MIN(count - first, (size_t)PIECE_ROWS);
        uint32_t halves[PIECE_ROWS];
        for (size_t i = 0; i < rows; i++)
            halves[i] = MIN(offsets[first + i], last) / 32;
#pragma GCC unroll 8
        for (size_t i = 0; i < rows; i++)
            memcpy(&halves[i], (const char *)words + halves[i] * sizeof(uint32_t),
                   sizeof(uint32_t));
        for (size_t i = 0; i < rows; i++)
            marks[first + i] = halves[i] >> MIN(offsets[first + i], last) % 32 & 1;
    }
}

static void rank_bits(const uint64_t *words, const uint32_t *ranks, uint32_t *restrict offsets,
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t word = offsets[i] / 64;
        const uint64_t below = (UINT64_C(1) << offsets[i] % 64) - 1;
        offsets[i] = ranks[word] + (uint32_t)__builtin_popcountll(words[word] & below);
    }
}

static size_t count_bits(const uint64_t *words, size_t word_count, uint32_t *ranks)
{
    size_t count = 0;
    for (size_t word = 0; word < word_count; word++) {
        if (ranks != NULL)
            ranks[word] = (uint32_t)count;
        count += (size_t)__builtin_popcountll(words[word]);
    }
    return count;
}

static void mark_clear_bits(const uint64_t *words, size_t first, size_t count,
                            uint8_t *restrict marks)
{
    size_t done = 0;
    for (; count - done >= MARKS_PER_WORD; done += MARKS_PER_WORD) {
        const uint64_t *word = &words[(first + done) / 64];
        const size_t shift = first % 64;
        bits_to_marks(~(shift == 0 ? word[0] : word[0] >> shift | word[1] << (64 - shift)),
                      marks + done);
    }
    for (; done < count; done++)
        marks[done] = ~words[(first + done) / 64] >> (first + done) % 64 & 1;
}

const BitmapKernels KERNEL_TABLE(bitmap_kernels) = {
    .test = test_bits, .rank = rank_bits, .count = count_bits, .mark_clear = mark_clear_bits};
