#include "storage/export/text_encoder.h"

#include "storage/csv/csv_writer.h"
#include "storage/export/json_writer.h"
#include "storage/files/compression.h"

enum {
    PLAIN_BLOCK_BYTES = 256 << 10, /* still in the cache when it is written */
    COMPRESSED_BLOCK_BYTES = 2 << 20
};

typedef struct TextEncoder {
    LineWriter *writer;
    Buffer lines;
    CodecState codec_state;
} TextEncoder;

static void prepare(Encoder *encoder)
{
    const ExportNode *node = encoder->node;
    const size_t count = export_written_count(node);
    const LineStyle style =
        node->format == EXPORT_CSV
            ? csv_line_style(&encoder->arena, &node->csv, encoder->types, count, true)
            : json_line_style(&encoder->arena, &json_lines_layout, node->names.items,
                              encoder->types, count);
    ((TextEncoder *)encoder->state)->writer = line_writer_create(&style);
}

static void destroy(Encoder *encoder)
{
    TextEncoder *text = encoder->state;
    line_writer_destroy(text->writer);
    buffer_destroy(&text->lines);
    codec_state_destroy(&text->codec_state);
}

/* Even of no lines, since an empty file is not a compressed one. */
static void compress_lines(Encoder *encoder, Buffer *lines, Buffer *out)
{
    TextEncoder *text = encoder->state;
    Text rest = {buffer_string(lines), lines->length};
    do
        compress_block(&text->codec_state, encoder->node->codec, encoder->node->compression_level,
                       text_take(&rest, CODEC_MAX_BLOCK_BYTES), out);
    while (rest.length > 0);
    lines->length = 0;
}

static void write_head(Encoder *encoder, Buffer *out)
{
    const ExportNode *node = encoder->node;
    Buffer header = {0};
    if (node->csv.has_header)
        csv_write_header(&header, &node->csv, node->names.items, export_written_count(node));
    compress_lines(encoder, &header, out);
    buffer_destroy(&header);
}

static bool add(Encoder *encoder, const Batch *batch)
{
    TextEncoder *text = encoder->state;
    const size_t enough =
        encoder->node->codec == CODEC_NONE ? PLAIN_BLOCK_BYTES : COMPRESSED_BLOCK_BYTES;
    if (text->lines.capacity == 0)
        buffer_reserve(&text->lines, 2 * enough);
    line_writer_write(text->writer, batch, &text->lines, NULL);
    return text->lines.length >= enough;
}

static Status finish_block(Encoder *encoder, Block *out, Error *err)
{
    (void)err;
    TextEncoder *text = encoder->state;
    /* A block may be held for long, so a short one does not take the large buffer with it. */
    if (encoder->node->codec != CODEC_NONE || text->lines.length < PLAIN_BLOCK_BYTES) {
        compress_lines(encoder, &text->lines, &out->bytes);
    } else {
        out->bytes = text->lines;
        text->lines = (Buffer){0};
    }
    return STATUS_OK;
}

const EncoderOps text_encoder_ops = {.state_bytes = sizeof(TextEncoder),
                                     .prepare = prepare,
                                     .destroy = destroy,
                                     .write_head = write_head,
                                     .add = add,
                                     .finish_block = finish_block};
