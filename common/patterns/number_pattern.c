#include "common/patterns/number_pattern.h"

#include "common/types/decimal.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"

#include <stdio.h>

enum { FORMAT_MAX_LENGTH = 200, ROMAN_WIDTH = 15, ROMAN_MAX = 3999, SPARE_BYTES = 24 };

/* Compiling. */

typedef struct Compilation {
    NumberPattern *pattern;
    Text rest;
    bool has_point, is_shifting, is_quoted;
} Compilation;

static void append_byte(Text *text, char byte)
{
    text_append(text, &byte, 1);
}

/* Text after a digit is a suffix until another digit follows it. */
static void add_to_body(NumberPattern *pattern, char byte)
{
    text_extend(&pattern->body, pattern->suffix);
    pattern->suffix.length = 0;
    append_byte(&pattern->body, byte);
}

static void add_digit(Compilation *compilation, bool is_zero)
{
    NumberPattern *pattern = compilation->pattern;
    add_to_body(pattern, '9');
    if (compilation->has_point) {
        pattern->fraction_digits++;
        pattern->least_fraction_digits =
            is_zero ? pattern->fraction_digits : pattern->least_fraction_digits;
        return;
    }
    pattern->whole_digits++;
    pattern->least_whole_digits += is_zero || pattern->least_whole_digits > 0;
    pattern->shift += compilation->is_shifting;
}

static bool scan_modifier(Compilation *compilation)
{
    NumberPattern *pattern = compilation->pattern;
    Text *rest = &compilation->rest;
    const char first = rest->bytes[0];
    if (scan_prefix(rest, "FM")) {
        pattern->is_unpadded = true;
    } else if (scan_prefix(rest, "EEEE")) {
        pattern->notation = NOTATION_SCIENTIFIC;
    } else if (scan_prefix(rest, "RN")) {
        pattern->notation = NOTATION_ROMAN;
        pattern->is_lower_case = first == 'r';
    } else if (pattern->body.length > 0 && scan_prefix(rest, "MI")) {
        pattern->sign = SIGN_MINUS_TRAILING;
    } else if (scan_prefix(rest, "PR")) {
        pattern->sign = SIGN_BRACKETS;
    } else if (scan_prefix(rest, "S")) {
        pattern->sign = pattern->body.length == 0 ? SIGN_LEADING : SIGN_TRAILING;
    } else if (scan_prefix(rest, "V")) {
        compilation->is_shifting = true;
    } else if (pattern->body.length == 0 && (scan_prefix(rest, "$") || scan_prefix(rest, "L"))) {
        pattern->has_currency = true;
    } else {
        return false;
    }
    return true;
}

static bool scan_element(Compilation *compilation)
{
    NumberPattern *pattern = compilation->pattern;
    const char byte = compilation->rest.bytes[0];
    const char upper = (char)(scan_is_letter(byte) ? byte & ~0x20 : byte);
    Text *literal = pattern->body.length == 0 ? &pattern->prefix : &pattern->suffix;
    compilation->rest = text_after(compilation->rest, 1);
    if (byte == '"') {
        compilation->is_quoted = !compilation->is_quoted;
    } else if (compilation->is_quoted) {
        append_byte(literal, byte);
    } else if (byte == '9' || byte == '0' || upper == 'X') {
        add_digit(compilation, byte == '0');
        pattern->notation = upper == 'X' ? NOTATION_HEX : pattern->notation;
        pattern->is_lower_case |= byte == 'x';
    } else if (byte == '.' || upper == 'D') {
        if (compilation->has_point || compilation->is_shifting)
            return false;
        compilation->has_point = true;
        add_to_body(pattern, '.');
    } else {
        append_byte(literal, (char)(upper == 'G' ? ',' : upper == 'L' ? '$' : byte));
        return !scan_is_letter(byte) || upper == 'G' || upper == 'L';
    }
    return true;
}

static size_t count_of(Text text, char byte)
{
    size_t count = 0;
    for (size_t index = 0; index < text.length; index++)
        count += text.bytes[index] == byte;
    return count;
}

