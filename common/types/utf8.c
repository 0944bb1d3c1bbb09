#include "common/types/utf8.h"

#include "common/kernels/utf8_check.h"

#include <pthread.h>
#include <utf8proc.h>

#define EACH_BYTE UINT64_C(0x0101010101010101)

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
    return (seen & EACH_BYTE << 7) == 0;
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
        const uint64_t continuations = (word & ~(word << 1)) >> 7 & EACH_BYTE;
        characters -= continuations * EACH_BYTE >> 56;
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

enum { TWO_BYTE_LIMIT = 0x800 };

typedef struct LetterCase {
    char first_changed; /* of the ASCII letters */
    int32_t (*change)(int32_t);
    /* By code point of two bytes, the two that it becomes, or 0 if its length changes. */
    uint16_t *pairs;
} LetterCase;

static uint16_t lower_pairs[TWO_BYTE_LIMIT], upper_pairs[TWO_BYTE_LIMIT];
static const LetterCase lower_case = {'A', utf8proc_tolower, lower_pairs};
static const LetterCase upper_case = {'a', utf8proc_toupper, upper_pairs};

static void fill_pairs_of(const LetterCase *wanted)
{
    char bytes[UTF8_MAX_BYTES];
    for (int32_t code_point = 0x80; code_point < TWO_BYTE_LIMIT; code_point++)
        if (utf8_encode(wanted->change(code_point), bytes) == sizeof *wanted->pairs)
            memcpy(&wanted->pairs[code_point], bytes, sizeof *wanted->pairs);
}

static void fill_pairs(void)
{
    fill_pairs_of(&lower_case);
    fill_pairs_of(&upper_case);
}

/* The first eight bytes, or zeros in place of those that are lacking. */
static inline uint64_t first_word(Text text)
{
    uint64_t word = 0;
    if (text.length >= sizeof word)
        memcpy(&word, text.bytes, sizeof word);
    else
        for (size_t last = text.length; last-- > 0;)
            word = word << 8 | (uint8_t)text.bytes[last];
    return word;
}

/* Right up to the first byte that is not ASCII. The sums carry into a byte's top bit from the first
 * letter on, and after the last. */
static inline void write_changed_word(char *out, uint64_t word, char first_changed)
{
    const uint64_t moved = word + EACH_BYTE * (uint64_t)(0x80 - first_changed);
    word ^= (moved & ~(moved - 26 * EACH_BYTE) & EACH_BYTE << 7) >> 2;
    memcpy(out, &word, sizeof word);
}

static Text change_ascii_case(Arena *arena, Text text, char first_changed)
{
    char *bytes = arena_allocate(arena, text.length + sizeof(uint64_t));
    for (size_t index = 0; index < text.length; index += sizeof(uint64_t))
        write_changed_word(bytes + index, first_word(text_after(text, index)), first_changed);
    return (Text){bytes, text.length};
}

/* Takes a character that is not ASCII, or a stray byte. Returns the end of what it wrote. */
static inline char *change_character(Text *rest, const LetterCase *wanted, char *out)
{
    const uint8_t *bytes = (const uint8_t *)rest->bytes;
    const bool is_pair = bytes[0] >> 5 == 6 && rest->length > 1 && bytes[1] >> 6 == 2;
    const uint16_t pair = is_pair ? wanted->pairs[(bytes[0] & 0x1f) << 6 | (bytes[1] & 0x3f)] : 0;
    if (pair != 0) {
        *rest = text_after(*rest, sizeof pair);
        return (char *)memcpy(out, &pair, sizeof pair) + sizeof pair;
    }
    int32_t code_point;
    const size_t length = utf8_decode(*rest, &code_point);
    *rest = text_after(*rest, MAX(length, 1));
    *out = (char)bytes[0];
    return out + (length == 0 ? 1 : utf8_encode(wanted->change(code_point), out));
}

static Text change_case(Arena *arena, Text text, const LetterCase *wanted)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (utf8_is_ascii(text))
        return change_ascii_case(arena, text, wanted->first_changed);
    pthread_once(&once, fill_pairs);
    /* No character more than doubles. */
    char *start = arena_allocate(arena, 2 * text.length + sizeof(uint64_t));
    char *end = start;
    while (text.length > 0) {
        if ((text.bytes[0] & 0x80) != 0) {
            end = change_character(&text, wanted, end);
            continue;
        }
        const uint64_t word = first_word(text), others = word & EACH_BYTE << 7;
        write_changed_word(end, word, wanted->first_changed);
        const size_t plain = others == 0 ? sizeof word : (size_t)__builtin_ctzll(others) / 8;
        end += text_take(&text, plain).length;
    }
    return (Text){start, (size_t)(end - start)};
}

Text utf8_lower(Arena *arena, Text text)
{
    return change_case(arena, text, &lower_case);
}

Text utf8_upper(Arena *arena, Text text)
{
    return change_case(arena, text, &upper_case);
}
