/* IN lists and text equality. Values become 64-bit keys, which are sought by SIMD equality, in a
 * bitmap or in a hash table. Only a long text's key is inexact, and has to be confirmed. */
#include "common/expressions/construct.h"
#include "common/expressions/node.h"
#include "common/hash.h"
#include "common/kernels/predicates.h"

enum {
    FEW_ITEMS = 12,
    KEY_TEXT_BYTES = 7, /* a text of up to this many bytes is its own key */
    BITMAP_MIN_BITS = 1 << 18,
    BITMAP_BITS_PER_KEY = 256,
    SLOTS_PER_KEY = 4
};

struct Membership {
    LIST(int64_t) keys;
    bool has_long_texts;
    int64_t first_key;
    uint64_t *bitmap; /* from first_key on, with a clear bit after the last key */
    uint64_t bit_count;
    int64_t *slots; /* first_key stands for an empty one */
    size_t slot_mask;
};

static ALWAYS_INLINE uint64_t load_bytes(const char *bytes, size_t count)
{
    uint64_t word = 0;
    memcpy(&word, bytes, count);
    return word;
}

/* Overlapping loads cover a short text without reading past it. */
static ALWAYS_INLINE int64_t text_key(Text text, bool hashes_whole)
{
    const char *bytes = text.bytes;
    const size_t length = text.length;
    if (length > KEY_TEXT_BYTES) {
        const uint64_t hash = hashes_whole ? hash_bytes(bytes, length)
                                           : hash_combine(load_bytes(bytes, 8) + length,
                                                          load_bytes(bytes + length - 8, 8));
        return (int64_t)hash | INT64_MIN;
    }
    uint64_t word = 0;
    if (length >= 4)
        word = load_bytes(bytes, 4) | load_bytes(bytes + length - 4, 4) << 8 * (length - 4);
    else if (length > 0)
        word = load_bytes(bytes, 1) | load_bytes(bytes + length / 2, 1) << 8 * (length / 2) |
               load_bytes(bytes + length - 1, 1) << 8 * (length - 1);
    return (int64_t)(word | length << 8 * KEY_TEXT_BYTES);
}

static bool is_long_list(const Expr *expr)
{
    return expr->arguments.count - 1 > FEW_ITEMS;
}

static size_t find_slot(const Membership *set, int64_t key)
{
    size_t slot = hash_integer((uint64_t)key) & set->slot_mask;
    while (set->slots[slot] != key && set->slots[slot] != set->first_key)
        slot = (slot + 1) & set->slot_mask;
    return slot;
}

static void index_keys(Arena *arena, Membership *set)
{
    int64_t last_key = set->first_key = set->keys.items[0];
    FOR_EACH (key, &set->keys) {
        set->first_key = MIN(set->first_key, *key);
        last_key = MAX(last_key, *key);
    }
    const uint64_t span = (uint64_t)last_key - (uint64_t)set->first_key;
    if (span < MAX(BITMAP_MIN_BITS, BITMAP_BITS_PER_KEY * set->keys.count)) {
        set->bit_count = span + 1;
        set->bitmap = ARENA_ZEROED(arena, uint64_t, set->bit_count / 64 + 1);
        FOR_EACH (key, &set->keys) {
            const uint64_t bit = (uint64_t)(*key - set->first_key);
            set->bitmap[bit / 64] |= UINT64_C(1) << bit % 64;
        }
        return;
    }
    set->slot_mask = power_of_two_above(SLOTS_PER_KEY * set->keys.count) - 1;
    set->slots = ARENA_ARRAY(arena, int64_t, set->slot_mask + 1);
    for (size_t slot = 0; slot <= set->slot_mask; slot++)
        set->slots[slot] = set->first_key;
    FOR_EACH (key, &set->keys)
        set->slots[find_slot(set, *key)] = *key;
}

Membership *membership_create(Arena *arena, const Expr *expr)
{
    Membership *set = ARENA_NEW(arena, Membership);
    const TypeClass class = type_class(expr_argument(expr, 0)->type);
    for (size_t index = 1; index < expr->arguments.count; index++) {
        const Value item = expr_argument(expr, index)->value;
        if (class == CLASS_TEXT) {
            LIST_APPEND(arena, &set->keys, text_key(item.text, is_long_list(expr)));
            set->has_long_texts |= item.text.length > KEY_TEXT_BYTES;
        } else if (class == CLASS_REAL) {
            LIST_APPEND(arena, &set->keys, real_to_ordered(item.real));
        } else if (item.exact == (int64_t)item.exact) {
            LIST_APPEND(arena, &set->keys, (int64_t)item.exact);
        }
    }
    if (set->keys.count > FEW_ITEMS)
        index_keys(arena, set);
    return set;
}

