#include "storage/extents/file_check.h"

#include "storage/extents/data_file.h"

static Status check_chunks(const File *file, const DataFileFooter *footer, uint64_t offset,
                           uint64_t length, Error *err)
{
    const ChunkInfo *chunks = (const ChunkInfo *)footer->chunks.bytes;
    const size_t count = footer->extent_count * footer->column_count;
    Buffer block = {0};
    Status status = STATUS_OK;
    for (size_t index = 0; index < count && status == STATUS_OK; index++) {
        const ChunkInfo *chunk = &chunks[index];
        if (chunk->offset >= offset && chunk->offset - offset < length)
            status = data_file_read_chunk(file, chunk,
                                          buffer_reserve(&block, chunk->facts.cached_bytes), err);
    }
    buffer_destroy(&block);
    return status;
}

Status file_check(Arena *scratch, const char *directory, uint64_t file_id, uint64_t offset,
                  uint64_t length, Error *err)
{
    File file;
    TRY(file_open(data_file_path(scratch, directory, file_id), FILE_READ, &file, err));
    DataFileFooter footer;
    Status status = data_file_read_footer(&file, file_id, &footer, err);
    if (status == STATUS_OK)
        status = check_chunks(&file, &footer, offset, length, err);
    buffer_destroy(&footer.chunks);
    file_close(&file);
    return status;
}

uint64_t file_check_size(Arena *scratch, const char *directory, uint64_t file_id)
{
    File file = {0};
    uint64_t size = 0;
    Error ignored;
    const bool is_known = file_open(data_file_path(scratch, directory, file_id), FILE_READ, &file,
                                    &ignored) == STATUS_OK &&
                          file_size(&file, &size, &ignored) == STATUS_OK;
    file_close(&file);
    return is_known ? size : 0;
}
