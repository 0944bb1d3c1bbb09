/* footer.h: what a file's footer says, checked and cut down to what reading needs. */
#pragma once
#include "proto/source_files.h"
#include "storage/parquet/schema.h"
#include "storage/parquet/source.h"

typedef enum {
    CHUNK_READABLE,
    CHUNK_NESTED,
    CHUNK_ENCRYPTED,
    CHUNK_ELSEWHERE,
    CHUNK_UNKNOWN_CODEC
} ChunkState;

/* One column of one row group. */
typedef struct ParquetChunk {
    uint64_t offset;       /* of its first page, which lies before the footer */
    uint64_t stored_bytes; /* some writers understate these two */
    uint64_t plain_bytes;
    Text min, max;          /* plain values, where has_bounds */
    int64_t null_count;     /* -1 if it is not known */
    int64_t distinct_count; /* 0 if it is not known */
    ChunkState state;
    Codec codec;
    bool has_bounds, may_have_nan;
    bool are_bounds_values; /* they have been neither cut short nor rounded */
} ParquetChunk;

typedef struct ParquetGroup {
    uint64_t row_count;         /* not 0 */
    const ParquetChunk *chunks; /* one per column */
} ParquetGroup;

typedef struct ParquetFooter {
    uint64_t data_end; /* where the footer starts */
    size_t column_count, group_count;
    const ParquetColumn *columns;
    const ParquetGroup *groups;
} ParquetFooter;

/* *out is a memo, for the caller to release. */
MUST_CHECK Status parquet_footer_read(ParquetSource *source, const ParquetFooter **out, Error *err);
/* The same, but it is read once while the file keeps its version. */
MUST_CHECK Status parquet_footer_recall(ParquetSource *source, uint64_t version,
                                        const ParquetFooter **out, Error *err);

static inline ParquetSource parquet_source_of(const SourceFile *file)
{
    return (ParquetSource){.name = file->name, .bytes = file->bytes, .path = file->path};
}
