/* chunk_text.c: builds chunks of text. Each starts out coded, and is packed as soon as its
 * dictionary proves too large to pay. */
#include "common/hash.h"
#include "common/kernels/movement.h"
#include "storage/extents/chunk_builder.h"

enum {
    /* A dictionary this small is always kept: operators gain from codes even in a tiny table. */
    SMALL_DICTIONARY = 256,
    LARGEST_DICTIONARY = 1 << 14,
    LEAST_ROWS_PER_ENTRY = 4,
    /* Even the largest dictionary would repeat more than one in 32 of this many rows. */
    TRIAL_ROWS = 2048,
    TRIAL_REPEAT_SHARE = 32,
    NO_CODE = UINT16_MAX,
    /* A larger dictionary would not repay the table of its codes. */
    MOST_ENTRIES_PER_ROW = 32
};

static inline size_t recent_slot(Text text)
{
    if (text.length == 0)
        return 0;
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    const size_t last = text.length - 1;
    const uint64_t picked = (uint64_t)text.length << 32 | (uint64_t)bytes[0] << 24 |
                            (uint64_t)bytes[last / 2] << 16 |
                            (uint64_t)bytes[last - (last > 0)] << 8 | bytes[last];
    return (picked * 0x9e3779b97f4a7c15U) >> (64 - RECENT_CODE_BITS);
}

/* A right guess costs one comparison, and saves hashing the text. */
static inline uint16_t find_code(ChunkBuilder *builder, Text text)
{
    TextSet *dictionary = &builder->dictionary;
    uint16_t *guess = &builder->recent_codes[recent_slot(text)];
    if (*guess >= dictionary->count || !text_equal(text_set_entries(dictionary)[*guess], text))
        *guess = (uint16_t)text_set_add(dictionary, text);
    return *guess;
}

/* By the dictionary's codes, of which there may be more than when it last came. */
static uint16_t *source_codes(ChunkBuilder *builder, const Dictionary *source)
{
    Buffer *codes = &builder->source_codes;
    if (builder->source_id != source->id)
        codes->length = 0;
    builder->source_id = source->id;
    const size_t bytes = source->count * sizeof(uint16_t);
    const size_t missing = bytes - MIN(codes->length, bytes);
    memset(buffer_extend(codes, missing), UINT8_MAX, missing);
    return (uint16_t *)codes->bytes;
}

static void append_coded(ChunkBuilder *builder, Arena *scratch, const Vector *vector,
                         const uint8_t *nulls, size_t count)
{
    uint16_t *codes = buffer_extend(&builder->values, count * sizeof *codes);
    if (vector->form != FORM_CODED || vector->dictionary->count > MOST_ENTRIES_PER_ROW * count) {
        const Text *texts = vector_texts(scratch, vector, count);
        for (size_t row = 0; row < count; row++)
            codes[row] = nulls != NULL && nulls[row] != 0 ? 0 : find_code(builder, texts[row]);
        return;
    }
    uint16_t *known = source_codes(builder, vector->dictionary);
    const uint32_t *entries = vector_integers(scratch, vector, count, sizeof(uint32_t));
    for (size_t row = 0; row < count; row++) {
        const bool is_absent = nulls != NULL && nulls[row] != 0;
        if (UNLIKELY(!is_absent && known[entries[row]] == NO_CODE))
            known[entries[row]] = find_code(builder, vector->dictionary->entries[entries[row]]);
        codes[row] = is_absent ? 0 : known[entries[row]];
    }
}

static void append_to_heap(Buffer *heap, Buffer *ends, const Text *texts, const uint8_t *nulls,
                           size_t count)
{
    size_t bytes = 0;
    for (size_t row = 0; row < count; row++)
        bytes += texts[row].length;
    buffer_reserve(heap, bytes);
    char *start = heap->bytes;
    size_t end = heap->length;
    uint32_t *new_ends = buffer_extend(ends, count * sizeof *new_ends);
    for (size_t row = 0; row < count; row++) {
        if (nulls == NULL || nulls[row] == 0) {
            memcpy(start + end, texts[row].bytes, texts[row].length);
            end += texts[row].length;
        }
        new_ends[row] = (uint32_t)end;
    }
    heap->length = end;
}

static bool is_null(const ChunkBuilder *builder, size_t row)
{
    return row < builder->nulls.length && builder->nulls.bytes[row] != 0;
}

static void abandon_dictionary(ChunkBuilder *builder)
{
    Buffer codes = {0};
    buffer_append(&codes, builder->values.bytes, builder->values.length);
    builder->values.length = 0;
    const Text *entries = text_set_entries(&builder->dictionary);
    for (size_t row = 0; row < codes.length / sizeof(uint16_t); row++) {
        const uint8_t null = is_null(builder, row);
        append_to_heap(&builder->block, &builder->values,
                       &entries[((const uint16_t *)codes.bytes)[row]], &null, 1);
    }
    buffer_destroy(&codes);
    text_set_destroy(&builder->dictionary);
    builder->is_packed = true;
}

