/* text.h: a view of bytes that somebody else owns. */
#pragma once
#include "common/arena.h"

#include <string.h>

typedef struct Text {
    const char *bytes; /* never NULL, and not terminated */
    size_t length;
} Text;

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline Text text_copy(Arena *arena, Text text)
{
    return (Text){arena_copy(arena, text.bytes, text.length), text.length};
}

/* What follows the first `length` bytes. */
static inline Text text_after(Text text, size_t length)
{
    return (Text){text.bytes + length, text.length - length};
}

static inline bool text_equal(Text left, Text right)
{
    return left.length == right.length && memcmp(left.bytes, right.bytes, left.length) == 0;
}

/* The first `length` bytes, at most 7, as a little-endian word. It reads 8 whatever the length. */
static inline uint64_t padded_word(const char *bytes, size_t length)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word & ((UINT64_C(1) << 8 * length) - 1);
}

static inline bool text_starts_with(Text text, Text prefix)
{
    return text.length >= prefix.length && memcmp(text.bytes, prefix.bytes, prefix.length) == 0;
}

static inline int text_compare(Text left, Text right)
{
    const int order = memcmp(left.bytes, right.bytes, MIN(left.length, right.length));
    return order != 0 ? order : (left.length > right.length) - (left.length < right.length);
}
