#include "common/types/array.h"

#include "common/types/array_elements.h"
#include "common/types/duration.h"
#include "common/types/parse.h"
#include "common/types/scanner.h"
#include "common/types/utf8.h"

static bool is_punctuation(char byte)
{
    return byte == '{' || byte == '}' || byte == ',' || byte == '"';
}

Text array_unescape(Arena *arena, Text text)
{
    if (memchr(text.bytes, '\\', text.length) == NULL)
        return text;
    char *bytes = arena_allocate(arena, text.length);
    size_t length = 0;
    for (size_t offset = 0; offset < text.length; offset++) {
        offset += text.bytes[offset] == '\\';
        bytes[length++] = text.bytes[offset];
    }
    return (Text){bytes, length};
}

/* Consumes an element's bytes, and gives them less any blanks that trail an unquoted one. */
static Text scan_element_bytes(Text *rest, bool is_quoted)
{
    Text element = {rest->bytes, 0};
    size_t offset = 0;
    while (offset < rest->length) {
        const char byte = rest->bytes[offset];
        if ((is_quoted ? byte == '"' : is_punctuation(byte)) ||
            (byte == '\\' && offset + 1 == rest->length))
            break;
        offset += byte == '\\' ? 2 : 1;
        if (is_quoted || !scan_is_space(byte))
            element.length = offset;
    }
    *rest = text_after(*rest, offset);
    return element;
}

static bool scan_element(Arena *arena, Text *rest, Value *out)
{
    *rest = scan_trim(*rest);
    const bool is_quoted = scan_byte(rest, '"');
    const Text element = scan_element_bytes(rest, is_quoted);
    *out = (Value){.is_null = !is_quoted && scan_is_word(element, "NULL"),
                   .text = array_unescape(arena, element)};
    const bool is_whole = is_quoted ? scan_byte(rest, '"') : element.length > 0;
    *rest = scan_trim(*rest);
    return is_whole;
}

static bool scan_array(Arena *arena, Text *rest, ElementList *out)
{
    if (!scan_byte(rest, '{'))
        return false;
    *rest = scan_trim(*rest);
    if (scan_byte(rest, '}'))
        return true;
    do {
        Value element;
        if (!scan_element(arena, rest, &element))
            return false;
        LIST_APPEND(arena, out, element);
    } while (scan_byte(rest, ','));
    return scan_byte(rest, '}');
}

Status array_split(Arena *arena, Text array, ElementList *out, Error *err)
{
    enum { QUOTED_CHARACTERS = 60 };
    *out = (ElementList){0};
    Text rest = scan_trim(array);
    if (scan_array(arena, &rest, out) && rest.length == 0)
        return STATUS_OK;
    if (scan_byte(&rest, '{'))
        return error_set(err, SQLSTATE_FEATURE_NOT_SUPPORTED,
                         "an array of more than one dimension is not supported");
    (void)error_set(err, SQLSTATE_INVALID_TEXT_REPRESENTATION, "\"%.*s\" is not a valid array",
                    (int)utf8_prefix_bytes(array, QUOTED_CHARACTERS), array.bytes);
    return error_hint(err, "Write the elements in braces, such as {1,2} or {a,\"b c\"}.");
}

Status array_read(Arena *arena, Text array, Type element, ElementList *out, Error *err)
{
    TRY(array_split(arena, array, out, err));
    FOR_EACH (value, out)
        if (!value->is_null)
            TRY(parse_printable(arena, value->text, element, value, err));
    return STATUS_OK;
}

Text array_element_text(Type element, Value value, char *space)
{
    if (element.id == TYPE_BOOLEAN)
        return text_of(value.exact != 0 ? "t" : "f");
    return format_value(element, value, space);
}

int array_compare_elements(Type element, Value left, Value right)
{
    if (element.id == TYPE_INTERVAL) {
        left.exact = duration_span(left.exact);
        right.exact = duration_span(right.exact);
    }
    return value_compare(type_class(element), left, right);
}

Text array_write(Arena *arena, Type element, const Value *elements, size_t count)
{
    size_t room = ARRAY_END_BYTES;
    for (size_t index = 0; index < count; index++)
        room += array_element_room(element, elements[index]);
    Text array = {arena_allocate(arena, room), 0};
    for (size_t index = 0; index < count; index++)
        array_append_element(arena, &array, element, elements[index]);
    array_close(&array);
    return array;
}