Status number_pattern_compile(Arena *arena, Text format, NumberPattern *out, Error *err)
{
    if (format.length > FORMAT_MAX_LENGTH)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a number's format is limited to %d bytes", FORMAT_MAX_LENGTH);
    const char *room = arena_allocate(arena, 3 * format.length);
    *out = (NumberPattern){{room, 0},
                           {room + format.length, 0},
                           {room + 2 * format.length, 0},
                           .max_bytes = format.length + SPARE_BYTES};
    Compilation compilation = {out, .rest = format};
    bool is_valid = true;
    while (is_valid && compilation.rest.length > 0)
        is_valid =
            (!compilation.is_quoted && scan_modifier(&compilation)) || scan_element(&compilation);
    const unsigned digits = out->whole_digits + out->fraction_digits;
    /* Quoted text between digits must not look like the body's own marks. */
    if (is_valid && count_of(out->body, '9') == digits &&
        count_of(out->body, '.') == compilation.has_point &&
        (digits > 0) != (out->notation == NOTATION_ROMAN) &&
        out->fraction_digits < DECIMAL_MAX_DIGITS &&
        (out->notation != NOTATION_HEX || !compilation.has_point))
        return STATUS_OK;
    (void)error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE,
                    "\"%.*s\" is not a valid format for a number", (int)format.length,
                    format.bytes);
    return error_hint(err,
                      "Use 9, 0, X, a point or D, a comma or G, $ or L, S, a last MI or PR, V, "
                      "EEEE, RN and FM, and put other letters in double quotes.");
}

/* Writing. */

static void append_repeated(Text *text, char byte, size_t count)
{
    memset((char *)text->bytes + text->length, byte, count);
    text->length += count;
}

static void write_roman(const NumberPattern *pattern, Int128 number, Text *out)
{
    static const char *const numerals[] = {"M",  "CM", "D",  "CD", "C",  "XC", "L",
                                           "XL", "X",  "IX", "V",  "IV", "I"};
    static const int values[] = {1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1};
    if (number < 1 || number > ROMAN_MAX) {
        append_repeated(out, '#', ROMAN_WIDTH);
        return;
    }
    char letters[2 * ROMAN_WIDTH];
    size_t count = 0;
    for (size_t index = 0; index < COUNT_OF(values); index++)
        for (; number >= values[index]; number -= values[index])
            for (const char *letter = numerals[index]; *letter != '\0'; letter++)
                letters[count++] = (char)(*letter | (pattern->is_lower_case ? 0x20 : 0));
    append_repeated(out, ' ', pattern->is_unpadded ? 0 : ROMAN_WIDTH - count);
    text_append(out, letters, count);
}

static char take_digit(const NumberPattern *pattern, UInt128 *rest)
{
    unsigned digit;
    if (pattern->notation == NOTATION_HEX) {
        digit = *rest & 15;
        *rest >>= 4;
    } else if (*rest <= UINT64_MAX) {
        digit = (unsigned)((uint64_t)*rest % 10);
        *rest = (uint64_t)*rest / 10;
    } else {
        digit = (unsigned)(*rest % 10);
        *rest /= 10;
    }
    return (pattern->is_lower_case ? "0123456789abcdef" : "0123456789ABCDEF")[digit];
}

/* Fills in the body from its end, and gives the part that shows. False if digits are left over. */
static bool fill_body(const NumberPattern *pattern, UInt128 rest, char *space, Text *out)
{
    const Text body = pattern->body;
    const bool shows_zero =
        pattern->fraction_digits == 0 || pattern->notation == NOTATION_SCIENTIFIC ||
        (rest == 0 && pattern->is_unpadded && pattern->least_fraction_digits == 0);
    const unsigned least = pattern->fraction_digits + MAX(pattern->least_whole_digits, shows_zero);
    size_t start = body.length, end = body.length;
    for (unsigned count = 0;
         start > 0 && (rest != 0 || count < least || body.bytes[start - 1] == '.');) {
        start--;
        space[start] = body.bytes[start];
        if (space[start] != '9')
            continue;
        space[start] = take_digit(pattern, &rest);
        const bool is_spare = count++ + pattern->least_fraction_digits < pattern->fraction_digits;
        if (is_spare && pattern->is_unpadded && space[start] == '0' && end == start + 1)
            end = start;
    }
    *out = (Text){space + start, end - start};
    return rest == 0;
}

static void write_signed(const NumberPattern *pattern, Text digits, bool is_negative,
                         size_t padding, Text *out)
{
    static const char *const leading[][2] = {[SIGN_PLAIN] = {" ", "-"},
                                             [SIGN_LEADING] = {"+", "-"},
                                             [SIGN_TRAILING] = {"", ""},
                                             [SIGN_MINUS_TRAILING] = {"", ""},
                                             [SIGN_BRACKETS] = {" ", "<"}};
    static const char *const trailing[][2] = {[SIGN_PLAIN] = {"", ""},
                                              [SIGN_LEADING] = {"", ""},
                                              [SIGN_TRAILING] = {"+", "-"},
                                              [SIGN_MINUS_TRAILING] = {" ", "-"},
                                              [SIGN_BRACKETS] = {" ", ">"}};
    const char before = *leading[pattern->sign][is_negative];
    const char after = *trailing[pattern->sign][is_negative];
    const char least = pattern->is_unpadded ? ' ' : '\0';
    append_repeated(out, ' ', pattern->is_unpadded ? 0 : padding);
    if (before > least)
        append_byte(out, before);
    if (pattern->has_currency)
        append_byte(out, '$');
    text_extend(out, digits);
    if (after > least)
        append_byte(out, after);
}

