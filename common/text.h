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

/* Removes up to `length` bytes from the start of *rest, and returns them. */
static inline Text text_take(Text *rest, size_t length)
{
    const Text taken = {rest->bytes, MIN(length, rest->length)};
    *rest = text_after(*rest, taken.length);
    return taken;
}

/* For the owner of a text that has room. Short runs are the usual ones, and cost no call. */
static ALWAYS_INLINE void text_append(Text *text, const void *bytes, size_t length)
{
    char *end = (char *)text->bytes + text->length;
    const char *source = bytes;
    text->length += length;
    if (__builtin_constant_p(length) || length > 16) {
        memcpy(end, source, length);
    } else if (length >= 8) {
        memcpy(end, source, 8);
        memcpy(end + length - 8, source + length - 8, 8);
    } else if (length >= 4) {
        memcpy(end, source, 4);
        memcpy(end + length - 4, source + length - 4, 4);
    } else if (length > 0) {
        end[0] = source[0];
        end[length / 2] = source[length / 2];
        end[length - 1] = source[length - 1];
    }
}

static inline void text_extend(Text *text, Text part)
{
    text_append(text, part.bytes, part.length);
}

/* Copies the texts one after another into `space`, and points them at their copies. */
static inline void texts_gather(Text *texts, size_t count, char *space)
{
    for (size_t row = 0; row < count; row++) {
        Text copy = {space, 0};
        text_extend(&copy, texts[row]);
        texts[row] = copy;
        space += copy.length;
    }
}

static inline size_t texts_length(const Text *texts, size_t count)
{
    size_t bytes = 0;
    for (size_t row = 0; row < count; row++)
        bytes += texts[row].length;
    return bytes;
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

/* Where these differ, they order as the texts do. It too reads 8 bytes. */
static inline uint64_t text_ordered_prefix(Text text)
{
    uint64_t word = 0;
    if (text.length >= sizeof word)
        memcpy(&word, text.bytes, sizeof word);
    else if (text.length > 0)
        word = padded_word(text.bytes, text.length);
    return __builtin_bswap64(word);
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
