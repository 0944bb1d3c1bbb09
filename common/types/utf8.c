#include "common/types/utf8.h"

#include "common/kernels/utf8_check.h"

#include <utf8proc.h>

bool utf8_is_ascii(Text text)
{
    uint64_t seen = 0;
    size_t index = 0;
    for (; index + sizeof seen <= text.length; index += sizeof seen) {
        uint64_t word;
        memcpy(&word, text.bytes + index, sizeof word);
        seen |= word;
    }
    for (; index < text.length; index++)
        seen |= (unsigned char)text.bytes[index];
    return (seen & 0x8080808080808080U) == 0;
}

size_t utf8_decode(Text text, int32_t *code_point)
{
    const utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)text.bytes, (utf8proc_ssize_t)text.length, code_point);
    return length < 0 ? 0 : (size_t)length;
}

size_t utf8_encode(int64_t code_point, char *out)
{
    if (code_point < 0 || code_point > INT32_MAX || !utf8proc_codepoint_valid((int32_t)code_point))
        return 0;
    return (size_t)utf8proc_encode_char((int32_t)code_point, (uint8_t *)out);
}

bool utf8_is_valid(Text text)
{
    if (utf8_is_ascii(text))
        return true;
    if (text.length >= UTF8_CHECK_LEAST_BYTES)
        return utf8_check_kernels()->is_valid(text);
    while (text.length > 0) {
        if (text.length >= sizeof(uint64_t) &&
            utf8_is_ascii((Text){text.bytes, sizeof(uint64_t)})) {
            text = text_after(text, sizeof(uint64_t));
            continue;
        }
        int32_t code_point;
        const size_t length = text.bytes[0] & 0x80 ? utf8_decode(text, &code_point) : 1;
        if (length == 0)
            return false;
        text = text_after(text, length);
    }
    return true;
}

size_t utf8_length(Text text)
{
    if (utf8_is_ascii(text))
        return text.length;
    size_t characters = text.length;
    for (uint64_t word; text.length >= sizeof word;) {
        memcpy(&word, text_take(&text, sizeof word).bytes, sizeof word);
        const uint64_t continuations = (word & ~(word << 1)) >> 7 & 0x0101010101010101U;
        characters -= continuations * 0x0101010101010101U >> 56;
    }
    for (size_t index = 0; index < text.length; index++)
        characters -= utf8_is_continuation(text.bytes[index]);
    return characters;
}

size_t utf8_prefix_bytes(Text text, size_t characters)
{
    if (characters >= text.length)
        return text.length;
    size_t index = 0;
    for (; characters >= sizeof(uint64_t);
         characters -= sizeof(uint64_t), index += sizeof(uint64_t))
        if (!utf8_is_ascii((Text){text.bytes + index, sizeof(uint64_t)}))
            break;
    for (; index < text.length; index++)
        if (!utf8_is_continuation(text.bytes[index]) && characters-- == 0)
            break;
    return index;
}

static Text change_ascii_case(Arena *arena, Text text, char first_letter)
{
    /* Eight at a time: the sums carry into a byte's top bit from the first letter on, and after the
     * last. */
    const uint64_t ones = 0x0101010101010101U;
    const uint64_t from_first = ones * (uint64_t)(0x80 - first_letter);
    char *bytes = arena_allocate(arena, text.length + sizeof ones);
    for (size_t index = 0; index < text.length; index += sizeof ones) {
        uint64_t word = 0;
        if (index + sizeof word <= text.length)
            memcpy(&word, text.bytes + index, sizeof word);
        else
            for (size_t last = text.length; last-- > index;)
                word = word << 8 | (uint8_t)text.bytes[last];
        word ^= ((word + from_first) & ~(word + from_first - 26 * ones) & ones << 7) >> 2;
        memcpy(bytes + index, &word, sizeof word);
    }
    return (Text){bytes, text.length};
}

static Text change_case(Arena *arena, Text text, int32_t (*change)(int32_t))
{
    char *bytes = arena_allocate(arena, 2 * text.length); /* no character more than doubles */
    size_t written = 0;
    while (text.length > 0) {
        int32_t code_point;
        const size_t length = utf8_decode(text, &code_point);
        if (length == 0)
            bytes[written++] = text.bytes[0];
        else
            written += utf8_encode(change(code_point), bytes + written);
        text = text_after(text, MAX(length, 1));
    }
    return (Text){bytes, written};
}

Text utf8_lower(Arena *arena, Text text)
{
    if (utf8_is_ascii(text))
        return change_ascii_case(arena, text, 'A');
    return change_case(arena, text, utf8proc_tolower);
}

Text utf8_upper(Arena *arena, Text text)
{
    if (utf8_is_ascii(text))
        return change_ascii_case(arena, text, 'a');
    return change_case(arena, text, utf8proc_toupper);
}
