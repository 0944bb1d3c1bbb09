#include "storage/extents/chunk.h"

enum { PART_ALIGNMENT = 16 };

static size_t aligned(size_t bytes)
{
    return (bytes + PART_ALIGNMENT - 1) / PART_ALIGNMENT * PART_ALIGNMENT;
}

ChunkLayout chunk_layout(const ChunkInfo *info)
{
    const size_t rows = info->facts.value_count + info->facts.null_count;
    const size_t offset_count = info->facts.class == CLASS_TEXT ? (size_t)info->text_count + 1 : 0;
    ChunkLayout layout = {.offsets = aligned(info->heap_bytes)};
    layout.values = layout.offsets + aligned(offset_count * sizeof(uint32_t));
    layout.nulls = layout.values + (info->form == FORM_PACKED ? 0 : aligned(rows * info->width));
    layout.end = layout.nulls + (info->facts.null_count > 0 ? aligned(rows) : 0);
    return layout;
}

size_t chunk_block_bytes(const ChunkInfo *info)
{
    if (info->form != FORM_CODED)
        return info->facts.cached_bytes;
    return info->facts.cached_bytes + sizeof(Dictionary) + info->text_count * sizeof(Text);
}

static const Dictionary *make_dictionary(char *block, ChunkLayout layout, size_t count)
{
    const uint32_t *offsets = (const uint32_t *)(block + layout.offsets);
    Text *entries = (Text *)(block + layout.end);
    for (size_t code = 0; code < count; code++)
        entries[code] = (Text){block + offsets[code], offsets[code + 1] - offsets[code]};
    Dictionary *dictionary = (Dictionary *)(entries + count);
    *dictionary = (Dictionary){dictionary_new_id(), count, entries};
    return dictionary;
}

Vector chunk_vector(const ChunkInfo *info, char *block)
{
    const ChunkLayout layout = chunk_layout(info);
    Vector vector = {.form = (VectorForm)info->form,
                     .values = block + layout.values,
                     .base = info->base,
                     .width = info->width,
                     .shift = info->shift};
    if (info->facts.null_count > 0)
        vector.nulls = (const uint8_t *)block + layout.nulls;
    if (vector.form == FORM_EXACT) {
        vector.min = info->facts.min.exact;
        vector.max = info->facts.max.exact;
    } else if (vector.form == FORM_PACKED) {
        vector.values = block + layout.offsets;
        vector.heap = block;
    } else if (vector.form == FORM_CODED) {
        vector.dictionary = make_dictionary(block, layout, info->text_count);
        vector.max = info->text_count - 1;
    }
    return vector;
}
