/* plain_values.h: stored values side by side, without NULLs, gathered from any number of pages. */
#pragma once
#include "common/buffer.h"
#include "common/text.h"

/* Zeroed, it is ready for plain_values_reset. */
typedef struct PlainValues {
    size_t width; /* 0 where each has its own length */
    size_t count;
    Buffer bytes;
    Buffer offsets; /* uint32_t, one more than the values, if the width is 0 */
} PlainValues;

void plain_values_reset(PlainValues *values, size_t width);
void plain_values_destroy(PlainValues *values);

/* These two remove values in the plain encoding from the start of *page, which is padded. They
 * give false if it has too few, or if the values' bytes would pass 4 GB. */
MUST_CHECK bool plain_values_take(PlainValues *values, Text *page, size_t count);
MUST_CHECK bool plain_values_skip(size_t width, Text *page, size_t count);

/* Appends texts that lie side by side. It too fails at 4 GB. */
MUST_CHECK bool plain_values_append_texts(PlainValues *values, Text bytes, const uint32_t *lengths,
                                          size_t count);

/* The bytes that the entries for these codes take, and the appending of them. */
uint64_t plain_values_measure(const PlainValues *dictionary, const void *codes, size_t code_width,
                              size_t count);
void plain_values_append_entries(PlainValues *values, const PlainValues *dictionary,
                                 const void *codes, size_t code_width, size_t count);

static inline Text plain_value(const PlainValues *values, size_t index)
{
    if (values->width > 0)
        return (Text){values->bytes.bytes + index * values->width, values->width};
    const uint32_t *offsets = (const uint32_t *)values->offsets.bytes + index;
    return (Text){values->bytes.bytes + offsets[0], offsets[1] - offsets[0]};
}
