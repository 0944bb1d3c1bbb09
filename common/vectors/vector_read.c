#include "common/hash.h"
#include "common/kernels/arithmetic.h"
#include "common/kernels/movement.h"
#include "common/vectors/vector.h"

/* Rows that are converted at a time through an array on the stack. */
enum { PIECE_ROWS = 512 };

static inline size_t position_of(const Vector *vector, size_t row)
{
    return vector->rows != NULL ? vector->rows[row] : row;
}

static const void *gathered(Arena *arena, const void *values, size_t width, const uint32_t *rows,
                            size_t count)
{
    if (rows == NULL || values == NULL)
        return values;
    void *out = arena_allocate(arena, count * width);
    movement_kernels()->gather[width_index(width)](values, rows, count, out);
    return out;
}

static void copy_gathered(const void *values, size_t width, const uint32_t *rows, size_t count,
                          void *out)
{
    if (rows != NULL)
        movement_kernels()->gather[width_index(width)](values, rows, count, out);
    else if (count > 0)
        memcpy(out, values, count * width);
}

Vector vector_flatten(Arena *arena, const Vector *vector, size_t count)
{
    Vector flat = *vector;
    if (vector->form == FORM_PACKED) {
        flat = vector_of_texts(vector_texts(arena, vector, count));
        flat.is_stable = vector->is_stable;
    } else {
        flat.values = gathered(arena, vector->values, vector->width, vector->rows, count);
    }
    flat.nulls = vector_nulls(arena, vector, count);
    flat.rows = NULL;
    return flat;
}

static bool is_plain(const Vector *vector, uint8_t width)
{
    return vector->width == width && vector->base == 0 && vector->shift == 0;
}

/* For stored values of up to 8 bytes. The kernel fetches them, so that no loop tests their width.
 */
static void copy_widened(const Vector *vector, Int128 factor, size_t count, Int128 *out)
{
    const int64_t base = vector->base;
    int64_t stored[PIECE_ROWS];
    for (size_t first = 0; first < count; first += PIECE_ROWS, out += PIECE_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)PIECE_ROWS);
        const Vector piece = vector_slice(vector, first);
        movement_kernels()->convert[width_index(piece.width)][width_index(sizeof *stored)](
            piece.values, piece.rows, piece_rows, 0, 1, stored);
        if (factor == 1 && base == 0)
            for (size_t row = 0; row < piece_rows; row++)
                out[row] = stored[row];
        else
            for (size_t row = 0; row < piece_rows; row++)
                out[row] = ((Int128)stored[row] + base) * factor;
    }
}

void vector_copy_integers(const Vector *vector, size_t count, uint8_t width, void *out)
{
    if (is_plain(vector, width)) {
        copy_gathered(vector->values, width, vector->rows, count, out);
        return;
    }
    const Int128 factor = vector->shift == 0 ? 1 : power_of_ten(vector->shift);
    if (vector->width <= sizeof(int64_t) && width <= sizeof(int64_t)) {
        movement_kernels()->convert[width_index(vector->width)][width_index(width)](
            vector->values, vector->rows, count, vector->base, (int64_t)factor, out);
        return;
    }
    if (vector->width <= sizeof(int64_t)) {
        copy_widened(vector, factor, count, out);
        return;
    }
    for (size_t row = 0; row < count; row++) {
        const Int128 stored = ((const Int128 *)vector->values)[position_of(vector, row)];
        store_wide(out, row, width, (stored + vector->base) * factor);
    }
}

const void *vector_integers(Arena *arena, const Vector *vector, size_t count, uint8_t width)
{
    if (vector->rows == NULL && is_plain(vector, width))
        return vector->values;
    void *out = arena_allocate(arena, count * width);
    vector_copy_integers(vector, count, width, out);
    return out;
}

const double *vector_reals(Arena *arena, const Vector *vector, size_t count)
{
    return gathered(arena, vector->values, sizeof(double), vector->rows, count);
}

static void decode_texts(const Vector *vector, size_t count, Text *out)
{
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)PIECE_ROWS);
        const Vector piece = vector_slice(vector, first);
        uint32_t codes[PIECE_ROWS];
        vector_copy_integers(&piece, piece_rows, sizeof(uint32_t), codes);
        copy_gathered(vector->dictionary->entries, sizeof(Text), codes, piece_rows, out + first);
    }
}

void vector_copy_texts(const Vector *vector, size_t count, Text *out)
{
    if (vector->form == FORM_CODED) {
        decode_texts(vector, count, out);
    } else if (vector->form == FORM_VIEWS) {
        copy_gathered(vector->values, sizeof(Text), vector->rows, count, out);
        /* Chosen texts lie far apart, and whoever asks for them reads them next. */
        for (size_t row = 0; vector->rows != NULL && row < count; row++)
            PREFETCH(out[row].bytes);
    } else {
        const Vector packed = *vector;
        for (size_t row = 0; row < count; row++)
            out[row] = vector_packed_text(&packed, row);
    }
}

