/* utf8.h: characters in UTF-8 text. These stay in bounds on any bytes. */
#pragma once
#include "common/text.h"

static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

enum { UTF8_MAX_BYTES = 4 };

/* These two give the bytes that one character takes, or 0 if it is not valid. */
size_t utf8_decode(Text text, int32_t *code_point);
size_t utf8_encode(int64_t code_point, char *out);

bool utf8_is_ascii(Text text);
bool utf8_is_valid(Text text);
/* In characters. */
size_t utf8_length(Text text);
/* The bytes taken by the first `characters` characters, or by the whole text if it has fewer. */
size_t utf8_prefix_bytes(Text text, size_t characters);
/* A copy in one case, in the arena. Bytes that are not UTF-8 are kept. */
Text utf8_lower(Arena *arena, Text text);
Text utf8_upper(Arena *arena, Text text);

/* The longest start of the text that has whole characters and at most `limit` bytes. */
static inline Text utf8_prefix_within(Text text, size_t limit)
{
    size_t length = MIN(text.length, limit);
    while (length > 0 && length < text.length && utf8_is_continuation(text.bytes[length]))
        length--;
    return (Text){text.bytes, length};
}
