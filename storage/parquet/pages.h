/* pages.h: the pages of a column chunk, one at a time. A page's body is read only on request. */
#pragma once
#include "storage/parquet/footer.h"

/* What one thread's readers of a file share. */
typedef struct ParquetInput {
    ParquetSource source;
    const ParquetFooter *footer;
    CodecState codecs;
} ParquetInput;

/* Zeroed, it is ready for pages_open. */
typedef struct Pages {
    ParquetInput *input;
    const ParquetChunk *chunk;
    ParquetPageHeader header;
    uint64_t body_offset, next_offset;
    uint64_t window_offset;
    Buffer window; /* a part of the file */
    Buffer plain;  /* the body, decompressed */
} Pages;

typedef struct PageBody {
    Text levels; /* of a PAGE_DATA_V2; other pages have theirs in `values` */
    Text values;
} PageBody;

void pages_open(Pages *pages, ParquetInput *input, const ParquetChunk *chunk);
/* Reads the next header, whose sizes are then known to be possible. */
MUST_CHECK Status pages_next(Pages *pages, Error *err);
/* Checks and decompresses the body, which is padded, and valid until the next call of any kind. */
MUST_CHECK Status pages_read_body(Pages *pages, PageBody *out, Error *err);
/* Frees the buffers. Reading may go on. */
void pages_release(Pages *pages);
