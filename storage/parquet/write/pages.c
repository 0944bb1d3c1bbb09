#include "storage/parquet/write/pages.h"

#include "common/memory.h"
#include "storage/parquet/write/bit_packing.h"

enum { PAGE_BYTES = 1 << 20, PAGE_VALUES = PAGE_BYTES / sizeof(int64_t) };

typedef struct Page {
    size_t first_row, row_count;
    size_t first_value, value_count;
} Page;

void page_writer_destroy(PageWriter *writer)
{
    codec_state_destroy(&writer->codec_state);
    buffer_destroy(&writer->plain);
    buffer_destroy(&writer->compressed);
    buffer_destroy(&writer->bits);
}

/* Moves writer->plain to `out`, behind its header. */
static Status finish_page(PageWriter *writer, ParquetPageHeader header, Buffer *out,
                          ParquetColumnMetadata *chunk, Error *err)
{
    enum { MOST_PAGE_BYTES = CODEC_MAX_BLOCK_BYTES / 4 * 3 }; /* a codec may make it longer */
    const Text plain = {writer->plain.bytes, writer->plain.length};
    if (plain.length > MOST_PAGE_BYTES)
        return error_set(err, SQLSTATE_PROGRAM_LIMIT_EXCEEDED,
                         "a value is too long for a Parquet page, which holds %d bytes",
                         MOST_PAGE_BYTES);
    writer->compressed.length = 0;
    compress_block(&writer->codec_state, writer->codec, writer->level, plain, &writer->compressed);
    header.uncompressed_bytes = (int32_t)plain.length;
    header.compressed_bytes = (int32_t)writer->compressed.length;
    const size_t start = out->length;
    thrift_write(&parquet_page_header_type, &header, out);
    const int64_t header_bytes = (int64_t)(out->length - start);
    buffer_append(out, writer->compressed.bytes, writer->compressed.length);
    chunk->uncompressed_bytes += header_bytes + header.uncompressed_bytes;
    chunk->compressed_bytes += header_bytes + header.compressed_bytes;
    writer->plain.length = 0;
    return memory_admit(0, err);
}

static size_t page_value_count(const ColumnValues *values, size_t first)
{
    const size_t most = MIN(values->value_count - first, (size_t)PAGE_VALUES);
    if (values->kind != ITEMS_TEXTS || values->encoding != ENCODING_PLAIN)
        return most;
    size_t count = 0;
    for (size_t bytes = 0; count < most && bytes < PAGE_BYTES; count++)
        bytes += sizeof(uint32_t) + values->texts[first + count].length;
    return count;
}

/* A page ends with its last value, except that the last page has the NULLs after that too. */
static Page page_after(const ColumnValues *values, Page previous)
{
    Page page = {.first_row = previous.first_row + previous.row_count,
                 .first_value = previous.first_value + previous.value_count};
    page.value_count = page_value_count(values, page.first_value);
    if (page.first_value + page.value_count == values->value_count)
        page.row_count = values->row_count - page.first_row;
    else if (values->nulls == NULL)
        page.row_count = page.value_count;
    else
        for (size_t seen = 0; seen < page.value_count; page.row_count++)
            seen += values->nulls[page.first_row + page.row_count] == 0;
    return page;
}

static uint32_t *reserve_bits(PageWriter *writer, size_t count)
{
    return buffer_reserve(&writer->bits, count * sizeof(uint32_t));
}

static void write_levels(PageWriter *writer, const ColumnValues *values, Page page)
{
    Buffer *out = &writer->plain;
    buffer_extend(out, sizeof(uint32_t));
    if (page.value_count == page.row_count || page.value_count == 0) {
        write_run(page.value_count > 0, page.row_count, 1, out);
    } else {
        uint32_t *levels = reserve_bits(writer, page.row_count);
        for (size_t row = 0; row < page.row_count; row++)
            levels[row] = values->nulls[page.first_row + row] == 0;
        write_runs_and_bits(levels, page.row_count, 1, out);
    }
    const uint32_t length = (uint32_t)(out->length - sizeof length);
    memcpy(out->bytes, &length, sizeof length);
}

static void write_values(PageWriter *writer, const ColumnValues *values, size_t first, size_t count)
{
    Buffer *out = &writer->plain;
    if (values->encoding == ENCODING_RLE_DICTIONARY) {
        const uint8_t width = (uint8_t)bit_length((values->item_count - 1) | 1);
        buffer_append(out, &width, sizeof width);
        write_runs_and_bits(values->codes + first, count, width, out);
    } else if (values->encoding == ENCODING_DELTA_BINARY_PACKED) {
        write_deltas(values->numbers + first, count, out);
    } else if (values->type == PARQUET_BOOLEAN) {
        uint32_t *bits = reserve_bits(writer, count);
        for (size_t index = 0; index < count; index++)
            bits[index] = (uint32_t)values->numbers[first + index];
        write_packed_bits(bits, count, 1, out);
    } else {
        column_values_write_plain(values, first, count, out);
    }
}

Status write_pages(PageWriter *writer, const ColumnValues *values, Buffer *out,
                   ParquetColumnMetadata *chunk, Error *err)
{
    if (values->encoding == ENCODING_RLE_DICTIONARY) {
        chunk->has_dictionary_page_offset = true;
        chunk->dictionary_page_offset = (int64_t)out->length;
        column_values_write_plain(values, 0, values->item_count, &writer->plain);
        const ParquetPageHeader header = {
            .type = PAGE_DICTIONARY,
            .has_dictionary = true,
            .dictionary = {(int32_t)values->item_count, ENCODING_PLAIN}};
        TRY(finish_page(writer, header, out, chunk, err));
    }
    chunk->data_page_offset = (int64_t)out->length;
    for (Page page = {0}; page.first_row + page.row_count < values->row_count;) {
        page = page_after(values, page);
        write_levels(writer, values, page);
        write_values(writer, values, page.first_value, page.value_count);
        const ParquetPageHeader header = {
            .type = PAGE_DATA,
            .has_data = true,
            .data = {(int32_t)page.row_count, values->encoding, ENCODING_RLE, ENCODING_RLE}};
        TRY(finish_page(writer, header, out, chunk, err));
    }
    return STATUS_OK;
}
