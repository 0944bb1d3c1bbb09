#include "storage/extents/loaded_chunk.h"

#include "common/memory.h"

typedef struct Parts {
    size_t values, nulls, entries;
    Text heap;
} Parts;

static Parts parts_of(const Vector *vector, size_t count)
{
    Parts parts = {.values = (count + (vector->form == FORM_PACKED)) * vector->width,
                   .nulls = vector->nulls != NULL ? count : 0,
                   .heap = text_of("")};
    if (vector->form == FORM_PACKED)
        parts.heap = (Text){vector->heap, ((const uint32_t *)vector->values)[count]};
    if (vector->form == FORM_CODED) {
        const Text *first = vector->dictionary->entries;
        const Text *last = first + vector->dictionary->count - 1;
        parts.entries = vector->dictionary->count;
        parts.heap = (Text){first->bytes, (size_t)(last->bytes + last->length - first->bytes)};
    }
    return parts;
}

size_t loaded_chunk_bytes(const Vector *vector, size_t count)
{
    const Parts parts = parts_of(vector, count);
    return sizeof(LoadedChunk) + parts.entries * sizeof(Text) + parts.values + parts.nulls +
           parts.heap.length;
}

LoadedChunk *loaded_chunk_copy(const Vector *vector, size_t count)
{
    const Parts parts = parts_of(vector, count);
    const size_t bytes = loaded_chunk_bytes(vector, count);
    LoadedChunk *chunk = memory_allocate(bytes);
    *chunk = (LoadedChunk){.vector = *vector, .block_bytes = bytes};
    Text *entries = (Text *)(chunk + 1);
    char *values = (char *)(entries + parts.entries);
    char *heap = memcpy(values + parts.values + parts.nulls, parts.heap.bytes, parts.heap.length);
    chunk->vector.values = memcpy(values, vector->values, parts.values);
    chunk->vector.heap = heap;
    if (vector->nulls != NULL)
        chunk->vector.nulls = memcpy(values + parts.values, vector->nulls, parts.nulls);
    if (vector->form != FORM_CODED)
        return chunk;
    for (size_t code = 0; code < parts.entries; code++) {
        const Text entry = vector->dictionary->entries[code];
        entries[code] = (Text){heap + (entry.bytes - parts.heap.bytes), entry.length};
    }
    chunk->dictionary = (Dictionary){dictionary_new_id(), parts.entries, entries};
    chunk->vector.dictionary = &chunk->dictionary;
    return chunk;
}
