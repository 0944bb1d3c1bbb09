/* binary.h: bytes as text, and back. Results are in the arena. */
#pragma once
#include "common/text.h"

/* Two digits for each byte, after `prefix`. */
Text binary_to_hex(Arena *arena, Text bytes, const char *prefix, bool is_upper_case);
/* Spaces between pairs of digits are ignored. */
bool binary_from_hex(Arena *arena, Text digits, Text *out);

Text binary_to_base64(Arena *arena, Text bytes);
/* Spaces and line ends are ignored. */
bool binary_from_base64(Arena *arena, Text text, Text *out);

/* A zero byte or one above 127 becomes \ooo, and a backslash two. */
Text binary_to_escapes(Arena *arena, Text bytes);
/* Takes those, and \xHH for one byte. */
bool binary_from_escapes(Arena *arena, Text text, Text *out);

/* A value of BYTEA: \x and digits alone, or else with escapes. */
bool binary_parse(Arena *arena, Text text, Text *out);
