/* The kernels under Parquet's encodings, Snappy and UTF-8, at every instruction level. */
#include "common/hash.h"
#include "common/kernels/unpacking.h"
#include "common/types/utf8.h"
#include "storage/files/compression.h"
#include "tests/unit/unit.h"

#include <snappy-c.h>

static size_t draw(uint64_t *seed, size_t count)
{
    return hash_to_range(hash_integer(++*seed), (uint32_t)count);
}

static void at_every_level(void (*check)(Arena *arena))
{
    const CpuLevel best = kernel_level;
    Arena arena = {0};
    for (kernel_level = CPU_V1; kernel_level <= best; kernel_level++)
        check(&arena);
    kernel_level = best;
    arena_destroy(&arena);
}

/* Literals and repeats of all lengths and distances. */
static Text draw_block(Arena *arena, uint64_t *seed, size_t length)
{
    char *bytes = arena_allocate(arena, length);
    const size_t longest = (size_t)4 << draw(seed, 6);
    for (size_t done = 0; done < length;) {
        const size_t farthest = (size_t)1 << draw(seed, 16);
        const size_t distance = draw(seed, MIN(done, farthest) + 1);
        for (size_t left = 1 + draw(seed, longest); left > 0 && done < length; left--, done++)
            bytes[done] = (char)(distance > 0 ? bytes[done - distance] : (char)draw(seed, 256));
    }
    return (Text){bytes, length};
}

/* Snappy's own library is the judge of a spoilt block. */
static void check_snappy(Arena *arena)
{
    uint64_t seed = 0;
    Buffer block = {0};
    for (size_t round = 0; round < 300; round++, arena_reset(arena)) {
        const Text plain = draw_block(arena, &seed, draw(&seed, round % 10 == 0 ? 90000 : 9000));
        block.length = 0;
        compress_block(NULL, CODEC_SNAPPY, CODEC_DEFAULT_LEVEL, plain, &block);
        if (round % 2 == 1)
            block.bytes[draw(&seed, block.length)] = (char)draw(&seed, 256);
        char *expected = arena_allocate(arena, plain.length);
        char *found = arena_allocate(arena, plain.length);
        size_t length = plain.length;
        const bool is_sound =
            snappy_uncompress(block.bytes, block.length, expected, &length) == SNAPPY_OK &&
            length == plain.length;
        CU_ASSERT_EQUAL(decompress_block(NULL, CODEC_SNAPPY, (Text){block.bytes, block.length},
                                         found, plain.length),
                        is_sound);
        CU_ASSERT(!is_sound || memcmp(expected, found, length) == 0);
    }
    buffer_destroy(&block);
}

UNIT_TEST(decoding, snappy_agrees_with_its_library)
{
    at_every_level(check_snappy);
}

static int64_t read_bits(const char *packed, size_t first, unsigned count)
{
    int64_t number = 0;
    for (size_t bit = 0; bit < count; bit++)
        number |= (int64_t)(packed[(first + bit) / 8] >> (first + bit) % 8 & 1) << bit;
    return number;
}

static void check_unpacking(Arena *arena)
{
    enum { COUNT = 5 * UNPACK_GROUP };
    uint64_t seed = 0;
    char *packed = arena_allocate(arena, COUNT * sizeof(uint32_t));
    for (size_t index = 0; index < COUNT * sizeof(uint32_t); index++)
        packed[index] = (char)draw(&seed, 256);
    for (unsigned bits = 0; bits <= 32; bits++) {
        int8_t bytes[COUNT];
        int16_t shorts[COUNT];
        uint32_t words[COUNT];
        unpacking_kernels()->unpack[0](packed, bits, COUNT / UNPACK_GROUP, bytes);
        unpacking_kernels()->unpack[1](packed, bits, COUNT / UNPACK_GROUP, shorts);
        unpacking_kernels()->unpack[2](packed, bits, COUNT / UNPACK_GROUP, words);
        for (size_t index = 0; index < COUNT; index++) {
            const int64_t number = read_bits(packed, index * bits, bits);
            CU_ASSERT(bytes[index] == MIN(number, INT8_MAX) &&
                      shorts[index] == MIN(number, INT16_MAX) && words[index] == number);
        }
    }
}

UNIT_TEST(decoding, bits_unpack_and_saturate)
{
    at_every_level(check_unpacking);
}

/* A short text is judged by utf8proc, so the same bytes are put at each end of a long one. */
static void check_utf8(Arena *arena)
{
    static const char edges[] = "a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5";
    enum { EDGE_COUNT = sizeof edges - 1, LENGTH = 100, PART = 4 };
    char *text = arena_allocate(arena, LENGTH);
    for (size_t number = 0; number < (size_t)EDGE_COUNT * EDGE_COUNT * EDGE_COUNT * EDGE_COUNT;
         number++) {
        char *part = (char *)memset(text, ' ', LENGTH) + number % 3 * (LENGTH - PART) / 2;
        for (size_t place = 0, rest = number; place < PART; place++, rest /= EDGE_COUNT)
            part[place] = edges[rest % EDGE_COUNT];
        CU_ASSERT_EQUAL(utf8_is_valid((Text){text, LENGTH}), utf8_is_valid((Text){part, PART}));
    }
}

UNIT_TEST(decoding, long_texts_are_judged_as_short_ones)
{
    at_every_level(check_utf8);
}