static void mark_keys(Membership set, const int64_t *keys, size_t count, uint8_t *marks)
{
    if (set.bitmap != NULL) {
        for (size_t row = 0; row < count; row++) {
            const uint64_t distance = (uint64_t)keys[row] - (uint64_t)set.first_key;
            const uint64_t bit = MIN(distance, set.bit_count);
            marks[row] = set.bitmap[bit / 64] >> bit % 64 & 1;
        }
    } else if (set.slots != NULL) {
        for (size_t row = 0; row < count; row++)
            marks[row] = set.slots[find_slot(&set, keys[row])] == keys[row];
    } else {
        predicate_kernels()->mark_any_of[width_index(sizeof(int64_t))](keys, count, set.keys.items,
                                                                       set.keys.count, marks);
    }
}

static bool is_listed(const Expr *expr, TypeClass class, Value value)
{
    const size_t index = in_list_search(expr, value);
    return index < expr->arguments.count &&
           value_compare(class, expr_argument(expr, index)->value, value) == 0;
}

/* The same keys for short texts, without a branch. Those of long texts match no short one. */
static const int64_t *packed_keys(Arena *arena, const Vector *packed, size_t count)
{
    const Vector input = *packed;
    int64_t *restrict keys = ARENA_ARRAY(arena, int64_t, count);
    for (size_t row = 0; row < count; row++) {
        const Text text = vector_packed_text(&input, row);
        const uint64_t length = MIN(text.length, KEY_TEXT_BYTES + 1);
        keys[row] = (int64_t)(padded_word(text.bytes, length & KEY_TEXT_BYTES) |
                              length << 8 * KEY_TEXT_BYTES);
    }
    return keys;
}

static void mark_texts(Arena *arena, const Node *node, const Vector *vector, size_t count,
                       uint8_t *marks)
{
    if (vector->form == FORM_PACKED && !node->membership->has_long_texts) {
        mark_keys(*node->membership, packed_keys(arena, vector, count), count, marks);
        return;
    }
    const Text *texts = vector_texts(arena, vector, count);
    const bool hashes_whole = is_long_list(node->expr) && node->membership->has_long_texts;
    int64_t *keys = ARENA_ARRAY(arena, int64_t, count);
    for (size_t row = 0; row < count; row++)
        keys[row] = text_key(texts[row], hashes_whole);
    mark_keys(*node->membership, keys, count, marks);
    if (!node->membership->has_long_texts)
        return;
    for (size_t row = 0; row < count; row++)
        if (marks[row] & (texts[row].length > KEY_TEXT_BYTES))
            marks[row] = is_listed(node->expr, CLASS_TEXT, (Value){.text = texts[row]});
}

/* Works on the stored integers, if few items lie within the vector's bounds. */
static bool mark_stored(Arena *arena, const Expr *expr, const Vector *vector, size_t count,
                        uint8_t *marks)
{
    const size_t first = in_list_search(expr, (Value){.exact = vector->min});
    const size_t end = in_list_search(expr, (Value){.exact = vector->max + 1});
    if (end - first > FEW_ITEMS || vector->width > sizeof(int64_t))
        return false;
    const Int128 unit = power_of_ten(vector->shift);
    int64_t items[FEW_ITEMS];
    size_t item_count = 0;
    for (size_t index = first; index < end; index++) {
        const Int128 value = expr_argument(expr, index)->value.exact;
        const Int128 stored = value / unit - vector->base;
        if (value % unit == 0 && width_for_range(stored, stored) <= vector->width)
            items[item_count++] = (int64_t)stored;
    }
    predicate_kernels()->mark_any_of[width_index(vector->width)](exact_stored(arena, vector, count),
                                                                 count, items, item_count, marks);
    return true;
}

static void mark_exact(Arena *arena, const Node *node, const Vector *vector, size_t count,
                       uint8_t *marks)
{
    if (mark_stored(arena, node->expr, vector, count, marks))
        return;
    if (vector_fits_int64(vector)) {
        mark_keys(*node->membership, vector_integers(arena, vector, count, sizeof(int64_t)), count,
                  marks);
        return;
    }
    const Int128 *values = vector_integers(arena, vector, count, sizeof(Int128));
    for (size_t row = 0; row < count; row++)
        marks[row] = is_listed(node->expr, CLASS_EXACT, (Value){.exact = values[row]});
}

Status test_membership(Node *node, const Frame *frame, Truth *truth, Error *err)
{
    Arena *scratch = frame->scratch;
    const size_t count = frame->count;
    Vector value;
    TRY(node_run(node->arguments.items[0], frame, &value, err));
    if (value.form == FORM_EXACT)
        mark_exact(scratch, node, &value, count, truth->marks);
    else if (value.form == FORM_REAL)
        mark_keys(*node->membership, vector_ordered(scratch, &value, count).values, count,
                  truth->marks);
    else
        mark_texts(scratch, node, &value, count, truth->marks);
    if (node->is_negated)
        predicate_kernels()->invert_marks(truth->marks, count);
    truth_set_nulls(truth, vector_nulls(scratch, &value, count), count);
    return STATUS_OK;
}
