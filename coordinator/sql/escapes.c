/* escapes.c: the backslash escapes of E'...' strings. */
#include "common/types/utf8.h"
#include "coordinator/sql/tokens.h"

#include <ctype.h>

/* Consumes up to `max_digits` digits, and says how many there were. */
static size_t take_number(Text *rest, unsigned base, size_t max_digits, int64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    size_t count = 0;
    for (*number = 0; count < max_digits && count < rest->length; count++) {
        const char *digit = memchr(digits, tolower((unsigned char)rest->bytes[count]), base);
        if (digit == NULL)
            break;
        *number = *number * base + (digit - digits);
    }
    *rest = text_after(*rest, count);
    return count;
}

/* Consumes what follows a backslash. Gives the bytes written, or 0 if it is not valid. */
static size_t take_escape(Text *rest, char *out)
{
    static const char letters[] = "bfnrt";
    static const char meanings[] = "\b\f\n\r\t";
    int64_t number;
    if (take_number(rest, 8, 3, &number) > 0) {
        *out = (char)number;
        return 1;
    }
    const char first = rest->bytes[0];
    *rest = text_after(*rest, 1);
    if (first == 'u' || first == 'U') {
        const size_t digits = first == 'u' ? 4 : 8;
        return take_number(rest, 16, digits, &number) == digits ? utf8_encode(number, out) : 0;
    }
    const char *letter = strchr(letters, first);
    if (first == 'x' && take_number(rest, 16, 2, &number) > 0)
        *out = (char)number;
    else
        *out = *(letter != NULL ? &meanings[letter - letters] : &first);
    return 1;
}

Text token_escape_string(Parser *parser, Text text, int32_t position)
{
    Text rest = {text.bytes + 2, text.length - 3};
    char *bytes = arena_allocate_zeroed(parser->arena, text.length);
    size_t length = 0;
    bool is_valid = true;
    while (rest.length > 0) {
        const char byte = rest.bytes[0];
        rest = text_after(rest, byte == '\'' ? 2 : 1);
        bytes[length] = byte;
        const size_t written = byte == '\\' ? take_escape(&rest, bytes + length) : 1;
        is_valid &= written > 0;
        length += written;
    }
    const Text string = {bytes, length};
    if (!is_valid || strlen(bytes) != length || !utf8_is_valid(string))
        parser_fail(parser, position, SQLSTATE_INVALID_ENCODING,
                    "the escapes in this string do not make UTF-8 text without a zero byte");
    return string;
}
