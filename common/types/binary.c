#include "common/types/binary.h"

#include "common/types/scanner.h"

enum { NOT_A_DIGIT = 255 };

static const char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

Text binary_to_hex(Arena *arena, Text bytes, const char *prefix, bool is_upper_case)
{
    const char *digits = is_upper_case ? "0123456789ABCDEF" : "0123456789abcdef";
    const size_t length = strlen(prefix) + 2 * bytes.length;
    char *start = arena_allocate(arena, length + 1);
    char *out = stpcpy(start, prefix);
    for (size_t index = 0; index < bytes.length; index++) {
        *out++ = digits[(uint8_t)bytes.bytes[index] >> 4];
        *out++ = digits[bytes.bytes[index] & 15];
    }
    return (Text){start, length};
}

/* Consumes `count` digits in that base, which make one byte. */
static bool scan_code(Text *text, size_t count, unsigned base, char *out)
{
    if (text->length < count)
        return false;
    unsigned code = 0;
    for (size_t index = 0; index < count; index++) {
        const unsigned digit = scan_hex_digit(text->bytes[index]);
        if (digit >= base)
            return false;
        code = code * base + digit;
    }
    *text = text_after(*text, count);
    *out = (char)code;
    return code <= UINT8_MAX;
}

bool binary_from_hex(Arena *arena, Text digits, Text *out)
{
    char *bytes = arena_allocate(arena, digits.length / 2 + 1);
    *out = (Text){bytes, 0};
    for (scan_spaces(&digits); digits.length > 0; scan_spaces(&digits))
        if (!scan_code(&digits, 2, 16, &bytes[out->length++]))
            return false;
    return true;
}

Text binary_to_base64(Arena *arena, Text bytes)
{
    const size_t length = (bytes.length + 2) / 3 * 4;
    char *start = arena_allocate(arena, length);
    char *out = start;
    for (size_t first = 0; first < bytes.length; first += 3, out += 4) {
        const uint8_t *source = (const uint8_t *)bytes.bytes + first;
        const size_t left = bytes.length - first;
        const uint32_t group = (uint32_t)(source[0] << 16 | (left > 1 ? source[1] << 8 : 0) |
                                          (left > 2 ? source[2] : 0));
        out[0] = base64_digits[group >> 18];
        out[1] = base64_digits[group >> 12 & 63];
        out[2] = (char)(left > 1 ? base64_digits[group >> 6 & 63] : '=');
        out[3] = (char)(left > 2 ? base64_digits[group & 63] : '=');
    }
    return (Text){start, length};
}

static unsigned base64_digit(char digit)
{
    if (scan_is_letter(digit))
        return (unsigned)(digit >= 'a' ? digit - 'a' + 26 : digit - 'A');
    if (scan_is_digit(digit))
        return (unsigned)(digit - '0' + 52);
    if (digit == '+')
        return 62;
    return digit == '/' ? 63 : NOT_A_DIGIT;
}

bool binary_from_base64(Arena *arena, Text text, Text *out)
{
    char *bytes = arena_allocate(arena, text.length + 1);
    *out = (Text){bytes, 0};
    uint32_t bits = 0;
    size_t digit_count = 0, padding = 0;
    for (size_t index = 0; index < text.length; index++) {
        padding += text.bytes[index] == '=';
        if (text.bytes[index] == '=' || scan_is_space(text.bytes[index]))
            continue;
        const unsigned digit = base64_digit(text.bytes[index]);
        if (digit == NOT_A_DIGIT || padding > 0)
            return false;
        bits = bits << 6 | digit;
        const size_t place = digit_count++ % 4;
        if (place > 0)
            bytes[out->length++] = (char)(bits >> (6 - 2 * place));
    }
    return padding <= 2 && (digit_count + padding) % 4 == 0;
}

Text binary_to_escapes(Arena *arena, Text bytes)
{
    char *start = arena_allocate(arena, 4 * bytes.length);
    char *out = start;
    for (size_t index = 0; index < bytes.length; index++) {
        const uint8_t byte = (uint8_t)bytes.bytes[index];
        const bool is_plain = byte != 0 && byte <= INT8_MAX;
        if (!is_plain || byte == '\\')
            *out++ = '\\';
        if (is_plain)
            *out++ = (char)byte;
        else
            for (int shift = 6; shift >= 0; shift -= 3)
                *out++ = (char)('0' + (byte >> shift & 7));
    }
    return (Text){start, (size_t)(out - start)};
}

bool binary_from_escapes(Arena *arena, Text text, Text *out)
{
    char *bytes = arena_allocate(arena, text.length + 1);
    *out = (Text){bytes, 0};
    while (text.length > 0) {
        char *byte = &bytes[out->length++];
        *byte = text.bytes[0];
        text = text_after(text, 1);
        if (*byte != '\\' || scan_byte(&text, '\\'))
            continue;
        if (!(scan_byte(&text, 'x') ? scan_code(&text, 2, 16, byte) : scan_code(&text, 3, 8, byte)))
            return false;
    }
    return true;
}

bool binary_parse(Arena *arena, Text text, Text *out)
{
    if (text_starts_with(text, text_of("\\x")) && binary_from_hex(arena, text_after(text, 2), out))
        return true;
    return binary_from_escapes(arena, text, out);
}
