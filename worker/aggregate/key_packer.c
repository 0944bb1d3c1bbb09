#include "worker/aggregate/key_packer.h"

#include "common/kernels/grouping.h"

static void place_parts(KeyLayout *layout)
{
    unsigned word = 0;
    unsigned used = 0;
    layout->bit_count = 0;
    for (PackedPart *part = layout->parts; part < layout->parts + layout->part_count; part++) {
        if (used + part->bits > 64) {
            word++;
            used = 0;
        }
        part->word = word;
        part->shift = used;
        used += part->bits;
        layout->bit_count += part->bits;
    }
    layout->word_count = word + 1;
}

/* Codes keep growing, and each change of layout packs every group again. So keys that are too wide
 * for an array give their codes the bits that their words have to spare. */
static void widen_codes(KeyLayout *layout)
{
    enum { CODE_BITS = 32 };
    PackedPart *const end = layout->parts + layout->part_count;
    for (PackedPart *first = layout->parts, *last = first; first < end; first = last) {
        unsigned spare_bits = 64;
        unsigned code_count = 0;
        for (; last < end && last->word == first->word; last++) {
            spare_bits -= last->bits;
            code_count += last->is_code;
        }
        unsigned shift = 0;
        for (PackedPart *part = first; part < last; part++) {
            if (part->is_code)
                part->bits = MIN(part->bits + spare_bits / code_count, (unsigned)CODE_BITS);
            part->shift = shift;
            shift += part->bits;
        }
    }
}

static void arrange_parts(KeyLayout *layout)
{
    for (PackedPart *part = layout->parts; part < layout->parts + layout->part_count; part++)
        if (part->is_code)
            part->bits = bit_length((uint64_t)part->max);
    place_parts(layout);
    if (layout->bit_count > MOST_DIRECT_BITS)
        widen_codes(layout);
}

/* Takes in the range, and says whether the part's packing had to change. A part that grows at
 * least doubles, with room on both sides, so it changes a bounded number of times. */
static bool cover_range(PackedPart *part, int64_t min, int64_t max)
{
    const bool had_range = part->has_range;
    part->min = had_range ? MIN(part->min, min) : min;
    part->max = had_range ? MAX(part->max, max) : max;
    part->has_range = true;
    if (had_range && part->min >= part->origin &&
        ((Int128)part->max - part->origin) >> part->bits == 0)
        return false;
    const uint64_t span = (uint64_t)part->max - (uint64_t)part->min;
    part->bits = had_range ? MAX(bit_length(span), MIN(part->bits + 1, 64U)) : bit_length(span);
    const bool has_fallen = had_range && part->min < part->origin;
    const Int128 slack = ((Int128)1 << part->bits) - 1 - span;
    part->origin = (int64_t)MAX((Int128)part->min - (has_fallen ? slack / 2 : 0), INT64_MIN);
    if (part->bits == 64)
        part->origin = INT64_MIN;
    return true;
}

KeyPacker key_packer_create(Arena *arena, const PlanColumn *keys, size_t key_count)
{
    KeyPacker packer = {
        .key_count = key_count,
        .classes = ARENA_ARRAY(arena, TypeClass, key_count),
        .coders = ARENA_ZEROED(arena, TextCoder, key_count),
        .layout = {.parts = ARENA_ZEROED(arena, PackedPart, key_count * PARTS_PER_KEY),
                   .part_count = key_count * PARTS_PER_KEY}};
    for (size_t key = 0; key < key_count; key++) {
        packer.classes[key] = type_class(keys[key].type);
        packer.coders[key].borrows = true;
        packer.layout.parts[key * PARTS_PER_KEY].is_code = packer.classes[key] == CLASS_TEXT;
        if (packer.classes[key] == CLASS_EXACT && keys[key].has_range &&
            keys[key].min <= keys[key].max)
            cover_range(&packer.layout.parts[key * PARTS_PER_KEY], keys[key].min, keys[key].max);
    }
    place_parts(&packer.layout);
    return packer;
}

void key_packer_destroy(KeyPacker *packer)
{
    for (size_t key = 0; key < packer->key_count; key++)
        text_coder_destroy(&packer->coders[key]);
}

void key_packer_reserve(KeyPacker *packer, size_t count)
{
    if (!key_packer_is_one_text(packer))
        return;
    text_set_reserve(&packer->coders[0].set, count);
    cover_range(&packer->layout.parts[PART_VALUE], 0, (int64_t)count);
    arrange_parts(&packer->layout);
}

