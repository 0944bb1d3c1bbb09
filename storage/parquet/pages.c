#include "storage/parquet/pages.h"

#include <inttypes.h>
#include <zlib.h>

enum {
    READ_AHEAD_BYTES = 16 << 10, /* so that small pages share a read */
    USUAL_HEADER_BYTES = 256,
    MOST_HEADER_BYTES = 16 << 20 /* a header may hold two long bounds */
};

static Status refuse_page(const Pages *pages, const char *fault, Error *err)
{
    return parquet_damage(&pages->input->source, err, "The page at byte %" PRIu64 " %s.",
                          pages->body_offset, fault);
}

void pages_open(Pages *pages, ParquetInput *input, const ParquetChunk *chunk)
{
    pages->input = input;
    pages->chunk = chunk;
    pages->next_offset = chunk->offset;
    pages->window.length = 0;
}

/* The file from `offset` on: at least `length` bytes, which lie before the footer. */
static Status fetch(Pages *pages, uint64_t offset, size_t length, Text *out, Error *err)
{
    Buffer *window = &pages->window;
    if (offset < pages->window_offset || offset + length > pages->window_offset + window->length) {
        const uint64_t chunk_end = pages->chunk->offset + pages->chunk->stored_bytes;
        const uint64_t wanted_end =
            offset + MAX(length + USUAL_HEADER_BYTES, (size_t)READ_AHEAD_BYTES);
        const uint64_t end =
            MAX(offset + length, MIN(MIN(wanted_end, chunk_end), pages->input->footer->data_end));
        pages->window_offset = offset;
        window->length = 0;
        TRY(parquet_source_read(&pages->input->source, offset, end - offset, window, err));
    }
    *out = text_after((Text){window->bytes, window->length}, offset - pages->window_offset);
    return STATUS_OK;
}

static bool has_possible_sizes(const Pages *pages)
{
    const ParquetPageHeader *header = &pages->header;
    const ParquetDataPageV2 *v2 = &header->data_v2;
    const int64_t level_bytes = (int64_t)v2->definition_bytes + v2->repetition_bytes;
    return header->compressed_bytes >= 0 && v2->definition_bytes >= 0 &&
           v2->repetition_bytes >= 0 && level_bytes <= header->compressed_bytes &&
           level_bytes <= header->uncompressed_bytes &&
           (uint64_t)header->compressed_bytes <=
               pages->input->footer->data_end - pages->body_offset &&
           (uint64_t)header->uncompressed_bytes <=
               decompressed_limit(pages->chunk->codec, (size_t)header->compressed_bytes);
}

Status pages_next(Pages *pages, Error *err)
{
    const uint64_t offset = pages->body_offset = pages->next_offset;
    const size_t most = MIN(pages->input->footer->data_end - offset, (uint64_t)MOST_HEADER_BYTES);
    /* A header's length is known only once it has been parsed. */
    for (size_t length = 1; length <= most;) {
        Text bytes;
        TRY(fetch(pages, offset, length, &bytes, err));
        Text rest = bytes;
        if (thrift_read(NULL, &parquet_page_header_type, &rest, &pages->header)) {
            pages->body_offset += bytes.length - rest.length;
            if (!has_possible_sizes(pages))
                return refuse_page(pages, "claims an impossible size", err);
            pages->next_offset = pages->body_offset + (uint64_t)pages->header.compressed_bytes;
            return STATUS_OK;
        }
        length = MAX(MIN(4 * bytes.length, most), bytes.length + 1);
    }
    return refuse_page(pages, "is missing, or has a malformed header", err);
}

Status pages_read_body(Pages *pages, PageBody *out, Error *err)
{
    const ParquetPageHeader *header = &pages->header;
    const ParquetDataPageV2 *v2 = &header->data_v2;
    Text stored = text_of("");
    TRY(fetch(pages, pages->body_offset, (size_t)header->compressed_bytes, &stored, err));
    stored.length = (size_t)header->compressed_bytes;
    if (header->has_crc &&
        crc32_z(0, (const Bytef *)stored.bytes, stored.length) != (uint32_t)header->crc)
        return refuse_page(pages, "fails its checksum", err);
    text_take(&stored, (size_t)v2->repetition_bytes);
    out->levels = text_take(&stored, (size_t)v2->definition_bytes);
    out->values = stored;
    if (pages->chunk->codec == CODEC_NONE || (v2->has_is_compressed && !v2->is_compressed))
        return STATUS_OK;
    const size_t length =
        (size_t)(header->uncompressed_bytes - v2->repetition_bytes - v2->definition_bytes);
    TRY(parquet_admit(&pages->input->source, length, err));
    char *plain = buffer_reserve(&pages->plain, length);
    /* Writers differ on whether no values are compressed at all. */
    if (length > 0 &&
        !decompress_block(&pages->input->codecs, pages->chunk->codec, stored, plain, length))
        return refuse_page(pages, "cannot be decompressed", err);
    out->values = (Text){plain, length};
    if (stored.length > READ_AHEAD_BYTES && out->levels.length == 0)
        buffer_destroy(&pages->window);
    return STATUS_OK;
}

void pages_release(Pages *pages)
{
    buffer_destroy(&pages->window);
    buffer_destroy(&pages->plain);
}
