#include "common/vectors/text_coder.h"

#include "common/kernels/movement.h"

#define UNTRANSLATED UINT32_MAX

enum { PIECE_ROWS = 512 };

static void encode_texts(TextCoder *coder, const Vector *vector, size_t count, uint32_t *codes)
{
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)PIECE_ROWS);
        const Vector piece = vector_slice(vector, first);
        Text texts[PIECE_ROWS];
        vector_copy_texts(&piece, piece_rows, texts);
        text_set_add_all(&coder->set, texts, piece_rows, codes + first);
    }
}

static inline uint32_t translate(TextCoder *coder, const Dictionary *dictionary,
                                 uint32_t *translation, size_t code)
{
    if (UNLIKELY(translation[code] == UNTRANSLATED))
        translation[code] = text_set_add(&coder->set, dictionary->entries[code]);
    return translation[code];
}

static void translate_codes(TextCoder *coder, const Vector *vector, size_t count, uint32_t *codes)
{
    const Dictionary *dictionary = vector->dictionary;
    const size_t bytes = dictionary->count * sizeof(uint32_t);
    if (coder->translation.length < bytes) {
        const size_t missing = bytes - coder->translation.length;
        memset(buffer_extend(&coder->translation, missing), 0xff, missing);
    }
    uint32_t *translation = (uint32_t *)coder->translation.bytes;
    vector_copy_integers(vector, count, sizeof(uint32_t), codes);
    if (dictionary->count <= FEW_CODES) {
        for (size_t code = 0; code < dictionary->count; code++)
            translate(coder, dictionary, translation, code);
        movement_kernels()->translate_few(translation, codes, count);
        return;
    }
    for (size_t row = 0; row < count; row++)
        codes[row] = translate(coder, dictionary, translation, codes[row]);
}

/* A large dictionary repays its translation table only if it comes again. */
static bool prepare_translation(TextCoder *coder, const Dictionary *dictionary, size_t count)
{
    enum { ENTRIES_PER_ROW = 32 };
    if (coder->translated_id == dictionary->id)
        return true;
    coder->translated_id = dictionary->id;
    coder->translation.length = 0;
    return dictionary->count <= ENTRIES_PER_ROW * count;
}

void text_coder_encode(TextCoder *coder, const Vector *vector, size_t count, uint32_t *codes)
{
    if (coder->id == 0)
        coder->id = dictionary_new_id();
    if (vector_is_constant(vector) && count > 0) {
        encode_texts(coder, vector, 1, codes);
        for (size_t row = 1; row < count; row++)
            codes[row] = codes[0];
    } else if (vector->form == FORM_CODED &&
               prepare_translation(coder, vector->dictionary, count)) {
        translate_codes(coder, vector, count, codes);
    } else {
        encode_texts(coder, vector, count, codes);
    }
}

Vector text_coder_vector(const TextCoder *coder, Arena *arena, const void *codes, uint8_t width)
{
    Dictionary *dictionary = ARENA_NEW(arena, Dictionary);
    *dictionary = (Dictionary){coder->id, coder->set.count, text_set_entries(&coder->set)};
    Vector vector = vector_of_exact(codes, width, 0, MAX(coder->set.count, (size_t)1) - 1);
    vector.form = FORM_CODED;
    vector.dictionary = dictionary;
    return vector;
}

size_t text_coder_memory(const TextCoder *coder)
{
    const TextSet *set = &coder->set;
    return coder->translation.capacity + set->entries.capacity + hash_slots_memory(&set->index) +
           arena_bytes(&set->bytes);
}

void text_coder_destroy(TextCoder *coder)
{
    text_set_destroy(&coder->set);
    buffer_destroy(&coder->translation);
    *coder = (TextCoder){0};
}