/* Leaves one digit before the point, and gives the power of ten. */
static int normalise(const NumberPattern *pattern, Int128 digits, int exponent, Int128 *out)
{
    const int leading = (int)decimal_digits(digits) - 1;
    (void)decimal_shift(digits, (int)pattern->fraction_digits - leading, out);
    const bool has_carried = decimal_digits(*out) > pattern->fraction_digits + 1;
    *out /= has_carried ? 10 : 1;
    return digits == 0 ? 0 : exponent + leading + has_carried;
}

static void write_number(const NumberPattern *pattern, Int128 digits, int exponent, Text *out)
{
    const bool is_scientific = pattern->notation == NOTATION_SCIENTIFIC;
    Int128 rounded = 0;
    const int power = is_scientific ? normalise(pattern, digits, exponent, &rounded) : 0;
    const bool fits =
        is_scientific ||
        decimal_shift(digits, exponent + (int)(pattern->fraction_digits + pattern->shift),
                      &rounded);
    if (pattern->notation == NOTATION_ROMAN) {
        write_roman(pattern, fits ? rounded : 0, out);
        return;
    }
    char space[FORMAT_MAX_LENGTH + SPARE_BYTES];
    Text shown;
    if (!fits || (rounded < 0 && pattern->notation == NOTATION_HEX) ||
        !fill_body(pattern, decimal_magnitude(rounded), space, &shown)) {
        append_repeated(out, '#', pattern->body.length + 1 + pattern->has_currency);
        return;
    }
    const size_t padding = is_scientific ? 0 : pattern->body.length - shown.length;
    if (is_scientific)
        shown.length +=
            (size_t)snprintf((char *)shown.bytes + shown.length, SPARE_BYTES, "E%+03d", power);
    write_signed(pattern, shown, rounded < 0, padding, out);
}

void number_pattern_write(const NumberPattern *pattern, Int128 digits, int exponent, Text *out)
{
    text_extend(out, pattern->prefix);
    write_number(pattern, digits, exponent, out);
    text_extend(out, pattern->suffix);
}

/* Reading. */

static bool read_hex(const NumberPattern *pattern, Text text, Int128 *out)
{
    *out = 0;
    for (size_t index = 0; index < text.length; index++) {
        const unsigned digit = scan_hex_digit(text.bytes[index]);
        if (digit >= 16 || !decimal_multiply(*out, 16, out) ||
            !decimal_add(*out, digit * power_of_ten(QUOTIENT_SCALE), out))
            return false;
    }
    return text.length > 0 && text.length <= pattern->whole_digits;
}

/* Whether the byte is decoration that the pattern has too. */
static bool is_decoration(const NumberPattern *pattern, char byte)
{
    return byte == ' ' || (byte == '$' && pattern->has_currency) ||
           (byte == '>' && pattern->sign == SIGN_BRACKETS) ||
           count_of(pattern->body, byte) + count_of(pattern->prefix, byte) +
                   count_of(pattern->suffix, byte) >
               0;
}

bool number_pattern_read(const NumberPattern *pattern, Text text, Int128 *out)
{
    text = scan_trim(text);
    if (pattern->notation == NOTATION_HEX)
        return read_hex(pattern, text, out);
    if (pattern->notation == NOTATION_SCIENTIFIC)
        return parse_decimal(text, DECIMAL_MAX_DIGITS, QUOTIENT_SCALE, out);
    if (text.length > pattern->max_bytes)
        return false;
    char space[FORMAT_MAX_LENGTH + SPARE_BYTES];
    Text plain = {space, 0};
    size_t sign_count = 0;
    bool is_negative = false;
    for (size_t index = 0; index < text.length; index++) {
        const char byte = text.bytes[index];
        const bool is_edge = plain.length == 0 || index + 1 == text.length;
        if (scan_is_digit(byte) || byte == '.') {
            append_byte(&plain, byte);
        } else if (is_edge && (byte == '-' || byte == '+' ||
                               (byte == '<' && pattern->sign == SIGN_BRACKETS))) {
            sign_count++;
            is_negative = byte != '+';
        } else if (!is_decoration(pattern, byte)) {
            return false;
        }
    }
    Numeral numeral;
    if (sign_count > 1 || !scan_numeral(plain, &numeral) ||
        numeral.whole.length > pattern->whole_digits ||
        numeral.fraction.length > pattern->fraction_digits ||
        !parse_decimal(plain, DECIMAL_MAX_DIGITS, QUOTIENT_SCALE, out))
        return false;
    return decimal_shift(is_negative ? -*out : *out, -(int)pattern->shift, out);
}
