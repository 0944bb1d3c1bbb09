#include "storage/export/json_writer.h"

#include "common/types/type_rules.h"

#include <ctype.h>

const JsonLayout json_lines_layout = {"{", ",", ":", "}\n"};

static void append_escaped(Text *out, Text text)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t at = 0; at < text.length; at++) {
        const unsigned char byte = (unsigned char)text.bytes[at];
        if (byte == '\n')
            text_append(out, "\\n", 2);
        else if (byte < ' ')
            text_append(out, (char[]){'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]},
                        6);
        else if (byte == '"' || byte == '\\')
            text_append(out, (char[]){'\\', (char)byte}, 2);
        else
            text_append(out, &byte, 1);
    }
}

Text json_string(Arena *arena, Text text)
{
    enum { LONGEST_ESCAPE_BYTES = 6 };
    const bool needs_escapes = field_has_special(text, '"', '\\', '\\');
    Text string = {
        arena_allocate(arena, text.length * (needs_escapes ? LONGEST_ESCAPE_BYTES : 1) + 2), 0};
    text_append(&string, "\"", 1);
    if (needs_escapes)
        append_escaped(&string, text);
    else
        text_extend(&string, text);
    text_append(&string, "\"", 1);
    return string;
}

static void escape_fields(const void *dialect, Arena *arena, Type type, Text *fields, size_t count)
{
    (void)dialect;
    const bool is_real = type_class(type) == CLASS_REAL;
    if (!is_real && type_class(type) != CLASS_TEXT && !type_is_about_time(type))
        return;
    for (Text *field = fields; field < fields + count; field++)
        if (!is_real || !isdigit((unsigned char)field->bytes[field->length - 1]))
            *field = json_string(arena, *field);
}

LineStyle json_line_style(Arena *arena, const JsonLayout *layout, const char *const *names,
                          const Type *types, size_t count)
{
    Text *before = ARENA_ARRAY(arena, Text, count);
    for (size_t column = 0; column < count; column++) {
        const Text key = json_string(arena, text_copy(arena, text_of(names[column])));
        before[column] =
            text_of(arena_format(arena, "%s%.*s%s", column == 0 ? layout->opening : layout->comma,
                                 (int)key.length, key.bytes, layout->colon));
    }
    return (LineStyle){.column_count = count,
                       .types = types,
                       .before = before,
                       .line_end = text_of(layout->closing),
                       .null_text = text_of("null"),
                       .escape = escape_fields};
}
