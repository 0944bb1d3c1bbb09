#include "coordinator/sql/identifiers.h"

#include "common/object_name.h"
#include "coordinator/sql/grammar.h"
#include "coordinator/sql/tokens.h"

#include <ctype.h>

const char *identifier_quote(Arena *arena, const char *name)
{
    char *quoted = arena_allocate_zeroed(arena, 2 * strlen(name) + sizeof "\"\"");
    char *end = quoted;
    *end++ = '"';
    for (; *name != '\0'; name++) {
        *end++ = *name;
        if (*name == '"')
            *end++ = '"';
    }
    *end = '"';
    return quoted;
}

const char *identifier_quote_if_needed(Arena *arena, const char *name)
{
    const bool is_word = (islower((unsigned char)name[0]) || name[0] == '_') &&
                         name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] == '\0';
    const int token = token_of_word(name);
    const bool is_free =
        token == TOKEN_IDENTIFIER || token == TOKEN_UNIT || token == TOKEN_CLAUSE_WORD;
    return is_word && is_free ? name : identifier_quote(arena, name);
}

/* Consumes one name, up to the separator. */
static const char *take_name(Arena *arena, Text *rest, char separator)
{
    char *name = arena_allocate_zeroed(arena, rest->length + 1);
    size_t length = 0;
    bool is_quoted = false;
    for (; rest->length > 0 && (is_quoted || rest->bytes[0] != separator);
         *rest = text_after(*rest, 1)) {
        const unsigned char byte = (unsigned char)rest->bytes[0];
        if (is_quoted && text_starts_with(*rest, text_of("\"\""))) {
            name[length++] = '"';
            *rest = text_after(*rest, 1);
        } else if (byte == '"') {
            is_quoted = !is_quoted;
        } else if (is_quoted || !isspace(byte)) {
            name[length++] = (char)(is_quoted ? byte : tolower(byte));
        }
    }
    return name;
}

const char *identifier_normalize(Arena *arena, Text written)
{
    const char *first = identifier_quote_if_needed(arena, take_name(arena, &written, '.'));
    if (written.length == 0)
        return first;
    written = text_after(written, 1);
    const char *second = identifier_quote_if_needed(arena, take_name(arena, &written, '.'));
    return arena_format(arena, "%s.%s%.*s", first, second, (int)written.length, written.bytes);
}

NameList identifier_split(Arena *arena, Text written)
{
    NameList names = {0};
    while (written.length > 0) {
        const char *name = take_name(arena, &written, ',');
        LIST_APPEND(arena, &names, name);
        written = text_after(written, written.length > 0);
    }
    return names;
}

const char *identifier_quote_stored(Arena *arena, const char *stored)
{
    return arena_format(arena, "%s.%s", identifier_quote(arena, object_schema(arena, stored)),
                        identifier_quote(arena, object_own_name(stored)));
}
