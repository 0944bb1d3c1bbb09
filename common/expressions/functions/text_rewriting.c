/* Functions that change a text character by character. */
#include "common/expressions/call.h"
#include "common/types/characters.h"

#include <stdlib.h>
#include <utf8proc.h>

static void append_code_point(Text *text, int32_t code_point)
{
    text->length += utf8_encode(code_point, (char *)text->bytes + text->length);
}

static Status reverse_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Text rest = arguments[0].text;
    TRY(call_start_text(call, rest.length, &out->text, err));
    char *bytes = (char *)out->text.bytes;
    out->text.length = rest.length;
    if (utf8_is_ascii(rest)) {
        for (uint64_t word; rest.length >= sizeof word;) {
            memcpy(&word, text_take(&rest, sizeof word).bytes, sizeof word);
            memcpy(bytes + rest.length, &(uint64_t){__builtin_bswap64(word)}, sizeof word);
        }
    }
    while (rest.length > 0) {
        const Text character = take_character(&rest);
        text_extend(&(Text){bytes, rest.length}, character);
    }
    return STATUS_OK;
}

static bool is_letter_or_digit(int32_t code_point)
{
    const utf8proc_category_t category = utf8proc_category(code_point);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
}

static Status capitalize_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Text rest = arguments[0].text;
    TRY(call_start_text(call, 2 * (Int128)rest.length, &out->text, err));
    Text result = out->text;
    for (bool is_in_word = false; rest.length > 0;) {
        const int32_t next = take_code_point(&rest);
        if (next < 0x80) {
            const bool is_letter = (unsigned)((next | ' ') - 'a') < 26;
            const int changed = is_in_word ? next | ' ' : next & ~' ';
            text_append(&result, &(char){(char)(is_letter ? changed : next)}, 1);
            is_in_word = is_letter || (unsigned)(next - '0') < 10;
        } else {
            append_code_point(&result, (is_in_word ? utf8proc_tolower : utf8proc_toupper)(next));
            is_in_word = is_letter_or_digit(next);
        }
    }
    out->text = result;
    return STATUS_OK;
}

/* What a character becomes under translate. */
static Text translated(Text character, Text from, Text to)
{
    const char *found = text_find(from, character);
    if (found == NULL)
        return character;
    return first_characters(skip_characters(to, (int64_t)utf8_length(text_before(from, found))), 1);
}

static Status translate_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    Text rest = arguments[0].text;
    const int growth = utf8_is_ascii(arguments[2].text) ? 1 : UTF8_MAX_BYTES;
    TRY(call_start_text(call, (Int128)growth * rest.length, &out->text, err));
    while (rest.length > 0)
        text_extend(&out->text,
                    translated(take_character(&rest), arguments[1].text, arguments[2].text));
    return STATUS_OK;
}

/* Constant sets of ASCII characters make a table of bytes. */
static Status run_translate(Call *call, Vector *out, Error *err)
{
    const Text from = vector_value(&call->arguments[1], 0).text;
    const Text to = vector_value(&call->arguments[2], 0).text;
    if (!vector_is_constant(&call->arguments[1]) || !vector_is_constant(&call->arguments[2]) ||
        call->arguments[1].nulls != NULL || call->arguments[2].nulls != NULL ||
        !utf8_is_ascii(from) || !utf8_is_ascii(to))
        return call_each_row(call, translate_row, out, err);
    char table[UINT8_MAX + 1];
    for (size_t byte = 0; byte <= UINT8_MAX; byte++)
        table[byte] = (char)byte;
    for (size_t index = from.length; index-- > 0;)
        table[(uint8_t)from.bytes[index]] = *(index < to.length ? to.bytes + index : "");
    const Text *texts = call_texts(call, 0);
    Text *results = arena_copy(call->scratch, texts, call->count * sizeof(Text));
    TRY(call_start_texts(call, results, err));
    for (size_t row = 0; row < call->count; row++) {
        const Text text = texts[row];
        char *end = (char *)results[row].bytes;
        for (size_t index = 0; index < text.length; index++) {
            const char byte = table[(uint8_t)text.bytes[index]];
            *end = byte;
            end += byte != '\0';
        }
        results[row] = text_before(results[row], end);
    }
    *out = vector_of_texts(results);
    return STATUS_OK;
}

