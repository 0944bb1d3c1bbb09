#include "coordinator/sql/hints.h"

#include <ctype.h>
#include <strings.h>

typedef struct HintReader {
    Arena *arena;
    const char *next, *end;
} HintReader;

static bool is_separator(char byte)
{
    return isspace((unsigned char)byte) || byte == ',';
}

/* Returns whether anything is left. */
static bool skip_separators(HintReader *reader)
{
    while (reader->next < reader->end && is_separator(*reader->next))
        reader->next++;
    return reader->next < reader->end;
}

static const char *copy_span(Arena *arena, const char *start, const char *end)
{
    return arena_string(arena, start, (size_t)(end - start));
}

/* NULL if no word starts here. */
static const char *read_word(HintReader *reader)
{
    const char *start = reader->next;
    if (*start == '"') {
        const char *closer = memchr(start + 1, '"', (size_t)(reader->end - start - 1));
        if (closer == NULL)
            return NULL;
        reader->next = closer + 1;
        return copy_span(reader->arena, start + 1, closer);
    }
    while (reader->next < reader->end && !is_separator(*reader->next) && *reader->next != '(' &&
           *reader->next != ')')
        reader->next++;
    return reader->next == start ? NULL : copy_span(reader->arena, start, reader->next);
}

static bool read_arguments(HintReader *reader, NameList *arguments)
{
    while (skip_separators(reader)) {
        if (*reader->next == ')') {
            reader->next++;
            return true;
        }
        const char *word = read_word(reader);
        if (word == NULL)
            return false;
        LIST_APPEND(reader->arena, arguments, word);
    }
    return false;
}

static bool read_hint(HintReader *reader, Hint *hint)
{
    if (!isalpha((unsigned char)*reader->next))
        return false;
    hint->name = read_word(reader);
    const char *name_end = reader->next;
    if (skip_separators(reader) && *reader->next == '(') {
        reader->next++;
        return read_arguments(reader, &hint->arguments);
    }
    reader->next = name_end;
    return true;
}

void hints_parse(Arena *arena, Text body, HintList *hints)
{
    HintReader reader = {arena, body.bytes, body.bytes + body.length};
    while (reader.end > reader.next && is_separator(reader.end[-1]))
        reader.end--;
    while (skip_separators(&reader)) {
        const char *start = reader.next;
        Hint hint = {0};
        if (!read_hint(&reader, &hint)) {
            hint = (Hint){.name = ""};
            reader.next = reader.end;
        }
        hint.text = copy_span(arena, start, reader.next);
        LIST_APPEND(arena, hints, hint);
    }
}

bool hint_is(const Hint *hint, const char *name)
{
    return strcasecmp(hint->name, name) == 0;
}
