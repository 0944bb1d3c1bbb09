/* chunk_encoding.h: a chunk as it is on the disk. Each part that it has is a byte that names a
 * method, a 32-bit length, and that many bytes: plain, LZ4, bit_packing.h or symbols.h. */
#pragma once
#include "common/buffer.h"
#include "storage/extents/chunk.h"

/* What one column's chunks learn from those before them. Zeroed, it is ready. */
typedef struct ChunkEncoder {
    struct SymbolTable *symbols;
    size_t trial_bytes; /* to which they shrank a trial when they were chosen */
} ChunkEncoder;

void chunk_encoder_destroy(ChunkEncoder *encoder);

void chunk_encode(ChunkEncoder *encoder, const ChunkInfo *info, const char *block, Buffer *out);
/* Fills the first facts.cached_bytes of `block`. False if the bytes are no such chunk. They may be
 * read MEMORY_PADDING_BYTES past their end. */
MUST_CHECK bool chunk_decode(const ChunkInfo *info, Text stored, char *block);
