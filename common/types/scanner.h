/* scanner.h: what the parsers of this folder share. Each consumes a Text from its front. */
#pragma once
#include "common/text.h"

#include <strings.h>

static inline bool scan_is_digit(char byte)
{
    return (unsigned char)(byte - '0') < 10;
}

static inline bool scan_is_space(char byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static inline bool scan_is_letter(char byte)
{
    return (unsigned char)((byte | 0x20) - 'a') < 26;
}

static inline void scan_spaces(Text *text)
{
    while (text->length > 0 && scan_is_space(text->bytes[0]))
        *text = text_after(*text, 1);
}

static inline Text scan_letters(Text *text)
{
    Text letters = {text->bytes, 0};
    while (letters.length < text->length && scan_is_letter(letters.bytes[letters.length]))
        letters.length++;
    *text = text_after(*text, letters.length);
    return letters;
}

static inline Text scan_trim(Text text)
{
    scan_spaces(&text);
    while (text.length > 0 && scan_is_space(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static inline bool scan_byte(Text *text, char byte)
{
    if (text->length == 0 || text->bytes[0] != byte)
        return false;
    *text = text_after(*text, 1);
    return true;
}

/* Consumes a sign, if there is one, and says whether it was a minus. */
static inline bool scan_sign(Text *text)
{
    return !scan_byte(text, '+') && scan_byte(text, '-');
}

/* Consumes a run of digits and appends them to *number, which may wrap. */
static inline Text scan_digits(Text *text, uint64_t *number)
{
    Text digits = {text->bytes, 0};
    uint64_t value = *number;
    for (; digits.length < text->length && scan_is_digit(digits.bytes[digits.length]);
         digits.length++)
        value = value * 10 + (uint64_t)(digits.bytes[digits.length] - '0');
    *number = value;
    *text = text_after(*text, digits.length);
    return digits;
}

/* Whether the whole text is that word, in any case. */
static inline bool scan_is_word(Text text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.bytes, word, text.length) == 0;
}

/* Consumes that beginning, in any case, if the text has it. */
static inline bool scan_prefix(Text *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (text->length < length || strncasecmp(text->bytes, prefix, length) != 0)
        return false;
    *text = text_after(*text, length);
    return true;
}

/* 16 for a byte that is not one. */
static inline unsigned scan_hex_digit(char digit)
{
    const unsigned letter = (unsigned)(digit | 0x20) - 'a';
    if (scan_is_digit(digit))
        return (unsigned)(digit - '0');
    return letter < 6 ? letter + 10 : 16;
}

/* The parts of a number in decimal notation. */
typedef struct Numeral {
    Text whole, fraction;
    uint64_t digits; /* of both parts; it has wrapped if they are many */
    int64_t exponent;
    bool is_negative, has_exponent;
} Numeral;

/* Whether the text is a number and nothing else. */
static ALWAYS_INLINE bool scan_numeral(Text text, Numeral *out)
{
    enum { EXPONENT_MAX_DIGITS = 9 };
    text = scan_trim(text);
    *out = (Numeral){.is_negative = scan_sign(&text), .fraction = {"", 0}};
    out->whole = scan_digits(&text, &out->digits);
    if (scan_byte(&text, '.'))
        out->fraction = scan_digits(&text, &out->digits);
    if (UNLIKELY(scan_byte(&text, 'e') || scan_byte(&text, 'E'))) {
        const bool is_negative = scan_sign(&text);
        uint64_t exponent = 0;
        const size_t length = scan_digits(&text, &exponent).length;
        if (length == 0 || length > EXPONENT_MAX_DIGITS)
            return false;
        out->has_exponent = true;
        out->exponent = is_negative ? -(int64_t)exponent : (int64_t)exponent;
    }
    return text.length == 0 && out->whole.length + out->fraction.length > 0;
}
