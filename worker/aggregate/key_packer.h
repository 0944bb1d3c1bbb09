/* key_packer.h: packs grouping keys of any class into as few 64-bit words as their ranges allow,
 * and unpacks them. Each key is split into integer parts: its value (a code, for text), what
 * exceeds 64 bits, and whether it is NULL. A part that never varies takes no bits. */
#pragma once
#include "common/vectors/text_coder.h"
#include "proto/plan.h"

enum { PART_VALUE, PART_EXCESS, PART_NULL, PARTS_PER_KEY };
/* Wider keys never index an array. */
enum { MOST_DIRECT_BITS = 23 };

typedef struct PackedPart {
    bool has_range, is_code;
    int64_t min, max; /* of what has come, or was expected */
    int64_t origin;   /* the value that packs as 0 */
    unsigned bits, word, shift;
} PackedPart;

typedef struct KeyLayout {
    PackedPart *parts;
    size_t part_count, word_count, bit_count;
} KeyLayout;

typedef struct KeyPacker {
    size_t key_count;
    TypeClass *classes;
    TextCoder *coders;
    KeyLayout layout;
} KeyPacker;

/* The packer lives in the arena, and must be destroyed too. */
KeyPacker key_packer_create(Arena *arena, const PlanColumn *keys, size_t key_count);
void key_packer_destroy(KeyPacker *packer);

static inline bool key_packer_is_one_text(const KeyPacker *packer)
{
    return packer->key_count == 1 && packer->classes[0] == CLASS_TEXT;
}

/* Makes room for this many keys, if they are one text. */
void key_packer_reserve(KeyPacker *packer, size_t count);
/* The most different texts that any one key has had. */
size_t key_packer_most_texts(const KeyPacker *packer);

/* The parts of the keys, as exact vectors that fit 64 bits. `tags` is NULL, or has a vector for
 * each text key, of what text_coder_tags gives. */
Vector *key_packer_split(KeyPacker *packer, const Vector *keys, const Vector *tags, size_t count,
                         Arena *arena);
/* The keys that the parts stand for. Valid until the packer next splits. */
Vector *key_packer_join(const KeyPacker *packer, const Vector *parts, size_t count, Arena *arena);

/* Widens the layout if the parts need it. If so, returns true and copies the old one to *old. */
bool key_layout_cover(KeyLayout *layout, const Vector *parts, Arena *arena, KeyLayout *old);
/* Row i's words start at i * word_count. */
uint64_t *key_layout_pack(const KeyLayout *layout, const Vector *parts, size_t count, Arena *arena);
Vector *key_layout_unpack(const KeyLayout *layout, const uint64_t *words, size_t count,
                          Arena *arena);
