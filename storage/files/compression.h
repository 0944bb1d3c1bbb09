/* compression.h: blocks that are compressed whole, and whose plain size is known to the reader. */
#pragma once
#include "common/buffer.h"
#include "common/text.h"

typedef enum {
    CODEC_NONE,
    CODEC_SNAPPY,
    CODEC_GZIP, /* one member or several */
    CODEC_ZSTD,
    CODEC_LZ4_RAW,
    CODEC_LZ4_HADOOP, /* LZ4 blocks, each after its two sizes; a bare block is read too */
    CODEC_BROTLI
} Codec;

enum { CODEC_DEFAULT_LEVEL = 0, CODEC_MAX_BLOCK_BYTES = 0x7e000000 };

/* What the codecs keep from block to block, for one thread. Zeroed, it is ready. */
typedef struct CodecState {
    struct ZSTD_CCtx_s *zstd_writer;
    struct ZSTD_DCtx_s *zstd_reader;
} CodecState;

void codec_state_destroy(CodecState *state);

/* Appends a block of at most CODEC_MAX_BLOCK_BYTES. gzip, zstd and Brotli take a level. */
void compress_block(CodecState *state, Codec codec, int level, Text plain, Buffer *out);

/* No block of this size holds more, so a larger claim is refused before room is made for it. */
uint64_t decompressed_limit(Codec codec, size_t compressed_bytes);
/* False unless the block is sound and holds exactly `length` bytes. It may be read
 * MEMORY_PADDING_BYTES past its end. */
MUST_CHECK bool decompress_block(CodecState *state, Codec codec, Text block, char *out,
                                 size_t length);