size_t key_packer_most_texts(const KeyPacker *packer)
{
    size_t most = 0;
    for (size_t key = 0; key < packer->key_count; key++)
        most = MAX(most, packer->coders[key].set.count);
    return most;
}

static Vector zero_part(void)
{
    Vector zero = vector_of_exact(vector_zero_rows, 1, 0, 0);
    zero.rows = vector_zero_rows;
    return zero;
}

static void split_wide(const Vector *key, size_t count, Arena *arena, Vector *parts)
{
    const Int128 *values = vector_integers(arena, key, count, sizeof(Int128));
    int64_t *lows = ARENA_ARRAY(arena, int64_t, count);
    int64_t *excesses = ARENA_ARRAY(arena, int64_t, count);
    for (size_t row = 0; row < count; row++) {
        lows[row] = (int64_t)values[row];
        excesses[row] = (int64_t)((values[row] - lows[row]) >> 64);
    }
    parts[PART_VALUE] = vector_of_exact(lows, sizeof(int64_t), INT64_MIN, INT64_MAX);
    parts[PART_EXCESS] =
        vector_of_exact(excesses, sizeof(int64_t), key->min >> 64, (key->max >> 64) + 1);
}

static void split_key(TextCoder *coder, const Vector *key, const uint32_t *tags, size_t count,
                      Arena *arena, Vector *parts)
{
    parts[PART_EXCESS] = parts[PART_NULL] = zero_part();
    if (key->form == FORM_REAL) {
        parts[PART_VALUE] = vector_ordered(arena, key, count);
    } else if (key->form != FORM_EXACT) {
        uint32_t *codes = ARENA_ARRAY(arena, uint32_t, count);
        text_coder_encode_tagged(coder, key, tags, count, codes);
        parts[PART_VALUE] = vector_of_exact(codes, sizeof(uint32_t), 0, coder->set.count - 1);
    } else if (vector_fits_int64(key)) {
        parts[PART_VALUE] = *key;
    } else {
        split_wide(key, count, arena, parts);
    }
    if (key->nulls != NULL)
        parts[PART_NULL] = vector_of_exact(vector_nulls(arena, key, count), 1, 0, 1);
}

Vector *key_packer_split(KeyPacker *packer, const Vector *keys, const Vector *tags, size_t count,
                         Arena *arena)
{
    Vector *parts = ARENA_ARRAY(arena, Vector, packer->layout.part_count);
    for (size_t key = 0; key < packer->key_count; key++) {
        const uint32_t *own_tags = tags != NULL && packer->classes[key] == CLASS_TEXT
                                       ? vector_integers(arena, tags++, count, sizeof(uint32_t))
                                       : NULL;
        split_key(&packer->coders[key], &keys[key], own_tags, count, arena,
                  &parts[key * PARTS_PER_KEY]);
    }
    return parts;
}

static Vector join_wide(const Vector *parts, size_t count, Arena *arena)
{
    const int64_t *lows = vector_integers(arena, &parts[PART_VALUE], count, sizeof(int64_t));
    const int64_t *excesses = vector_integers(arena, &parts[PART_EXCESS], count, sizeof(int64_t));
    Value *values = ARENA_ARRAY(arena, Value, count);
    const uint8_t *nulls = vector_integers(arena, &parts[PART_NULL], count, 1);
    for (size_t row = 0; row < count; row++)
        values[row] =
            (Value){.is_null = nulls[row] != 0,
                    .exact = (Int128)(((UInt128)excesses[row] << 64) + (UInt128)lows[row])};
    return vector_from_values(arena, CLASS_EXACT, values, count);
}

static Vector join_key(const KeyPacker *packer, size_t key, const Vector *parts, size_t count,
                       Arena *arena)
{
    const Vector *value = &parts[PART_VALUE];
    if (parts[PART_EXCESS].min != 0 || parts[PART_EXCESS].max != 0)
        return join_wide(parts, count, arena);
    if (packer->classes[key] == CLASS_TEXT)
        return text_coder_vector(&packer->coders[key], arena,
                                 vector_integers(arena, value, count, sizeof(uint32_t)),
                                 sizeof(uint32_t));
    if (packer->classes[key] == CLASS_EXACT)
        return vector_flatten(arena, value, count);
    return vector_reals_from_ordered(arena, value, count);
}

