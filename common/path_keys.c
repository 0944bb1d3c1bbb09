#include "common/path_keys.h"

#include "common/types/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

bool path_keys_next(Text *path, Text *key, Text *value)
{
    const char *slash;
    while ((slash = memchr(path->bytes, '/', path->length)) != NULL) {
        const Text folder = text_take(path, (size_t)(slash - path->bytes));
        *path = text_after(*path, 1);
        const char *sign = memchr(folder.bytes, '=', folder.length);
        if (sign == NULL || sign == folder.bytes)
            continue;
        *key = (Text){folder.bytes, (size_t)(sign - folder.bytes)};
        *value = text_after(folder, key->length + 1);
        return true;
    }
    return false;
}

static bool is_plain(unsigned char byte)
{
    return (isascii(byte) && isalnum(byte)) || byte == '-' || byte == '.' || byte == '_';
}

static const char *escape(Arena *arena, Text text, bool escapes_first)
{
    static const char digits[] = "0123456789ABCDEF";
    Text escaped = {ARENA_ZEROED(arena, char, 3 * text.length + 1), 0};
    for (size_t at = 0; at < text.length; at++) {
        const unsigned char byte = (unsigned char)text.bytes[at];
        if (is_plain(byte) && (at > 0 || !escapes_first))
            text_append(&escaped, &byte, 1);
        else
            text_append(&escaped, (char[]){'%', digits[byte / 16], digits[byte % 16]}, 3);
    }
    return escaped.bytes;
}

static bool reads_as_null(Text written)
{
    return text_equal(written, text_of(PATH_KEY_NULL)) || text_equal(written, text_of("NULL"));
}

const char *path_key_folder(Arena *arena, Text key, Value value)
{
    const bool would_be_hidden = key.length > 0 && (key.bytes[0] == '.' || key.bytes[0] == '_');
    return arena_format(arena, "%s=%s", escape(arena, key, would_be_hidden),
                        value.is_null ? PATH_KEY_NULL
                                      : escape(arena, value.text, reads_as_null(value.text)));
}

static bool starts_with_escape(Text text)
{
    return text.length >= 3 && text.bytes[0] == '%' && isxdigit((unsigned char)text.bytes[1]) &&
           isxdigit((unsigned char)text.bytes[2]);
}

Text path_key_unescape(Arena *arena, Text written)
{
    char *bytes = ARENA_ARRAY(arena, char, written.length);
    size_t length = 0;
    for (Text rest = written; rest.length > 0;) {
        if (starts_with_escape(rest)) {
            const char digits[] = {rest.bytes[1], rest.bytes[2], '\0'};
            bytes[length++] = (char)strtol(digits, NULL, 16);
            rest = text_after(rest, 3);
        } else {
            bytes[length++] = text_take(&rest, 1).bytes[0];
        }
    }
    const Text plain = {bytes, length};
    /* A sign that was no escape, as in "50%ab", must not make text that is not UTF-8. */
    return utf8_is_valid(plain) && memchr(bytes, '\0', length) == NULL ? plain : written;
}

Value path_key_value(Arena *arena, Text path, Text key)
{
    Value found = {.is_null = true};
    Text written_key;
    Text written;
    while (path_keys_next(&path, &written_key, &written)) {
        const Text name = path_key_unescape(arena, written_key);
        if (name.length != key.length || strncasecmp(name.bytes, key.bytes, key.length) != 0)
            continue;
        found.is_null = reads_as_null(written);
        found.text = path_key_unescape(arena, written);
    }
    return found;
}
