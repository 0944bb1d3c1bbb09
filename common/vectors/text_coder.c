#include "common/vectors/text_coder.h"

#include "common/kernels/movement.h"
#include "common/kernels/routing.h"

#define UNTRANSLATED UINT32_MAX

enum { PIECE_ROWS = 512 };

static void add_texts(TextCoder *coder, const Text *texts, const uint32_t *tags, size_t count,
                      bool is_stable, uint32_t *codes)
{
    uint32_t own_tags[PIECE_ROWS];
    if (tags == NULL)
        text_set_tag_all(texts, count, own_tags);
    text_set_add_tagged(&coder->set, texts, tags != NULL ? tags : own_tags, count,
                        coder->borrows && is_stable, codes);
}

static void encode_texts(TextCoder *coder, const Vector *vector, const uint32_t *tags, size_t count,
                         uint32_t *codes)
{
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)PIECE_ROWS);
        const Vector piece = vector_slice(vector, first);
        Text texts[PIECE_ROWS];
        vector_copy_texts(&piece, piece_rows, texts);
        add_texts(coder, texts, tags != NULL ? tags + first : NULL, piece_rows, vector->is_stable,
                  codes + first);
    }
}

/* Looks up, each once, the entries for which look_up_translations has found no code. */
static void translate_entries(TextCoder *coder, const Vector *vector, const uint32_t *entries,
                              const uint32_t *found, size_t count)
{
    uint32_t *translation = (uint32_t *)coder->translation.bytes;
    uint8_t marks[PIECE_ROWS];
    routing_kernels()->mark_destination(found, count, UNTRANSLATED, marks);
    uint32_t missing[PIECE_ROWS + SELECTION_SLACK];
    const size_t row_count = movement_kernels()->marks_to_rows(marks, count, 0, missing);
    size_t missing_count = 0;
    for (size_t i = 0; i < row_count; i++) {
        const uint32_t entry = entries[missing[i]];
        missing[missing_count] = entry;
        missing_count += translation[entry] == UNTRANSLATED;
        translation[entry] = 0;
    }
    Text texts[PIECE_ROWS];
    uint32_t codes[PIECE_ROWS];
    for (size_t i = 0; i < missing_count; i++)
        texts[i] = vector->dictionary->entries[missing[i]];
    add_texts(coder, texts, NULL, missing_count, vector->is_stable, codes);
    for (size_t i = 0; i < missing_count; i++)
        translation[missing[i]] = codes[i];
}

/* Returns whether every entry has a translation. */
static bool look_up_translations(const TextCoder *coder, const uint32_t *entries, size_t count,
                                 uint32_t *codes)
{
    const uint32_t *translation = (const uint32_t *)coder->translation.bytes;
    uint32_t all_bits = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        all_bits |= codes[i] = translation[entries[i]];
    return all_bits != UNTRANSLATED;
}

static void translate_piece(TextCoder *coder, const Vector *vector, const uint32_t *entries,
                            size_t count, uint32_t *codes)
{
    if (look_up_translations(coder, entries, count, codes))
        return;
    translate_entries(coder, vector, entries, codes, count);
    look_up_translations(coder, entries, count, codes);
}

static void translate_codes(TextCoder *coder, const Vector *vector, size_t count, uint32_t *codes)
{
    const Dictionary *dictionary = vector->dictionary;
    const size_t bytes = dictionary->count * sizeof(uint32_t);
    if (coder->translation.length < bytes) {
        const size_t missing = bytes - coder->translation.length;
        memset(buffer_extend(&coder->translation, missing), 0xff, missing);
    }
    uint32_t entries[PIECE_ROWS];
    if (dictionary->count <= FEW_CODES) {
        for (uint32_t entry = 0; entry < dictionary->count; entry++)
            entries[entry] = entry;
        translate_piece(coder, vector, entries, dictionary->count, entries + FEW_CODES);
        vector_copy_integers(vector, count, sizeof(uint32_t), codes);
        movement_kernels()->translate_few((const uint32_t *)coder->translation.bytes, codes, count);
        return;
    }
    for (size_t first = 0; first < count; first += PIECE_ROWS) {
        const size_t piece_rows = MIN(count - first, (size_t)PIECE_ROWS);
        const Vector piece = vector_slice(vector, first);
        vector_copy_integers(&piece, piece_rows, sizeof(uint32_t), entries);
        translate_piece(coder, vector, entries, piece_rows, codes + first);
    }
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

uint32_t *text_coder_tags(Arena *arena, const Vector *vector, size_t count)
{
    uint32_t *tags = ARENA_ARRAY(arena, uint32_t, count);
    if (vector->form != FORM_CODED || vector->dictionary->count >= count) {
        text_set_tag_all(vector_texts(arena, vector, count), count, tags);
        return tags;
    }
    uint32_t *entry_tags = ARENA_ARRAY(arena, uint32_t, vector->dictionary->count);
    text_set_tag_all(vector->dictionary->entries, vector->dictionary->count, entry_tags);
    movement_kernels()->gather[width_index(sizeof(uint32_t))](
        entry_tags, vector_integers(arena, vector, count, sizeof(uint32_t)), count, tags);
    return tags;
}

void text_coder_encode(TextCoder *coder, const Vector *vector, size_t count, uint32_t *codes)
{
    text_coder_encode_tagged(coder, vector, NULL, count, codes);
}

void text_coder_encode_tagged(TextCoder *coder, const Vector *vector, const uint32_t *tags,
                              size_t count, uint32_t *codes)
{
    if (coder->id == 0)
        coder->id = dictionary_new_id();
    if (vector_is_constant(vector) && count > 0) {
        encode_texts(coder, vector, tags, 1, codes);
        for (size_t row = 1; row < count; row++)
            codes[row] = codes[0];
    } else if (vector->form == FORM_CODED &&
               prepare_translation(coder, vector->dictionary, count)) {
        translate_codes(coder, vector, count, codes);
    } else {
        encode_texts(coder, vector, tags, count, codes);
    }
}

Vector vector_decode_texts(Arena *arena, const Vector *vector, size_t count)
{
    Vector views = vector_of_texts(vector_texts(arena, vector, count));
    views.nulls = vector_nulls(arena, vector, count);
    views.is_stable = vector->is_stable;
    return views;
}

Vector text_coder_vector(const TextCoder *coder, Arena *arena, const void *codes, uint8_t width)
{
    Dictionary *dictionary = ARENA_NEW(arena, Dictionary);
    *dictionary = (Dictionary){coder->id, coder->set.count, text_set_entries(&coder->set)};
    Vector vector = vector_of_exact(codes, width, 0, MAX(coder->set.count, (size_t)1) - 1);
    vector.form = FORM_CODED;
    vector.dictionary = dictionary;
    vector.is_stable = coder->borrows && !coder->set.has_copies;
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