const Text *vector_texts(Arena *arena, const Vector *vector, size_t count)
{
    if (vector->form == FORM_VIEWS && vector->rows == NULL)
        return vector->values;
    Text *out = ARENA_ARRAY(arena, Text, count);
    vector_copy_texts(vector, count, out);
    return out;
}

const uint8_t *vector_nulls(Arena *arena, const Vector *vector, size_t count)
{
    return gathered(arena, vector->nulls, 1, vector->rows, count);
}

void vector_copy_nulls(const Vector *vector, size_t count, uint8_t *out)
{
    if (vector->nulls == NULL)
        memset(out, 0, count);
    else
        copy_gathered(vector->nulls, 1, vector->rows, count, out);
}

Vector vector_ordered(Arena *arena, const Vector *vector, size_t count)
{
    if (vector->form != FORM_REAL)
        return *vector;
    const double *reals = vector_reals(arena, vector, count);
    int64_t *ordered = ARENA_ARRAY(arena, int64_t, count);
    arithmetic_kernels()->order_reals(reals, count, ordered);
    return vector_of_exact(ordered, sizeof(int64_t), INT64_MIN, INT64_MAX);
}

Vector vector_reals_from_ordered(Arena *arena, const Vector *ordered, size_t count)
{
    const int64_t *integers = vector_integers(arena, ordered, count, sizeof(int64_t));
    double *reals = ARENA_ARRAY(arena, double, count);
    for (size_t row = 0; row < count; row++)
        reals[row] = real_from_ordered(integers[row]);
    return vector_of_reals(reals);
}

Value vector_value(const Vector *vector, size_t row)
{
    const size_t position = position_of(vector, row);
    if (vector->nulls != NULL && vector->nulls[position] != 0)
        return (Value){.is_null = true};
    switch (vector->form) {
    case FORM_EXACT:
        return (Value){.exact =
                           (load_wide(vector->values, position, vector->width) + vector->base) *
                           power_of_ten(vector->shift)};
    case FORM_REAL:
        return (Value){.real = ((const double *)vector->values)[position]};
    case FORM_VIEWS:
        return (Value){.text = ((const Text *)vector->values)[position]};
    case FORM_PACKED:
        return (Value){.text = vector_packed_text(vector, row)};
    default: {
        const int64_t code = load_int(vector->values, position, vector->width) + vector->base;
        return (Value){.text = vector->dictionary->entries[code]};
    }
    }
}

/* The word that stands for a value in its hash: equal values give equal words. */
static void wide_words(Arena *arena, const Vector *vector, size_t count, uint64_t *words)
{
    const Int128 *values = vector_integers(arena, vector, count, sizeof(Int128));
    for (size_t row = 0; row < count; row++) {
        const int64_t low = (int64_t)values[row];
        const uint64_t excess = (uint64_t)(((UInt128)values[row] - (UInt128)(Int128)low) >> 64);
        words[row] = (uint64_t)low ^ hash_integer(excess); /* the hash of 0 is 0 */
    }
}

static void text_words(const Text *texts, size_t count, uint64_t *words)
{
    for (size_t row = 0; row < count; row++)
        words[row] = hash_bytes(texts[row].bytes, texts[row].length);
}

static void fill_words(Arena *arena, const Vector *vector, size_t count, uint64_t *words)
{
    if (vector->form == FORM_EXACT && vector_fits_int64(vector)) {
        vector_copy_integers(vector, count, sizeof(uint64_t), words);
    } else if (vector->form == FORM_EXACT) {
        wide_words(arena, vector, count, words);
    } else if (vector->form == FORM_REAL) {
        const double *reals = vector_reals(arena, vector, count);
        for (size_t row = 0; row < count; row++)
            words[row] = (uint64_t)real_to_ordered(reals[row]);
    } else if (vector->form == FORM_CODED && vector->dictionary->count < count) {
        uint64_t *entry_words = ARENA_ARRAY(arena, uint64_t, vector->dictionary->count);
        text_words(vector->dictionary->entries, vector->dictionary->count, entry_words);
        copy_gathered(entry_words, sizeof(uint64_t),
                      vector_integers(arena, vector, count, sizeof(uint32_t)), count, words);
    } else {
        text_words(vector_texts(arena, vector, count), count, words);
    }
}

uint64_t *vectors_hash(Arena *arena, const Vector *keys, size_t key_count, size_t count)
{
    const uint64_t null_word = 0x6a09e667f3bcc908U;
    uint64_t *restrict hashes = ARENA_ZEROED(arena, uint64_t, count);
    uint64_t *words = ARENA_ARRAY(arena, uint64_t, count);
    for (size_t key = 0; key < key_count; key++) {
        fill_words(arena, &keys[key], count, words);
        const uint8_t *nulls = vector_nulls(arena, &keys[key], count);
        for (size_t row = 0; nulls != NULL && row < count; row++)
            words[row] = nulls[row] != 0 ? null_word : words[row];
        for (size_t row = 0; row < count; row++)
            hashes[row] = hash_integer(hashes[row] + words[row]);
    }
    return hashes;
}
