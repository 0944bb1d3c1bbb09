/* csv_blocks.h: cuts a streamed file into blocks of whole records, which can be parsed apart. One
 * thread uses it at a time. */
#pragma once
#include "storage/csv/csv_ranges.h"
#include "storage/files/text_stream.h"

/* The caller sets the first two fields and zeroes the rest. */
typedef struct CsvBlocks {
    const CsvInput *input;
    const CsvFile *file;

    TextStream *stream;
    Buffer rest;     /* read, and not yet given */
    uint64_t offset; /* of `rest` in the text */
    bool has_ended;
} CsvBlocks;

/* Fills `block` with about `block_bytes`, to which *out refers. That is empty at the end. A record
 * that never ends makes the last block, for the parser to refuse. */
MUST_CHECK Status csv_blocks_next(CsvBlocks *blocks, size_t block_bytes, Buffer *block,
                                  CsvRange *out, Error *err);
/* Of the file as it is on the disk. */
uint64_t csv_blocks_stored_bytes_read(const CsvBlocks *blocks);
/* Leaves it ended. */
void csv_blocks_close(CsvBlocks *blocks);