static Status normalize_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text text = out->text = arguments[0].text;
    if (utf8_is_ascii(text))
        return STATUS_OK;
    const unsigned options =
        UTF8PROC_STABLE | UTF8PROC_COMPOSE | (call_variant(call) ? UTF8PROC_STRIPMARK : 0);
    uint8_t *bytes;
    const utf8proc_ssize_t length =
        utf8proc_map((const uint8_t *)text.bytes, (utf8proc_ssize_t)text.length, &bytes, options);
    if (length < 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "%s", utf8proc_errmsg(length));
    out->text = text_copy(call->scratch, (Text){(const char *)bytes, (size_t)length});
    free(bytes);
    return STATUS_OK;
}

static Status overlay_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    const Text text = arguments[0].text;
    const int64_t kept = clamp_count(arguments[2].exact) - 1;
    const int64_t replaced = call_argument_count(call) == 4
                                 ? clamp_count(arguments[3].exact)
                                 : (int64_t)utf8_length(arguments[1].text);
    if (kept < 0)
        return error_set(err, SQLSTATE_INVALID_PARAMETER_VALUE, "positions count from 1");
    const Text parts[] = {first_characters(text, kept), arguments[1].text,
                          skip_characters(text, kept + replaced)};
    return call_join_texts(call, parts, COUNT_OF(parts), &out->text, err);
}

static Status soundex_row(const Call *call, const Value *arguments, Value *out, Error *err)
{
    enum { CODE_LENGTH = 4 };
    /* By letter. A vowel, 0, separates equal digits, and H and W do not. */
    static const char digits[] = "0123012-02245501262301-202";
    const Text text = arguments[0].text;
    TRY(call_start_text(call, CODE_LENGTH, &out->text, err));
    char last = '\0';
    for (size_t index = 0; index < text.length && out->text.length < CODE_LENGTH; index++) {
        const unsigned letter = (unsigned)((text.bytes[index] | ' ') - 'a');
        if (letter >= 26)
            continue;
        const char digit = digits[letter];
        if (out->text.length == 0)
            text_append(&out->text, &(char){(char)('A' + letter)}, 1);
        else if (digit > '0' && digit != last)
            text_append(&out->text, &digit, 1);
        if (digit != '-')
            last = digit;
    }
    while (out->text.length > 0 && out->text.length < CODE_LENGTH)
        text_append(&out->text, "0", 1);
    return STATUS_OK;
}

#define OF_TEXT(function) .parameters = {PARAMETER_TEXT}, TYPE_TEXT, .run_row = (function)

static const Function rows[] = {
    {"reverse", OF_TEXT(reverse_row), .summary = "The characters from last to first."},
    {"initcap", OF_TEXT(capitalize_row),
     .summary = "Each word's first letter in upper case, and the rest in lower."},
    {"translate", .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_TEXT}, TYPE_TEXT,
     run_translate,
     .summary = "Replaces each character of the second text by its match in the third, if any."},
    {"overlay",
     .parameters = {PARAMETER_TEXT, PARAMETER_TEXT, PARAMETER_INTEGER, PARAMETER_INTEGER},
     TYPE_TEXT, .run_row = overlay_row, .can_fail = call_always_can_fail, .optional_count = 1,
     .summary = "`OVERLAY(text PLACING new FROM position [FOR length])`."},
    {"strip_accents", "unaccent", OF_TEXT(normalize_row), .variant = true,
     .summary = "Without combining marks."},
    {"nfc_normalize", "normalize", OF_TEXT(normalize_row), .summary = "In Unicode's form NFC."},
    {"soundex", OF_TEXT(soundex_row), .summary = "Four characters for how a name sounds."},
};

const FunctionFamily rewriting_functions = {rows, COUNT_OF(rows)};
