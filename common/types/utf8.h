/* utf8.h: characters in UTF-8 text. All but utf8_is_valid stay in bounds on any bytes. */
#pragma once
#include "common/text.h"

static inline bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

bool utf8_is_ascii(Text text);
bool utf8_is_valid(Text text);
/* In characters. */
size_t utf8_length(Text text);
/* The bytes taken by the first `characters` characters, or by the whole text if it has fewer. */
size_t utf8_prefix_bytes(Text text, size_t characters);
/* A copy in one case, in the arena. */
Text utf8_lower(Arena *arena, Text text);
Text utf8_upper(Arena *arena, Text text);
