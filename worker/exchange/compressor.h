/* compressor.h: shrinks messages of rows for a slow link, and restores them. One thread uses a
 * Compressor, which is ready when zeroed. */
#pragma once
#include "common/arena.h"
#include "proto/transport/message.h"
#include "storage/files/compression.h"

typedef struct Compressor {
    CodecState codec;
    Buffer block;
} Compressor;

void compressor_destroy(Compressor *compressor);

/* A new message with the same header, or NULL if it would be hardly smaller. `rows` is an encoded
 * batch. */
Message *compress_rows(Compressor *compressor, Arena *scratch, const Message *rows,
                       size_t column_count);
/* *out is the encoded batch again, in the arena. */
MUST_CHECK Status decompress_rows(Compressor *compressor, Arena *arena, const Message *compressed,
                                  Text *out, Error *err);
