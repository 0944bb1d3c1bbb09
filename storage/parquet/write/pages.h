/* pages.h: writes a column chunk as a dictionary page, if it has one, and version 1 data pages. */
#pragma once
#include "common/error.h"
#include "storage/parquet/write/column_values.h"

/* The caller sets the first two fields and zeroes the rest. */
typedef struct PageWriter {
    Codec codec;
    int level;
    CodecState codec_state;
    Buffer plain, compressed, bits;
} PageWriter;

/* Appends the pages, and fills in the chunk's sizes, and its offsets from the start of `out`. */
MUST_CHECK Status write_pages(PageWriter *writer, const ColumnValues *values, Buffer *out,
                              ParquetColumnMetadata *chunk, Error *err);
void page_writer_destroy(PageWriter *writer);
