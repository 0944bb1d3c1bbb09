#include "storage/files/text_stream.h"

#include "common/memory.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    FIRST_READ_BYTES = 4096, /* many files are opened only for their header */
    STEP_BYTES = 128 * 1024,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    RECODED_GROWTH = 16 /* one byte may stand for several characters */
};

#define GZIP_MAGIC "\x1f\x8b"
#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"
/* Of a frame without data, after its first byte. pzstd starts with one. */
#define ZSTD_SKIPPED_MAGIC "\x2a\x4d\x18"
#define NOT_UTF8 "\xfe"

struct TextStream {
    const SourceFile *source;
    File file;
    uint64_t offset; /* of the file's next byte */
    Buffer stored;
    Text unused; /* the end of `stored` */
    Codec codec;
    z_stream gzip;
    ZSTD_DCtx *zstd;
    bool is_within_frame, has_ended, recodes;
    iconv_t converter;
    Buffer foreign; /* decompressed, and not yet recoded */
};

Status source_file_open(const SourceFile *source, File *out, Error *err)
{
    TRY(file_open(source->path, FILE_READ, out, err));
    uint64_t bytes = 0;
    const Status status = file_size(out, &bytes, err);
    if (status == STATUS_OK && bytes == source->bytes)
        return STATUS_OK;
    file_close(out);
    TRY(status);
    error_fill(err, 0, SQLSTATE_IO_ERROR, "file \"%s\" changed while it was being read",
               source->path);
    error_fill_detail(err, "It had %" PRIu64 " bytes, and now has %" PRIu64 ".", source->bytes,
                      bytes);
    return error_hint(err, "Every worker must see the same, finished file at that path.");
}

static Status read_stored(TextStream *stream, size_t most, Error *err)
{
    const size_t length = MIN(stream->source->bytes - stream->offset, most);
    char *bytes = buffer_reserve(&stream->stored, length + 1);
    TRY(file_read(&stream->file, stream->offset, bytes, length, err));
    stream->offset += length;
    stream->unused = (Text){bytes, length};
    return STATUS_OK;
}

static Codec codec_of(Text head)
{
    if (text_starts_with(head, text_of(GZIP_MAGIC)))
        return CODEC_GZIP;
    const bool is_zstd =
        text_starts_with(head, text_of(ZSTD_MAGIC)) ||
        (head.length > 0 && text_starts_with(text_after(head, 1), text_of(ZSTD_SKIPPED_MAGIC)));
    return is_zstd ? CODEC_ZSTD : CODEC_NONE;
}

static Status start(TextStream *stream, const char *encoding, Error *err)
{
    if (encoding != NULL) {
        stream->converter = iconv_open("UTF-8", encoding);
        stream->recodes = (intptr_t)stream->converter != -1;
        if (!stream->recodes) {
            error_fill(err, 0, SQLSTATE_INVALID_PARAMETER_VALUE, "encoding \"%s\" is not known",
                       encoding);
            return error_hint(err, "iconv --list shows the names, such as latin1 and cp1252.");
        }
    }
    TRY(source_file_open(stream->source, &stream->file, err));
    TRY(read_stored(stream, FIRST_READ_BYTES, err));
    stream->codec = codec_of(stream->unused);
    if ((stream->codec == CODEC_GZIP && inflateInit2(&stream->gzip, GZIP_WINDOW_BITS) != Z_OK) ||
        (stream->codec == CODEC_ZSTD && (stream->zstd = ZSTD_createDCtx()) == NULL))
        return error_set(err, SQLSTATE_OUT_OF_MEMORY, "no memory to decompress file \"%s\"",
                         stream->source->path);
    return STATUS_OK;
}

Status text_stream_open(const SourceFile *source, const char *encoding, TextStream **out,
                        Error *err)
{
    TextStream *stream = memory_allocate_zeroed(sizeof *stream);
    stream->source = source;
    if (start(stream, encoding, err) != STATUS_OK) {
        text_stream_close(stream);
        return STATUS_FAILED;
    }
    *out = stream;
    return STATUS_OK;
}

void text_stream_close(TextStream *stream)
{
    if (stream == NULL)
        return;
    if (stream->codec == CODEC_GZIP)
        (void)inflateEnd(&stream->gzip);
    if (stream->recodes)
        (void)iconv_close(stream->converter);
    ZSTD_freeDCtx(stream->zstd);
    file_close(&stream->file);
    buffer_destroy(&stream->stored);
    buffer_destroy(&stream->foreign);
    memory_free(stream, sizeof *stream);
}

