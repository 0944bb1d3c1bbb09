#include "common/kernels/movement.h"

#include "common/kernels/mark_bits.h"

/* A filter that keeps most rows leaves runs of consecutive ones, which move with SIMD. */
enum { RUN_ROWS = 16 };

static ALWAYS_INLINE bool is_run(const uint32_t *rows)
{
    if (rows[RUN_ROWS - 1] - rows[0] != RUN_ROWS - 1)
        return false;
    uint32_t gaps = 0;
    for (uint32_t i = 0; i < RUN_ROWS; i++)
        gaps |= (rows[i] - i) ^ rows[0];
    return gaps == 0;
}

static ALWAYS_INLINE void gather_each(const char *restrict values, const uint32_t *restrict rows,
                                      size_t count, char *restrict out, size_t width)
{
#pragma GCC unroll 16
    for (size_t i = 0; i < count; i++)
        memcpy(out + i * width, values + rows[i] * width, width);
}

static ALWAYS_INLINE void gather(const char *restrict values, const uint32_t *restrict rows,
                                 size_t count, char *restrict out, size_t width)
{
    size_t i = 0;
    for (; i + RUN_ROWS <= count; i += RUN_ROWS) {
        if (is_run(rows + i))
            memcpy(out + i * width, values + rows[i] * width, RUN_ROWS * width);
        else
            gather_each(values, rows + i, RUN_ROWS, out + i * width, width);
    }
    for (; i < count; i++)
        memcpy(out + i * width, values + rows[i] * width, width);
}

#define DEFINE_GATHER(width)                                                                      \
    static void gather_##width(const void *values, const uint32_t *rows, size_t count, void *out) \
    {                                                                                             \
        gather(values, rows, count, out, width);                                                  \
    }
DEFINE_GATHER(1)
DEFINE_GATHER(2)
DEFINE_GATHER(4)
DEFINE_GATHER(8)
DEFINE_GATHER(16)

static ALWAYS_INLINE int64_t rebase(int64_t stored, int64_t base, int64_t factor)
{
    return (int64_t)(((uint64_t)stored + (uint64_t)base) * (uint64_t)factor);
}

static ALWAYS_INLINE void convert_by(const void *restrict values, size_t count, int64_t base,
                                     int64_t factor, void *restrict out, size_t from, size_t to)
{
    for (size_t i = 0; i < count; i++)
        store_int(out, i, to, rebase(load_int(values, i, from), base, factor));
}

/* Chosen rows are gathered first, a piece at a time, so that the arithmetic vectorises. */
static ALWAYS_INLINE void convert(const void *values, const uint32_t *rows, size_t count,
                                  int64_t base, int64_t factor, char *out, size_t from, size_t to)
{
    enum { PIECE_ROWS = 1024 };
    _Alignas(int64_t) char gathered[PIECE_ROWS * sizeof(int64_t)];
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)PIECE_ROWS);
        if (rows != NULL)
            KERNEL_TABLE(movement_kernels)
                .gather[width_index(from)](values, rows + first, piece_rows, gathered);
        const void *piece = rows != NULL ? gathered : (const char *)values + first * from;
        if (factor == 1)
            convert_by(piece, piece_rows, base, 1, out + first * to, from, to);
        else
            convert_by(piece, piece_rows, base, factor, out + first * to, from, to);
    }
}

#define DEFINE_CONVERT(from, to)                                                              \
    static void convert_##from##_##to(const void *values, const uint32_t *rows, size_t count, \
                                      int64_t base, int64_t factor, void *out)                \
    {                                                                                         \
        convert(values, rows, count, base, factor, out, from, to);                            \
    }
#define DEFINE_CONVERTS(from) \
    DEFINE_CONVERT(from, 1) DEFINE_CONVERT(from, 2) DEFINE_CONVERT(from, 4) DEFINE_CONVERT(from, 8)
#define CONVERTS(from)                                                                 \
    {                                                                                  \
        convert_##from##_1, convert_##from##_2, convert_##from##_4, convert_##from##_8 \
    }
DEFINE_CONVERTS(1)
DEFINE_CONVERTS(2)
DEFINE_CONVERTS(4)
DEFINE_CONVERTS(8)

/* Both ways write a fixed number of entries, so no branch depends on where the bits are. */
static ALWAYS_INLINE void bits_to_rows(uint64_t bits, uint32_t first, uint32_t *restrict rows)
{
    enum { FEW_BITS = 6 };
    if (__builtin_popcountll(bits) <= FEW_BITS) {
#pragma GCC unroll 6
        for (size_t i = 0; i < FEW_BITS; i++, bits &= bits - 1)
            rows[i] = first + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
        return;
    }
#pragma GCC unroll 8
    for (uint32_t offset = 0; offset < MARKS_PER_WORD; offset += 8) {
        const uint8_t byte = (uint8_t)(bits >> offset);
        uint32_t __attribute__((vector_size(32))) positions;
        memcpy(&positions, set_bit_positions[byte], sizeof positions);
        positions += first + offset;
        memcpy(rows, &positions, sizeof positions);
        rows += __builtin_popcount(byte);
    }
}

