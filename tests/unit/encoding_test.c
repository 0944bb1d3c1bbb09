/* The forms of a chunk's parts on the disk give back what they were given. */
#include "common/hash.h"
#include "common/kernels/level.h"
#include "storage/encoding/bit_packing.h"
#include "storage/encoding/symbols.h"
#include "tests/unit/unit.h"

static Text contents(const Buffer *buffer)
{
    return (Text){buffer->bytes, buffer->length};
}

/* Returns the packed size, which is the same at every level. */
static size_t check_packing(Arena *arena, const void *values, size_t count, size_t width)
{
    const CpuLevel best = kernel_level;
    Buffer packed = {0};
    bit_pack(values, count, width, &packed);
    for (kernel_level = CPU_V1; kernel_level <= best; kernel_level++) {
        Buffer again = {0};
        bit_pack(values, count, width, &again);
        CU_ASSERT(text_equal(contents(&again), contents(&packed)));
        buffer_destroy(&again);
        char *unpacked = arena_allocate(arena, count * width);
        CU_ASSERT(bit_unpack(contents(&packed), count, width, unpacked));
        CU_ASSERT(memcmp(unpacked, values, count * width) == 0);
        CU_ASSERT(!bit_unpack((Text){packed.bytes, packed.length - 1}, count, width, unpacked));
    }
    kernel_level = best;
    const size_t length = packed.length;
    buffer_destroy(&packed);
    return length;
}

UNIT_TEST(encoding, integers_of_every_width_and_range)
{
    enum { COUNT = 777 };
    Arena arena = {0};
    for (size_t width = 1; width <= sizeof(Int128); width *= 2) {
        void *values = ARENA_ARRAY(&arena, Int128, COUNT);
        for (unsigned bits = 0; bits <= 64; bits++) {
            Int128 total = -3;
            for (size_t index = 0; index < COUNT; index++) {
                const uint64_t drawn = bits == 0 ? 0 : hash_integer(index) >> (64 - bits);
                total += drawn;
                store_wide(values, index, width, index < COUNT / 2 ? (Int128)drawn - 9 : total);
            }
            check_packing(&arena, values, COUNT, width);
        }
    }
    arena_destroy(&arena);
}

UNIT_TEST(encoding, integers_take_the_bits_of_their_range_or_steps)
{
    enum { FRAMES = 8, COUNT = FRAMES * 256, DESCRIPTIONS = FRAMES * 5 };
    Arena arena = {0};
    int32_t *values = ARENA_ARRAY(&arena, int32_t, COUNT);
    for (size_t index = 0; index < COUNT; index++)
        values[index] = 1000000 + (int32_t)(hash_integer(index) % 8);
    CU_ASSERT(check_packing(&arena, values, COUNT, 4) == DESCRIPTIONS + COUNT * 3 / 8);
    /* Only the first frame has nothing before it. */
    for (size_t index = 0; index < COUNT; index++)
        values[index] = 1000000 + (int32_t)index;
    CU_ASSERT(check_packing(&arena, values, COUNT, 4) == DESCRIPTIONS + 256);
    arena_destroy(&arena);
}

static size_t check_symbols(Arena *arena, const SymbolTable *table, Text text)
{
    Buffer stored = {0};
    symbols_compress(table, text, &stored);
    char *plain = arena_allocate(arena, text.length + 1);
    CU_ASSERT(symbols_decompress(contents(&stored), plain, text.length));
    CU_ASSERT(text_equal((Text){plain, text.length}, text));
    CU_ASSERT(!symbols_decompress(contents(&stored), plain, text.length + 1));
    CU_ASSERT(text.length == 0 || !symbols_decompress(contents(&stored), plain, text.length - 1));
    const size_t length = stored.length;
    buffer_destroy(&stored);
    return length;
}

UNIT_TEST(encoding, symbols_shrink_their_own_text_and_keep_any_other)
{
    static const char *const words[] = {"harbour ", "of ", "élan ", "x", "consideration, ", "\xff"};
    Arena arena = {0};
    Buffer prose = {0};
    Buffer noise = {0};
    for (size_t index = 0; index < 20000; index++) {
        const uint64_t drawn = hash_integer(index) >> index % 64;
        buffer_append_string(&prose, words[hash_integer(index) % COUNT_OF(words)]);
        buffer_append(&noise, &drawn, sizeof drawn);
    }
    SymbolTable *table = symbol_table_create();
    symbol_table_train(table, contents(&prose));
    CU_ASSERT(check_symbols(&arena, table, contents(&prose)) < prose.length / 3);
    check_symbols(&arena, table, contents(&noise));
    for (size_t length = 0; length < 100; length++)
        check_symbols(&arena, table, (Text){prose.bytes, length});
    symbol_table_train(table, contents(&noise));
    check_symbols(&arena, table, contents(&noise));
    check_symbols(&arena, table, contents(&prose));
    symbol_table_destroy(table);
    buffer_destroy(&prose);
    buffer_destroy(&noise);
    arena_destroy(&arena);
}