static Status refuse_data(const TextStream *stream, const char *reason, Error *err)
{
    return error_set(err, SQLSTATE_BAD_COPY_FILE_FORMAT, "cannot decompress file \"%s\": %s",
                     stream->source->path, reason);
}

static Status inflate_some(TextStream *stream, size_t room, Buffer *out, Error *err)
{
    z_stream *gzip = &stream->gzip;
    gzip->next_in = (const Bytef *)stream->unused.bytes;
    gzip->avail_in = (uInt)stream->unused.length;
    gzip->next_out = buffer_reserve(out, room);
    gzip->avail_out = (uInt)room;
    const int result = inflate(gzip, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        return refuse_data(stream, gzip->msg != NULL ? gzip->msg : zError(result), err);
    stream->unused = text_after(stream->unused, stream->unused.length - gzip->avail_in);
    out->length += room - gzip->avail_out;
    stream->is_within_frame = result != Z_STREAM_END;
    if (result == Z_STREAM_END)
        (void)inflateReset(gzip); /* another member may follow */
    return STATUS_OK;
}

static Status unpack_some_zstd(TextStream *stream, size_t room, Buffer *out, Error *err)
{
    ZSTD_inBuffer input = {stream->unused.bytes, stream->unused.length, 0};
    ZSTD_outBuffer output = {buffer_reserve(out, room), room, 0};
    const size_t result = ZSTD_decompressStream(stream->zstd, &output, &input);
    if (ZSTD_isError(result))
        return refuse_data(stream, ZSTD_getErrorName(result), err);
    stream->unused = text_after(stream->unused, input.pos);
    out->length += output.pos;
    stream->is_within_frame = result != 0;
    return STATUS_OK;
}

/* Appends up to `room` bytes, and perhaps none. */
static Status decompress_some(TextStream *stream, size_t room, Buffer *out, Error *err)
{
    if (stream->unused.length == 0)
        TRY(read_stored(stream, stream->codec == CODEC_NONE ? room : STEP_BYTES, err));
    const bool has_input = stream->unused.length > 0;
    const size_t old_length = out->length;
    if (stream->codec == CODEC_GZIP) {
        TRY(inflate_some(stream, room, out, err));
    } else if (stream->codec == CODEC_ZSTD) {
        TRY(unpack_some_zstd(stream, room, out, err));
    } else {
        const Text taken = text_take(&stream->unused, room);
        buffer_append(out, taken.bytes, taken.length);
    }
    if (stream->is_within_frame && !has_input && out->length == old_length)
        return refuse_data(stream, "it is cut short", err);
    stream->has_ended =
        !stream->is_within_frame && text_stream_consumed(stream) == stream->source->bytes;
    return STATUS_OK;
}

static void recode(TextStream *stream, Buffer *out)
{
    Buffer *foreign = &stream->foreign;
    char *input = foreign->bytes;
    size_t left = foreign->length;
    while (left > 0) {
        size_t room = RECODED_GROWTH * left;
        char *output = buffer_reserve(out, room);
        const bool has_failed = iconv(stream->converter, &input, &left, &output, &room) == SIZE_MAX;
        out->length = (size_t)(output - out->bytes);
        if (!has_failed || (errno == EINVAL && !stream->has_ended))
            break;
        buffer_append_string(out, NOT_UTF8);
        input++;
        left--;
    }
    if (left > 0)
        memmove(foreign->bytes, input, left);
    foreign->length = left;
}

Status text_stream_read(TextStream *stream, size_t length, Buffer *out, Error *err)
{
    const size_t goal = out->length + length;
    while (out->length < goal && !stream->has_ended) {
        const size_t room = MIN(goal - out->length, (size_t)STEP_BYTES);
        TRY(decompress_some(stream, room, stream->recodes ? &stream->foreign : out, err));
        if (stream->recodes)
            recode(stream, out);
    }
    return STATUS_OK;
}

bool text_stream_has_ended(const TextStream *stream)
{
    return stream->has_ended;
}

Codec text_stream_codec(const TextStream *stream)
{
    return stream->codec;
}

uint64_t text_stream_consumed(const TextStream *stream)
{
    return stream->offset - stream->unused.length;
}