static size_t marks_to_rows(const uint8_t *marks, size_t count, uint32_t first, uint32_t *rows)
{
    size_t found = 0;
    size_t i = 0;
    for (; i + MARKS_PER_WORD <= count; i += MARKS_PER_WORD) {
        const uint64_t bits = marks_to_bits(marks + i);
        bits_to_rows(bits, first + (uint32_t)i, rows + found);
        found += (size_t)__builtin_popcountll(bits);
    }
    for (; i < count; i++) {
        rows[found] = first + (uint32_t)i;
        found += marks[i];
    }
    return found;
}

static size_t keep_marked(const uint8_t *marks, size_t count, uint32_t *rows)
{
    size_t kept = 0;
    size_t i = 0;
#ifdef __AVX2__
    for (; i + MARKS_PER_WORD <= count; i += MARKS_PER_WORD) {
        const uint64_t bits = marks_to_bits(marks + i);
#pragma GCC unroll 8
        for (size_t offset = 0; offset < MARKS_PER_WORD; offset += 8) {
            const uint8_t byte = (uint8_t)(bits >> offset);
            const __m256i group = _mm256_loadu_si256((const __m256i *)(rows + i + offset));
            const __m256i order = _mm256_loadu_si256((const __m256i *)set_bit_positions[byte]);
            _mm256_storeu_si256((__m256i *)(rows + kept),
                                _mm256_permutevar8x32_epi32(group, order));
            kept += (size_t)__builtin_popcount(byte);
        }
    }
#endif
    for (; i < count; i++) {
        rows[kept] = rows[i];
        kept += marks[i];
    }
    return kept;
}

static void translate_few(const uint32_t *table, uint32_t *codes, size_t count)
{
    size_t i = 0;
#ifdef __AVX2__
    const __m256i entries = _mm256_loadu_si256((const __m256i *)table);
    for (; i + FEW_CODES <= count; i += FEW_CODES) {
        __m256i *group = (__m256i *)(codes + i);
        _mm256_storeu_si256(group, _mm256_permutevar8x32_epi32(entries, _mm256_loadu_si256(group)));
    }
#endif
    for (; i < count; i++)
        codes[i] = table[codes[i]];
}

static size_t count_marks(const uint8_t *marks, size_t count)
{
    size_t found = 0;
    size_t i = 0;
    for (; i + MARKS_PER_WORD <= count; i += MARKS_PER_WORD)
        found += (size_t)__builtin_popcountll(marks_to_bits(marks + i));
    for (; i < count; i++)
        found += marks[i];
    return found;
}

static void and_marks(uint8_t *marks, const uint8_t *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        marks[i] &= others[i];
}

static void or_marks(uint8_t *marks, const uint8_t *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        marks[i] |= others[i];
}

static void clear_marks(uint8_t *marks, const uint8_t *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        marks[i] &= others[i] ^ 1;
}

/* The extremes have the values' own type, which keeps SIMD lanes narrow. */
#define DEFINE_FIND_RANGE(name, type)                                              \
    static void name(const void *values, size_t count, int64_t *min, int64_t *max) \
    {                                                                              \
        const type *typed = values;                                                \
        type least = typed[0];                                                     \
        type greatest = typed[0];                                                  \
        for (size_t i = 0; i < count; i++) {                                       \
            least = MIN(least, typed[i]);                                          \
            greatest = MAX(greatest, typed[i]);                                    \
        }                                                                          \
        *min = (int64_t)least;                                                     \
        *max = (int64_t)greatest;                                                  \
    }
DEFINE_FIND_RANGE(find_range_1, int8_t)
DEFINE_FIND_RANGE(find_range_2, int16_t)
DEFINE_FIND_RANGE(find_range_4, int32_t)
DEFINE_FIND_RANGE(find_range_8, int64_t)

const MovementKernels KERNEL_TABLE(movement_kernels) = {
    .gather = {gather_1, gather_2, gather_4, gather_8, gather_16},
    .convert = {CONVERTS(1), CONVERTS(2), CONVERTS(4), CONVERTS(8)},
    .marks_to_rows = marks_to_rows,
    .keep_marked = keep_marked,
    .translate_few = translate_few,
    .count_marks = count_marks,
    .and_marks = and_marks,
    .or_marks = or_marks,
    .clear_marks = clear_marks,
    .find_range = {find_range_1, find_range_2, find_range_4, find_range_8},
};
