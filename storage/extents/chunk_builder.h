/* chunk_builder.h: collects one column of an extent, then gives it its narrowest form.
 * A builder is zeroed but for its type. It keeps its memory from one chunk to the next. */
#pragma once
#include "common/text_set.h"
#include "storage/extents/chunk.h"
#include "storage/extents/sketch.h"

enum { RECENT_CODE_BITS = 10 };

typedef struct ChunkBuilder {
    Type type;
    size_t row_count;
    Buffer block;  /* the chunk, of which only packed text is in place before it is finished */
    Buffer values; /* int64_t, Int128, doubles, uint16_t codes, or the ends of packed texts */
    Buffer nulls;  /* empty until a vector may have NULLs */
    bool is_wide;  /* exact values are Int128 */
    bool is_packed;
    TextSet dictionary;
    uint16_t recent_codes[1 << RECENT_CODE_BITS]; /* guesses, by a few bytes of the text */
    uint64_t source_id;  /* of the last dictionary that rows came with, or 0 */
    Buffer source_codes; /* a uint16_t for each of its entries: the code here, or NO_CODE */
} ChunkBuilder;

/* The caller keeps a chunk's text under 2 GB. */
void chunk_builder_append(ChunkBuilder *builder, Arena *scratch, const Vector *vector,
                          size_t count);
/* Describes a chunk of at least one row, all but its place in a file, and adds its values to the
 * sketch. The result is a block for chunk_vector, valid until the next append. */
RETURNS_NONNULL char *chunk_builder_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info);
void chunk_builder_destroy(ChunkBuilder *builder);

/* For the builder's own files, of which there is one for numbers and one for text. A `finish` finds
 * the counts in `info`, fills in the rest, and writes all of the block but the NULLs. */
void exact_chunk_append(ChunkBuilder *builder, const Vector *vector, size_t count);
void exact_chunk_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info);
void real_chunk_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info);
void text_chunk_append(ChunkBuilder *builder, Arena *scratch, const Vector *vector,
                       const uint8_t *nulls, size_t count);
void text_chunk_finish(ChunkBuilder *builder, Sketch *sketch, ChunkInfo *info);

/* Sizes the block once `info` has its form, zeroes all but its heap, and sets cached_bytes. */
ChunkLayout chunk_builder_lay_out(ChunkBuilder *builder, ChunkInfo *info);
/* Sets the narrowest width, and the base, for stored integers from min to max. */
void chunk_choose_width(ChunkInfo *info, Int128 min, Int128 max);
