/* data_file.h: an immutable file of extents.
 *
 *     chunks   extent by extent, column by column; see encoding/chunk_encoding.h
 *     footer   a ChunkInfo per chunk, in the same order
 *     trailer  the counts, the file's id, a checksum of both, the format version and a signature
 */
#pragma once
#include "common/background_sync.h"
#include "common/file.h"
#include "storage/extents/chunk.h"

RETURNS_NONNULL const char *data_file_path(Arena *arena, const char *directory, uint64_t file_id);
/* False unless the name is exactly that of a data file. */
bool data_file_parse_name(const char *name, uint64_t *file_id);

/* Zeroed but for its first five fields. The file is created by the first chunk. */
typedef struct DataFileWriter {
    const char *directory;
    uint64_t file_id;
    size_t column_count;
    bool is_durable;
    const char *place; /* NULL or empty, unless the file lies elsewhere; see file_link.h */

    File file;
    uint64_t written_bytes;
    uint64_t written_back_bytes, synced_bytes; /* how far each has been started */
    BackgroundSync *sync;                      /* the last one, or NULL */
    Buffer pending, footer;
    Buffer encoders; /* a ChunkEncoder per column */
} DataFileWriter;

/* Adds the next chunk. */
MUST_CHECK Status data_file_append(DataFileWriter *writer, const ChunkInfo *info, const char *bytes,
                                   Error *err);
/* The size that the file would have if it were finished now; 0 before its first chunk. */
uint64_t data_file_size(const DataFileWriter *writer);
/* After the last chunk of an extent: completes the file, and syncs it and its name. */
MUST_CHECK Status data_file_finish(DataFileWriter *writer, Error *err);
/* The file stays, finished or not. */
void data_file_writer_destroy(DataFileWriter *writer);

typedef struct DataFileFooter {
    size_t extent_count, column_count;
    Buffer chunks; /* ChunkInfo; the caller destroys it, after a failure too */
} DataFileFooter;

MUST_CHECK Status data_file_read_footer(const File *file, uint64_t file_id, DataFileFooter *out,
                                        Error *err);
/* NULL if the file has no such chunk. */
static inline const ChunkInfo *data_file_find_chunk(const DataFileFooter *footer, size_t extent,
                                                    size_t column)
{
    if (extent >= footer->extent_count || column >= footer->column_count)
        return NULL;
    return (const ChunkInfo *)footer->chunks.bytes + extent * footer->column_count + column;
}
/* Fills the first facts.cached_bytes of `block`, having checked them. */
MUST_CHECK Status data_file_read_chunk(const File *file, const ChunkInfo *info, char *block,
                                       Error *err);
