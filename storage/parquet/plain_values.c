#include "storage/parquet/plain_values.h"

#include "common/kernels/unpacking.h"
#include "common/memory.h"

/* A text this short is copied with whatever follows it, which spares a branch on its length. */
enum { SHORT_TEXT_BYTES = MEMORY_PADDING_BYTES, MOST_RESERVED_BYTES = 256 << 10 };

static void append_offset(PlainValues *values)
{
    *(uint32_t *)buffer_extend(&values->offsets, sizeof(uint32_t)) = (uint32_t)values->bytes.length;
}

void plain_values_reset(PlainValues *values, size_t width)
{
    values->width = width;
    values->count = values->bytes.length = values->offsets.length = 0;
    buffer_reserve(&values->bytes, 0);
    if (width == 0)
        append_offset(values);
}

void plain_values_destroy(PlainValues *values)
{
    buffer_destroy(&values->bytes);
    buffer_destroy(&values->offsets);
}

static ALWAYS_INLINE bool take_text(Text *page, Text *out)
{
    uint32_t length;
    memcpy(&length, page->bytes, sizeof length);
    if (UNLIKELY(length + sizeof length > page->length))
        return false;
    *out = (Text){page->bytes + sizeof length, length};
    *page = text_after(*page, length + sizeof length);
    return true;
}

static bool take_texts(PlainValues *values, Text *page, size_t count)
{
    uint32_t *ends = buffer_extend(&values->offsets, count * sizeof *ends);
    Buffer heap = values->bytes;
    Text rest = *page;
    size_t index = 0;
    for (Text text; index < count && take_text(&rest, &text); index++) {
        if (UNLIKELY(text.length + SHORT_TEXT_BYTES > heap.capacity - heap.length)) {
            values->bytes.length = heap.length;
            buffer_reserve(&values->bytes, text.length + SHORT_TEXT_BYTES +
                                               MIN(rest.length, (size_t)MOST_RESERVED_BYTES));
            heap = values->bytes;
        }
        memcpy(heap.bytes + heap.length, text.bytes, SHORT_TEXT_BYTES);
        if (text.length > SHORT_TEXT_BYTES)
            memcpy(heap.bytes + heap.length, text.bytes, text.length);
        heap.length += text.length;
        ends[index] = (uint32_t)heap.length;
    }
    values->bytes.length = heap.length;
    *page = rest;
    return index == count;
}

bool plain_values_take(PlainValues *values, Text *page, size_t count)
{
    if (count * (values->width > 0 ? values->width : sizeof(uint32_t)) > page->length)
        return false;
    values->count += count;
    if (values->width > 0)
        buffer_append(&values->bytes, text_take(page, count * values->width).bytes,
                      count * values->width);
    return (values->width > 0 || take_texts(values, page, count)) &&
           values->bytes.length <= UINT32_MAX;
}

bool plain_values_skip(size_t width, Text *page, size_t count)
{
    if (width > 0)
        return text_take(page, count * width).length == count * width;
    for (Text text; count > 0 && take_text(page, &text);)
        count--;
    return count == 0;
}

bool plain_values_append_texts(PlainValues *values, Text bytes, const uint32_t *lengths,
                               size_t count)
{
    uint32_t *ends = buffer_extend(&values->offsets, count * sizeof *ends);
    uint32_t end = (uint32_t)values->bytes.length;
    for (size_t index = 0; index < count; index++)
        ends[index] = end += lengths[index];
    buffer_append(&values->bytes, bytes.bytes, bytes.length);
    values->count += count;
    return values->bytes.length <= UINT32_MAX;
}

static void append_value(PlainValues *values, Text value)
{
    buffer_append(&values->bytes, value.bytes, value.length);
    values->count++;
    if (values->width == 0)
        append_offset(values);
}

uint64_t plain_values_measure(const PlainValues *dictionary, const void *codes, size_t code_width,
                              size_t count)
{
    uint64_t bytes = count * dictionary->width;
    for (size_t index = 0; dictionary->width == 0 && index < count; index++)
        bytes += plain_value(dictionary, (size_t)load_int(codes, index, code_width)).length;
    return bytes;
}

void plain_values_append_entries(PlainValues *values, const PlainValues *dictionary,
                                 const void *codes, size_t code_width, size_t count)
{
    const size_t width = values->width;
    if (width == power_of_two_above(width) && width <= sizeof(Int128)) {
        unpacking_kernels()->look_up[width_index(code_width)][width_index(width)](
            dictionary->bytes.bytes, dictionary->count, codes, count,
            buffer_extend(&values->bytes, count * width));
        values->count += count;
        return;
    }
    for (size_t index = 0; index < count; index++)
        append_value(values, plain_value(dictionary, (size_t)load_int(codes, index, code_width)));
}