static bool is_dictionary_hopeless(const ChunkBuilder *builder)
{
    const size_t rows = builder->values.length / sizeof(uint16_t);
    const size_t entries = builder->dictionary.count;
    return entries > LARGEST_DICTIONARY ||
           (rows >= TRIAL_ROWS && entries > rows - rows / TRIAL_REPEAT_SHARE);
}

void text_chunk_append(ChunkBuilder *builder, Arena *scratch, const Vector *vector,
                       const uint8_t *nulls, size_t count)
{
    size_t done = 0;
    while (done < count && !builder->is_packed) {
        const size_t step = MIN(count - done, (size_t)TRIAL_ROWS);
        const Vector piece = vector_slice(vector, done);
        append_coded(builder, scratch, &piece, nulls != NULL ? nulls + done : NULL, step);
        done += step;
        if (is_dictionary_hopeless(builder))
            abandon_dictionary(builder);
    }
    if (done < count)
        append_to_heap(&builder->block, &builder->values,
                       vector_texts(scratch, vector, count) + done,
                       nulls != NULL ? nulls + done : NULL, count - done);
}

/* Their first bytes settle most comparisons with an extreme. */
static inline bool comes_before(Text left, Text right)
{
    if (left.length > 0 && right.length > 0 && left.bytes[0] != right.bytes[0])
        return (uint8_t)left.bytes[0] < (uint8_t)right.bytes[0];
    return text_compare(left, right) < 0;
}

/* Finds the bounds of the heap's texts, and sketches them. */
static void survey_heap(const ChunkBuilder *builder, const uint32_t *offsets, Sketch *sketch,
                        ChunkInfo *info)
{
    const char *heap = builder->block.bytes;
    const char *nulls =
        builder->is_packed && info->facts.null_count > 0 ? builder->nulls.bytes : NULL;
    size_t index = nulls == NULL ? 0 : strnlen(nulls, info->text_count);
    Text min = {heap + offsets[index], offsets[index + 1] - offsets[index]};
    Text max = min;
    for (; index < info->text_count; index++) {
        if (nulls != NULL && nulls[index] != 0)
            continue;
        const Text text = {heap + offsets[index], offsets[index + 1] - offsets[index]};
        sketch_add(sketch, hash_bytes(text.bytes, text.length));
        if (UNLIKELY(comes_before(text, min)))
            min = text;
        if (UNLIKELY(comes_before(max, text)))
            max = text;
    }
    info->facts.min = bound_of_text(min);
    info->facts.max = bound_of_text(max);
}

/* The heap is in the block already. */
static ChunkLayout place_offsets(ChunkBuilder *builder, const Buffer *ends, ChunkInfo *info)
{
    info->heap_bytes = (uint32_t)builder->block.length;
    info->text_count = (uint32_t)(ends->length / sizeof(uint32_t));
    const ChunkLayout layout = chunk_builder_lay_out(builder, info);
    memcpy(builder->block.bytes + layout.offsets + sizeof(uint32_t), ends->bytes, ends->length);
    return layout;
}

static ChunkLayout finish_coded(ChunkBuilder *builder, ChunkInfo *info)
{
    TextSet *dictionary = &builder->dictionary;
    if (dictionary->count == 0) /* the code of a NULL needs an entry */
        text_set_add(dictionary, text_of(""));
    info->form = FORM_CODED;
    chunk_choose_width(info, 0, dictionary->count - 1);

    Buffer ends = {0};
    append_to_heap(&builder->block, &ends, text_set_entries(dictionary), NULL, dictionary->count);
    const ChunkLayout layout = place_offsets(builder, &ends, info);
    buffer_destroy(&ends);
    text_set_destroy(dictionary);
    movement_kernels()->convert[width_index(sizeof(uint16_t))][width_index(info->width)](
        builder->values.bytes, NULL, builder->row_count, -info->base, 1,
        builder->block.bytes + layout.values);
    return layout;
}

static ChunkLayout finish_packed(ChunkBuilder *builder, ChunkInfo *info)
{
    info->form = FORM_PACKED;
    info->width = sizeof(uint32_t);
    return place_offsets(builder, &builder->values, info);
}

void text_chunk_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info)
{
    const size_t entries = builder->dictionary.count;
    if (entries > SMALL_DICTIONARY && entries > builder->row_count / LEAST_ROWS_PER_ENTRY)
        abandon_dictionary(builder);
    const ChunkLayout layout =
        builder->is_packed ? finish_packed(builder, info) : finish_coded(builder, info);
    if (info->facts.value_count > 0)
        survey_heap(builder, (const uint32_t *)(builder->block.bytes + layout.offsets), sketch,
                    info);
}
