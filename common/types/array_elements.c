#include "common/types/array_elements.h"

#include "common/types/parse.h"
#include "common/types/scanner.h"
#include "common/types/type_rules.h"

Text array_take_elements(Text *rest, size_t count)
{
    const Text all = *rest;
    for (; count > 0 && rest->length > 0; count--)
        array_take_element(rest);
    return (Text){all.bytes, all.length - rest->length};
}

/* Texts are examined a block at a time. A comparison gives -1 in each lane where it holds. */
typedef int8_t Block __attribute__((vector_size(16)));

static inline Block block_at(Text text, size_t offset)
{
    Block block;
    memcpy(&block, text.bytes + offset, sizeof block);
    return block;
}

/* The lanes of that block that lie within the text. */
static inline Block block_within(Text text, size_t offset)
{
    const Block lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return lanes < (int8_t)MIN(text.length - offset, sizeof(Block));
}

/* The lanes must add up to less than 256. */
static inline size_t block_sum(Block counts)
{
    uint64_t halves[2];
    memcpy(halves, &counts, sizeof halves);
    /* The product's top byte is the sum of the bytes. */
    return (halves[0] + halves[1]) * (UINT64_MAX / UINT8_MAX) >> 56;
}

static inline size_t block_count(Block marks)
{
    return block_sum(marks & 1);
}

static inline Block block_forces_quotes(Block bytes)
{
    return (bytes == '{') | (bytes == '}') | (bytes == ',') | (bytes == '"') | (bytes == '\\') |
           (bytes == ' ') | ((bytes >= '\t') & (bytes <= '\r'));
}

size_t array_count(Text array)
{
    enum { COUNTED_BLOCKS = 8 };
    Text rest = array_elements(array);
    size_t count = rest.length > 0;
    Block quotes = {0};
    size_t offset = 0;
    while (rest.length - offset >= COUNTED_BLOCKS * sizeof(Block)) {
        Block commas = {0};
#pragma GCC unroll 8
        for (size_t block = 0; block < COUNTED_BLOCKS; block++, offset += sizeof(Block)) {
            quotes |= block_at(rest, offset) == '"';
            commas -= block_at(rest, offset) == ',';
        }
        count += block_sum(commas);
    }
    for (; offset < rest.length; offset += sizeof(Block)) {
        const Block bytes = block_at(rest, offset) & block_within(rest, offset);
        quotes |= bytes == '"';
        count += block_count(bytes == ',');
    }
    if (block_count(quotes) == 0)
        return count;
    for (count = 0; rest.length > 0; count++)
        array_take_element(&rest);
    return count;
}

Status array_element_value(Arena *arena, Text written, Type type, Value *out, Error *err)
{
    *out = (Value){.is_null = array_element_is_null(written)};
    if (out->is_null)
        return STATUS_OK;
    int64_t integer;
    if (type_is_integer(type) &&
        (array_element_short_integer(written, &integer) || parse_int64(written, &integer))) {
        out->exact = integer;
        return STATUS_OK;
    }
    out->text = array_element_unquoted(arena, written);
    return type.id == TYPE_TEXT ? STATUS_OK : parse_printable(arena, out->text, type, out, err);
}

bool array_swap_separators(Text fields, char separator, char replacement, Text *out)
{
    if (fields.length == 0 || fields.bytes[0] == separator ||
        fields.bytes[fields.length - 1] == separator)
        return false;
    char *end = (char *)out->bytes + out->length;
    Block doubts = {0};
    for (size_t offset = 0; offset < fields.length; offset += sizeof(Block)) {
        const Block bytes = block_at(fields, offset);
        const Block next = block_at(fields, offset + 1);
        const Block separates = bytes == (int8_t)separator;
        const Block may_start_null = ((bytes | ' ') == 'n') & ((next | ' ') == 'u') &
                                     ((block_at(fields, offset + 2) | ' ') == 'l');
        doubts |= block_within(fields, offset) &
                  ((block_forces_quotes(bytes) & ~separates) | may_start_null |
                   (separates & (next == (int8_t)separator)));
        const Block swapped = bytes ^ (separates & (int8_t)(separator ^ replacement));
        memcpy(end + offset, &swapped, sizeof swapped);
    }
    const bool are_plain = block_count(doubts) == 0;
    out->length += are_plain ? fields.length : 0;
    return are_plain;
}

static bool needs_quotes(Text text)
{
    Block marks = {0};
    for (size_t offset = 0; offset < text.length; offset += sizeof(Block))
        marks |= block_forces_quotes(block_at(text, offset)) & block_within(text, offset);
    return block_count(marks) > 0 || text.length == 0 ||
           ((text.bytes[0] | ' ') == 'n' && scan_is_word(text, "NULL"));
}

void array_append_text(Text *run, Text element)
{
    text_append(run, ",", 1);
    if (!needs_quotes(element)) {
        text_extend(run, element);
        return;
    }
    char *end = (char *)run->bytes + run->length;
    *end++ = '"';
    for (size_t offset = 0; offset < element.length; offset++) {
        const char byte = element.bytes[offset];
        if (byte == '"' || byte == '\\')
            *end++ = '\\';
        *end++ = byte;
    }
    *end++ = '"';
    run->length = (size_t)(end - run->bytes);
}

void array_append_element(Arena *scratch, Text *run, Type type, Value value)
{
    char space[FORMAT_MAX_BYTES];
    if (value.is_null)
        text_extend(run, text_of(",NULL"));
    else if (type.id == TYPE_BINARY)
        array_append_text(run, format_printable(scratch, type, value, space));
    else /* the copy is padded */
        array_append_text(run, text_copy(scratch, array_element_text(type, value, space)));
}

void array_close(Text *run)
{
    run->length = MAX(run->length, 1U);
    *(char *)run->bytes = '{';
    text_append(run, "}", 1);
}
