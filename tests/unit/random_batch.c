#include "tests/unit/random_batch.h"

#include "common/hash.h"
#include "common/kernels/level.h"
#include "common/types/type_rules.h"

#include <math.h>

uint64_t random_below(Random *random, uint64_t limit)
{
    return hash_integer(++random->state) % limit;
}

/* Of up to that many bits and a sign. */
static Int128 random_integer(Random *random, uint64_t bits)
{
    const UInt128 all =
        (UInt128)random_below(random, UINT64_MAX) << 64 | random_below(random, UINT64_MAX);
    return (Int128)all >> (127 - bits);
}

static Text random_text(Random *random)
{
    static const char *const pieces[] = {"a", "b", "ab", "é", "abcd", "%", "_"};
    const char *string = "";
    for (uint64_t count = random_below(random, 6); count > 0; count--)
        string = arena_format(random->arena, "%s%s", string,
                              pieces[random_below(random, COUNT_OF(pieces))]);
    return text_of(string);
}

Value random_value(Random *random, Type type)
{
    static const double reals[] = {0.0, -0.0, 1, -1, 2.5, -1e300, 3, INFINITY, -INFINITY, NAN};
    if (type.id == TYPE_TEXT)
        return (Value){.text = random_text(random)};
    if (type.id == TYPE_DOUBLE)
        return (Value){.real = reals[random_below(random, COUNT_OF(reals))]};
    for (;;) {
        const Int128 value =
            random_integer(random, random_below(random, random_below(random, 4) ? 8 : 90)) *
            power_of_ten((unsigned)random_below(random, 3));
        if (type_holds(type, value, value))
            return (Value){.exact = value};
    }
}

static Vector random_exact(Random *random, Type type, size_t count)
{
    for (;;) {
        Vector vector = {.form = FORM_EXACT,
                         .width = (uint8_t)(1 << random_below(random, WIDTH_COUNT))};
        const uint64_t most_bits = MIN(8U * vector.width - 1, 90);
        const uint64_t bits =
            random_below(random, 3) == 0 ? most_bits : random_below(random, most_bits);
        vector.base =
            random_below(random, 2) ? 0 : (int64_t)random_integer(random, random_below(random, 64));
        vector.shift = (uint8_t)(random_below(random, 2) ? 0 : random_below(random, 8));
        const Int128 unit = power_of_ten(vector.shift);
        const Int128 slack = random_below(random, 3) ? 0 : random_below(random, 1000);
        vector.min = (vector.base - ((Int128)1 << bits)) * unit - slack;
        vector.max = (vector.base + ((Int128)1 << bits) - 1) * unit + slack;
        if (!type_holds(type, vector.min, vector.max))
            continue;
        void *values = arena_allocate(random->arena, count * vector.width);
        for (size_t row = 0; row < count; row++)
            store_wide(values, row, vector.width, random_integer(random, bits));
        vector.values = values;
        return vector;
    }
}

static Vector random_coded(Random *random, size_t count)
{
    const size_t entry_count = 1 + random_below(random, random_below(random, 2) ? 5 : 400);
    Text *entries = ARENA_ARRAY(random->arena, Text, entry_count);
    for (size_t entry = 0; entry < entry_count; entry++)
        entries[entry] = random_text(random);
    Vector vector = {
        .form = FORM_CODED, .max = (Int128)entry_count - 1, .base = (int64_t)entry_count / 2};
    vector.width = entry_count < 256 && random_below(random, 4) ? 1 : 2;
    vector.dictionary =
        arena_copy(random->arena, &(Dictionary){dictionary_new_id(), entry_count, entries},
                   sizeof(Dictionary));
    void *codes = arena_allocate(random->arena, count * vector.width);
    for (size_t row = 0; row < count; row++)
        store_int(codes, row, vector.width,
                  (int64_t)random_below(random, entry_count) - vector.base);
    vector.values = codes;
    return vector;
}

static Vector random_packed(Random *random, size_t count)
{
    enum { LONGEST_TEXT = 20 };
    uint32_t *offsets = ARENA_ZEROED(random->arena, uint32_t, count + 1);
    char *heap = arena_allocate_zeroed(random->arena, count * LONGEST_TEXT);
    for (size_t row = 0; row < count; row++) {
        const Text text = random_text(random);
        memcpy(heap + offsets[row], text.bytes, text.length);
        offsets[row + 1] = offsets[row] + (uint32_t)text.length;
    }
    return (Vector){
        .form = FORM_PACKED, .values = offsets, .heap = heap, .width = sizeof(uint32_t)};
}

static Vector random_dense(Random *random, Type type, size_t count)
{
    const uint64_t form = random_below(random, 5);
    if (type_class(type) == CLASS_EXACT && form > 0)
        return random_exact(random, type, count);
    if (type.id == TYPE_TEXT && form > 0)
        return form > 2 ? random_coded(random, count) : random_packed(random, count);
    Value *values = ARENA_ARRAY(random->arena, Value, count);
    for (size_t row = 0; row < count; row++)
        values[row] = random_value(random, type);
    return vector_from_values(random->arena, type_class(type), values, count);
}

Vector random_vector(Random *random, Type type, size_t count)
{
    Vector vector = random_dense(random, type, count);
    if (random_below(random, 3) == 0) {
        uint8_t *nulls = ARENA_ARRAY(random->arena, uint8_t, count);
        for (size_t row = 0; row < count; row++)
            nulls[row] = random_below(random, 4) == 0;
        vector.nulls = nulls;
    }
    if (random_below(random, 3) == 0) {
        uint32_t *rows = ARENA_ARRAY(random->arena, uint32_t, count);
        for (size_t row = 0; row < count; row++)
            rows[row] = (uint32_t)random_below(random, count);
        vector.rows = random_below(random, 5) == 0 ? vector_zero_rows : rows;
    }
    return vector;
}
