#include "storage/csv/csv_blocks.h"

#include "common/memory.h"

enum { OVERHANG_BYTES = 4096 };

static Status open_at_data(CsvBlocks *blocks, Error *err)
{
    const uint64_t start = blocks->file->data_start;
    TRY(text_stream_open(&blocks->file->source, blocks->input->rules.encoding, &blocks->stream,
                         err));
    Buffer *rest = &blocks->rest;
    while (blocks->offset < start && !text_stream_has_ended(blocks->stream)) {
        const size_t wanted = MIN(start - blocks->offset, (uint64_t)CSV_PIECE_BYTES);
        TRY(text_stream_read(blocks->stream, wanted, rest, err));
        const size_t passed = MIN(start - blocks->offset, rest->length);
        blocks->offset += passed;
        rest->length -= passed;
        memmove(rest->bytes, rest->bytes + passed, rest->length);
    }
    return STATUS_OK;
}

/* Moves *end, where the state is *state, past the next line end outside quotes. If there is none
 * it stops before the last byte, which may be the start of a CRLF. */
static bool find_record_end(CsvSyntax syntax, Text text, size_t *end, CsvState *state)
{
    size_t at = *end;
    for (; at + 1 < text.length; at++) {
        if (text.bytes[at] != '\n' && (text.bytes[at] != '\r' || text.bytes[at + 1] == '\n'))
            continue;
        *state = csv_kernels()->advance(syntax, (Text){text.bytes + *end, at + 1 - *end}, *state);
        *end = at + 1;
        if (*state == CSV_AT_BOUNDARY)
            return true;
    }
    *state = csv_kernels()->advance(syntax, (Text){text.bytes + *end, at - *end}, *state);
    *end = at;
    return false;
}

/* Reads on until the record that holds byte `least` has ended, and gives that place. */
static Status read_records(CsvBlocks *blocks, size_t least, Buffer *block, size_t *end, Error *err)
{
    const CsvSyntax syntax = csv_layout_of(blocks->input, blocks->file)->syntax;
    if (block->length < least + OVERHANG_BYTES)
        TRY(text_stream_read(blocks->stream, least + OVERHANG_BYTES - block->length, block, err));
    *end = MIN(least, block->length);
    CsvState state = csv_kernels()->advance(syntax, (Text){block->bytes, *end}, CSV_AT_BOUNDARY);
    while (!find_record_end(syntax, (Text){block->bytes, block->length}, end, &state)) {
        blocks->has_ended = text_stream_has_ended(blocks->stream) ||
                            *end - MIN(least, *end) > CSV_RECORD_MAX_BYTES + 2 * CSV_PIECE_BYTES;
        if (blocks->has_ended) {
            *end = block->length;
            break;
        }
        TRY(memory_admit(0, err));
        TRY(text_stream_read(blocks->stream, CSV_PIECE_BYTES, block, err));
    }
    return STATUS_OK;
}

static Status cut_block(CsvBlocks *blocks, size_t block_bytes, Buffer *block, CsvRange *out,
                        Error *err)
{
    if (blocks->stream == NULL)
        TRY(open_at_data(blocks, err));
    block->length = 0;
    (void)buffer_reserve(block, 1);
    if (blocks->rest.length > 0)
        buffer_append(block, blocks->rest.bytes, blocks->rest.length);
    size_t end = 0;
    TRY(read_records(blocks, block_bytes, block, &end, err));
    blocks->rest.length = 0;
    buffer_append(&blocks->rest, block->bytes + end, block->length - end);
    *out = (CsvRange){blocks->file, blocks->offset, blocks->offset + end, block->bytes, false};
    blocks->offset += end;
    return STATUS_OK;
}

Status csv_blocks_next(CsvBlocks *blocks, size_t block_bytes, Buffer *block, CsvRange *out,
                       Error *err)
{
    *out = (CsvRange){0};
    if (blocks->has_ended)
        return STATUS_OK;
    const Status status = cut_block(blocks, block_bytes, block, out, err);
    if (status != STATUS_OK || blocks->has_ended)
        csv_blocks_close(blocks);
    return status;
}

uint64_t csv_blocks_stored_bytes_read(const CsvBlocks *blocks)
{
    if (blocks->has_ended)
        return blocks->file->source.bytes;
    return blocks->stream != NULL ? text_stream_consumed(blocks->stream) : 0;
}

void csv_blocks_close(CsvBlocks *blocks)
{
    text_stream_close(blocks->stream);
    blocks->stream = NULL;
    buffer_destroy(&blocks->rest);
    blocks->has_ended = true;
}
