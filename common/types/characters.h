/* characters.h: searching UTF-8 text, and taking it apart by characters. */
#pragma once
#include "common/types/utf8.h"

/* Where `part` first occurs, or NULL. Unlike memmem it costs nothing to start, which matters for
 * short texts; a text that makes it slow goes on to memmem. */
static inline const char *text_find(Text text, Text part)
{
    enum { MOST_FALSE_STARTS = 32 };
    if (part.length == 0 || part.length > text.length)
        return part.length == 0 ? text.bytes : NULL;
    const char *next = text.bytes;
    const char *end = text.bytes + text.length - part.length + 1;
    for (unsigned starts = 0; starts < MOST_FALSE_STARTS; starts++, next++) {
        next = memchr(next, part.bytes[0], (size_t)(end - next));
        if (next == NULL || part.length == 1 ||
            (next[part.length - 1] == part.bytes[part.length - 1] &&
             memcmp(next, part.bytes, part.length) == 0))
            return next;
    }
    return memmem(next, (size_t)(text.bytes + text.length - next), part.bytes, part.length);
}

/* What comes before a place within the text. */
static inline Text text_before(Text text, const char *place)
{
    return (Text){text.bytes, (size_t)(place - text.bytes)};
}

/* Any count beyond the longest text acts alike, so this keeps sums of counts from overflowing. */
static inline int64_t clamp_count(Int128 count)
{
    const int64_t limit = INT64_C(1) << 40;
    return (int64_t)MAX(MIN(count, limit), -limit);
}

static inline Text first_characters(Text text, int64_t count)
{
    return (Text){text.bytes, utf8_prefix_bytes(text, (size_t)MAX(count, 0))};
}

static inline Text skip_characters(Text text, int64_t count)
{
    return text_after(text, first_characters(text, count).length);
}

static inline Text last_characters(Text text, int64_t count)
{
    size_t start = text.length;
    while (start > 0 && count > 0)
        count -= !utf8_is_continuation(text.bytes[--start]);
    return text_after(text, start);
}

/* Removes the first character of a text that has one, and returns it. */
static inline Text take_character(Text *rest)
{
    size_t length = 1;
    while (length < rest->length && utf8_is_continuation(rest->bytes[length]))
        length++;
    return text_take(rest, length);
}

/* The same, as a code point. */
static inline int32_t take_code_point(Text *rest)
{
    const Text character = take_character(rest);
    int32_t code_point = (unsigned char)character.bytes[0];
    if (character.length > 1)
        utf8_decode(character, &code_point);
    return code_point;
}
