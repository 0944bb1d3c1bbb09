#include "storage/files/compression.h"

#include "common/kernels/unsnappy.h"
#include "common/varint.h"

#include <brotli/decode.h>
#include <brotli/encode.h>
#include <endian.h>
#include <lz4.h>
#include <snappy-c.h>
#include <stdlib.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = MAX_WBITS + 16,
    GZIP_OR_ZLIB_WINDOW = MAX_WBITS + 32,
    GZIP_MEMORY_LEVEL = 8,
    BROTLI_USUAL_LEVEL = 4,
    HADOOP_HEADER_BYTES = 8
};

void codec_state_destroy(CodecState *state)
{
    ZSTD_freeCCtx(state->zstd_writer);
    ZSTD_freeDCtx(state->zstd_reader);
    *state = (CodecState){0};
}

/* With room for the worst case a compressor fails only for want of memory. */
static void require(bool has_succeeded)
{
    if (!has_succeeded)
        abort();
}

static void compress_snappy(Text plain, Buffer *out)
{
    size_t length = snappy_max_compressed_length(plain.length);
    require(snappy_compress(plain.bytes, plain.length, buffer_reserve(out, length), &length) ==
            SNAPPY_OK);
    out->length += length;
}

static void compress_gzip(int level, Text plain, Buffer *out)
{
    z_stream stream = {.next_in = (const Bytef *)plain.bytes, .avail_in = (uInt)plain.length};
    require(deflateInit2(&stream, level == CODEC_DEFAULT_LEVEL ? Z_DEFAULT_COMPRESSION : level,
                         Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, plain.length);
    stream.next_out = buffer_reserve(out, stream.avail_out);
    require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    out->length += stream.total_out;
    deflateEnd(&stream);
}

static void compress_zstd(CodecState *state, int level, Text plain, Buffer *out)
{
    if (state->zstd_writer == NULL)
        state->zstd_writer = ZSTD_createCCtx();
    const size_t room = ZSTD_compressBound(plain.length);
    const size_t length = ZSTD_compressCCtx(state->zstd_writer, buffer_reserve(out, room), room,
                                            plain.bytes, plain.length, level);
    require(!ZSTD_isError(length));
    out->length += length;
}

static void compress_lz4(Text plain, Buffer *out)
{
    const int room = LZ4_compressBound((int)plain.length);
    out->length += (size_t)LZ4_compress_default(plain.bytes, buffer_reserve(out, (size_t)room),
                                                (int)plain.length, room);
}

static void compress_lz4_hadoop(Text plain, Buffer *out)
{
    const size_t start = out->length;
    buffer_extend(out, HADOOP_HEADER_BYTES);
    compress_lz4(plain, out);
    const uint32_t sizes[] = {htobe32((uint32_t)plain.length),
                              htobe32((uint32_t)(out->length - start - HADOOP_HEADER_BYTES))};
    memcpy(out->bytes + start, sizes, sizeof sizes);
}

static void compress_brotli(int level, Text plain, Buffer *out)
{
    size_t length = BrotliEncoderMaxCompressedSize(plain.length);
    uint8_t *room = buffer_reserve(out, length);
    require(BrotliEncoderCompress(level == CODEC_DEFAULT_LEVEL ? BROTLI_USUAL_LEVEL : level,
                                  BROTLI_DEFAULT_WINDOW, BROTLI_MODE_GENERIC, plain.length,
                                  (const uint8_t *)plain.bytes, &length, room));
    out->length += length;
}

void compress_block(CodecState *state, Codec codec, int level, Text plain, Buffer *out)
{
    assert(plain.length <= CODEC_MAX_BLOCK_BYTES);
    switch (codec) {
    case CODEC_NONE:
        buffer_append(out, plain.bytes, plain.length);
        break;
    case CODEC_SNAPPY:
        compress_snappy(plain, out);
        break;
    case CODEC_GZIP:
        compress_gzip(level, plain, out);
        break;
    case CODEC_ZSTD:
        compress_zstd(state, level, plain, out);
        break;
    case CODEC_LZ4_RAW:
        compress_lz4(plain, out);
        break;
    case CODEC_LZ4_HADOOP:
        compress_lz4_hadoop(plain, out);
        break;
    case CODEC_BROTLI:
        compress_brotli(level, plain, out);
        break;
    }
}

uint64_t decompressed_limit(Codec codec, size_t compressed_bytes)
{
    /* The most that a byte can stand for in each format. */
    static const uint32_t ratios[] = {
        [CODEC_NONE] = 1,        [CODEC_SNAPPY] = 22,   [CODEC_GZIP] = 1032,
        [CODEC_ZSTD] = 1 << 15,  [CODEC_LZ4_RAW] = 255, [CODEC_LZ4_HADOOP] = 255,
        [CODEC_BROTLI] = 1 << 22};
    return (uint64_t)compressed_bytes * ratios[codec];
}

static bool decompress_snappy(Text block, char *out, size_t length)
{
    uint64_t stated;
    return varint_take(&block, &stated) && stated == length &&
           unsnappy_kernels()->expand(block, out, length);
}

static bool decompress_gzip(Text block, char *out, size_t length)
{
    z_stream stream = {.next_in = (const Bytef *)block.bytes,
                       .avail_in = (uInt)block.length,
                       .next_out = (Bytef *)out,
                       .avail_out = (uInt)length};
    if (inflateInit2(&stream, GZIP_OR_ZLIB_WINDOW) != Z_OK)
        return false;
    int result = inflate(&stream, Z_FINISH);
    while (result == Z_STREAM_END && stream.avail_out > 0 && inflateReset(&stream) == Z_OK)
        result = inflate(&stream, Z_FINISH);
    inflateEnd(&stream);
    return result == Z_STREAM_END && stream.avail_out == 0;
}

static bool decompress_zstd(CodecState *state, Text block, char *out, size_t length)
{
    if (state->zstd_reader == NULL)
        state->zstd_reader = ZSTD_createDCtx();
    return ZSTD_decompressDCtx(state->zstd_reader, out, length, block.bytes, block.length) ==
           length;
}

static bool decompress_lz4(Text block, char *out, size_t length)
{
    return LZ4_decompress_safe(block.bytes, out, (int)block.length, (int)length) == (int)length;
}

static bool decompress_lz4_hadoop(Text rest, char *out, size_t length)
{
    while (rest.length >= HADOOP_HEADER_BYTES) {
        uint32_t sizes[2];
        memcpy(sizes, text_take(&rest, sizeof sizes).bytes, sizeof sizes);
        const size_t plain_bytes = be32toh(sizes[0]);
        const size_t block_bytes = be32toh(sizes[1]);
        if (plain_bytes > length || block_bytes > rest.length ||
            !decompress_lz4(text_take(&rest, block_bytes), out, plain_bytes))
            return false;
        out += plain_bytes;
        length -= plain_bytes;
    }
    return rest.length == 0 && length == 0;
}

static bool decompress_brotli(Text block, char *out, size_t length)
{
    size_t written = length;
    return BrotliDecoderDecompress(block.length, (const uint8_t *)block.bytes, &written,
                                   (uint8_t *)out) == BROTLI_DECODER_RESULT_SUCCESS &&
           written == length;
}

bool decompress_block(CodecState *state, Codec codec, Text block, char *out, size_t length)
{
    if (block.length > INT32_MAX || length > INT32_MAX)
        return false;
    switch (codec) {
    case CODEC_NONE:
        memcpy(out, block.bytes, MIN(block.length, length));
        return block.length == length;
    case CODEC_SNAPPY:
        return decompress_snappy(block, out, length);
    case CODEC_GZIP:
        return decompress_gzip(block, out, length);
    case CODEC_ZSTD:
        return decompress_zstd(state, block, out, length);
    case CODEC_LZ4_RAW:
        return decompress_lz4(block, out, length);
    case CODEC_LZ4_HADOOP:
        return decompress_lz4_hadoop(block, out, length) || decompress_lz4(block, out, length);
    case CODEC_BROTLI:
        return decompress_brotli(block, out, length);
    }
    return false;
}
