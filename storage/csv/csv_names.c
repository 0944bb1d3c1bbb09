#include "storage/csv/csv_names.h"

#include "common/types/utf8.h"

#include <ctype.h>

static Text key_of(Arena *arena, Text name, CsvLikeness likeness)
{
    if (likeness == CSV_NAME_EXACT)
        return text_copy(arena, name);
    const Text lower = utf8_lower(arena, name);
    if (likeness == CSV_NAME_IN_ANY_CASE)
        return lower;
    Text words = {arena_allocate(arena, lower.length + 1), 0};
    for (size_t at = 0; at < lower.length; at++) {
        if (!ispunct((unsigned char)lower.bytes[at]) && lower.bytes[at] != ' ')
            text_append(&words, &lower.bytes[at], 1);
    }
    return words.length > 0 ? words : lower;
}

void csv_names_add(CsvNames *names, Text name, uint32_t ordinal)
{
    for (CsvLikeness likeness = 0; likeness < COUNT_OF(names->keys); likeness++) {
        const Text key = key_of(&names->arena, name, likeness);
        if (text_set_add(&names->keys[likeness], key) == names->ordinals[likeness].count)
            LIST_APPEND(&names->arena, &names->ordinals[likeness], ordinal);
    }
}

uint32_t csv_names_find(CsvNames *names, Text name, CsvLikeness likeness)
{
    for (CsvLikeness tried = 0; tried <= likeness; tried++) {
        const Text key = key_of(&names->arena, name, tried);
        if (text_set_contains(&names->keys[tried], key))
            return names->ordinals[tried].items[text_set_add(&names->keys[tried], key)];
    }
    return CSV_NO_COLUMN;
}

void csv_names_destroy(CsvNames *names)
{
    for (size_t index = 0; index < COUNT_OF(names->keys); index++)
        text_set_destroy(&names->keys[index]);
    arena_destroy(&names->arena);
}