Vector *key_packer_join(const KeyPacker *packer, const Vector *parts, size_t count, Arena *arena)
{
    Vector *keys = ARENA_ARRAY(arena, Vector, packer->key_count);
    for (size_t key = 0; key < packer->key_count; key++, parts += PARTS_PER_KEY) {
        keys[key] = join_key(packer, key, parts, count, arena);
        if (parts[PART_NULL].max != 0)
            keys[key].nulls = vector_integers(arena, &parts[PART_NULL], count, 1);
    }
    return keys;
}

bool key_layout_cover(KeyLayout *layout, const Vector *parts, Arena *arena, KeyLayout *old)
{
    *old = *layout;
    old->parts = arena_copy(arena, layout->parts, layout->part_count * sizeof(PackedPart));
    bool has_changed = false;
    for (size_t index = 0; index < layout->part_count; index++)
        has_changed |= cover_range(&layout->parts[index], (int64_t)parts[index].min,
                                   (int64_t)parts[index].max);
    if (has_changed)
        arrange_parts(layout);
    return has_changed;
}

static void pack_part(const PackedPart *part, const Vector *values, size_t count, Arena *arena,
                      uint64_t *words)
{
    Vector flat = *values;
    flat.nulls = NULL;
    if (flat.shift != 0 || flat.width > sizeof(int64_t)) {
        flat = vector_of_exact(NULL, width_for_range(flat.min, flat.max), flat.min, flat.max);
        flat.values = vector_integers(arena, values, count, flat.width);
    }
    flat = vector_flatten(arena, &flat, count);
    grouping_kernels()->pack[width_index(flat.width)](
        flat.values, count, (uint64_t)flat.base - (uint64_t)part->origin, part->shift, words);
}

static uint64_t part_mask(const PackedPart *part)
{
    return UINT64_MAX >> (64 - part->bits);
}

/* Whatever lies at a NULL's position, all NULLs must pack alike. */
static void clear_part_of_nulls(const PackedPart *part, const uint8_t *nulls, size_t count,
                                uint64_t *words)
{
    const uint64_t mask = part_mask(part) << part->shift;
    for (size_t row = 0; row < count; row++)
        words[row] &= ~(mask & -(uint64_t)nulls[row]);
}

uint64_t *key_layout_pack(const KeyLayout *layout, const Vector *parts, size_t count, Arena *arena)
{
    const size_t word_count = layout->word_count;
    uint64_t *columns = ARENA_ZEROED(arena, uint64_t, count * word_count);
    for (size_t index = 0; index < layout->part_count; index++) {
        const PackedPart *part = &layout->parts[index];
        if (part->bits == 0)
            continue;
        uint64_t *words = columns + part->word * count;
        pack_part(part, &parts[index], count, arena, words);
        const Vector *nulls = &parts[index - index % PARTS_PER_KEY + PART_NULL];
        if (nulls != &parts[index] && nulls->max != 0)
            clear_part_of_nulls(part, vector_integers(arena, nulls, count, 1), count, words);
    }
    if (word_count == 1)
        return columns;
    uint64_t *rows = ARENA_ARRAY(arena, uint64_t, count * word_count);
    for (size_t word = 0; word < word_count; word++)
        for (size_t row = 0; row < count; row++)
            rows[row * word_count + word] = columns[word * count + row];
    return rows;
}

static Vector unpack_part(PackedPart part, const uint64_t *words, size_t stride, size_t count,
                          Arena *arena)
{
    if (part.bits == 0)
        return vector_constant(arena, CLASS_EXACT, (Value){.exact = part.origin});
    const uint64_t mask = part_mask(&part);
    int64_t *values = ARENA_ARRAY(arena, int64_t, count);
    for (size_t row = 0; row < count; row++) {
        const uint64_t packed = words[row * stride + part.word] >> part.shift & mask;
        /* A NULL unpacks as the origin, which may lie below the range. */
        values[row] = MAX((int64_t)(packed + (uint64_t)part.origin), part.min);
    }
    return vector_of_exact(values, sizeof(int64_t), part.min, part.max);
}

Vector *key_layout_unpack(const KeyLayout *layout, const uint64_t *words, size_t count,
                          Arena *arena)
{
    Vector *parts = ARENA_ARRAY(arena, Vector, layout->part_count);
    for (size_t index = 0; index < layout->part_count; index++)
        parts[index] = unpack_part(layout->parts[index], words, layout->word_count, count, arena);
    return parts;
}
