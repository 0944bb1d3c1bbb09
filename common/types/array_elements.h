/* array_elements.h: arrays that are in their one form already (array.h), an element at a time.
 * A *written* element is as the array has it, with any quotes. Each is preceded by one byte, a
 * comma or the opening brace, so a run of them is an array but for its two ends.
 * Texts must be padded, as those of vectors and arenas are. */
#pragma once
#include "common/types/array.h"
#include "common/types/format.h"

/* Reading. */

static inline Text array_elements(Text array)
{
    return (Text){array.bytes, array.length > 2 ? array.length - 1 : 0};
}

/* The top bit of each byte of the word that equals `byte`. */
static inline uint64_t word_mark_byte(uint64_t word, char byte)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    const uint64_t low_bits = ones * INT8_MAX;
    word ^= ones * (uint8_t)byte;
    return ~(((word & low_bits) + low_bits) | word | low_bits);
}

/* Removes the first of at least one element from *rest, and returns it as written. */
static inline Text array_take_element(Text *rest)
{
    *rest = text_after(*rest, 1);
    size_t length = 0;
    if (rest->length > 0 && rest->bytes[0] == '"')
        for (length = 1; length < rest->length && rest->bytes[length] != '"'; length++)
            length += rest->bytes[length] == '\\';
    for (; length < rest->length; length += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, rest->bytes + length, sizeof word);
        const uint64_t commas = word_mark_byte(word, ',');
        if (commas != 0)
            return text_take(rest, length + (size_t)__builtin_ctzll(commas) / 8);
    }
    return text_take(rest, rest->length);
}

/* Removes up to `count` elements from *rest, and returns that run. */
Text array_take_elements(Text *rest, size_t count);
size_t array_count(Text array);

static inline bool array_element_is_null(Text written)
{
    return memcmp(written.bytes, "NULL", 4) == 0 && written.length == 4;
}

/* Reads an element of up to eight digits at once, by adding up pairs, then fours and then eights.
 * False for any other. */
static inline bool array_element_short_integer(Text written, int64_t *out)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t digits;
    if (written.length - 1 >= sizeof digits)
        return false;
    memcpy(&digits, written.bytes, sizeof digits);
    digits = (digits ^ ones * '0') << 8 * (sizeof digits - written.length);
    const uint64_t pairs = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    const uint64_t fours = (pairs * 100 + (pairs >> 16)) & UINT64_C(0x0000ffff0000ffff);
    *out = (uint32_t)(fours * 10000 + (fours >> 32));
    /* Of what an integer or NULL is written with, only digits now lack these bits. */
    return (digits & ones * 0xf0) == 0;
}

/* The text of an element that is not NULL, which lies in the arena or in `written`. */
static inline Text array_element_unquoted(Arena *arena, Text written)
{
    if (written.length < 2 || written.bytes[0] != '"')
        return written;
    return array_unescape(arena, (Text){written.bytes + 1, written.length - 2});
}

MUST_CHECK Status array_element_value(Arena *arena, Text written, Type type, Value *out,
                                      Error *err);

/* Writing. A run needs the room of its elements and ARRAY_END_BYTES. */

enum { ARRAY_END_BYTES = 2 };

static inline size_t array_element_room(Type type, Value value)
{
    /* A comma, the quotes, and the backslashes and x that start a BINARY. */
    enum { MARKS_BYTES = 6 };
    if (type_class(type) != CLASS_TEXT)
        return MARKS_BYTES + FORMAT_MAX_BYTES;
    return MARKS_BYTES + (value.is_null ? 0 : 2 * value.text.length);
}

void array_append_element(Arena *scratch, Text *run, Type type, Value value);
void array_append_text(Text *run, Text element);
/* Appends the fields with another byte between them, if each is surely written as it is and is not
 * NULL. *out needs the room of the fields and ARRAY_SWAP_SLACK more. */
enum { ARRAY_SWAP_SLACK = 16 };
bool array_swap_separators(Text fields, char separator, char replacement, Text *out);
/* Makes the run an array, in place. */
void array_close(Text *run);
