/* text_coder.h: gives the texts of any number of vectors codes in one growing dictionary. Each
 * entry of an incoming dictionary is looked up at most once. A zeroed TextCoder is ready. */
#pragma once
#include "common/text_set.h"
#include "common/vectors/vector.h"

typedef struct TextCoder {
    TextSet set;
    uint64_t id;            /* of the dictionary made here; 0 until it has an entry */
    uint64_t translated_id; /* of the last dictionary seen */
    Buffer translation;     /* uint32_t by its codes */
    bool borrows;           /* its owner may set it: stable texts are not copied */
} TextCoder;

/* A NULL row gets the code of whatever text lies at its position. */
void text_coder_encode(TextCoder *coder, const Vector *vector, size_t count, uint32_t *codes);
/* The two halves of that, as in text_set.h. The tags are in the arena; NULL has them computed. */
uint32_t *text_coder_tags(Arena *arena, const Vector *vector, size_t count);
void text_coder_encode_tagged(TextCoder *coder, const Vector *vector, const uint32_t *tags,
                              size_t count, uint32_t *codes);
/* Any text vector as views without `rows`. */
Vector vector_decode_texts(Arena *arena, const Vector *vector, size_t count);
/* Text with those codes, stored as plain integers. Valid until the coder next changes. */
Vector text_coder_vector(const TextCoder *coder, Arena *arena, const void *codes, uint8_t width);
size_t text_coder_memory(const TextCoder *coder);
void text_coder_destroy(TextCoder *coder);
