#include "storage/extents/data_file.h"

#include "common/hash.h"
#include "common/memory.h"
#include "storage/encoding/chunk_encoding.h"
#include "storage/extents/file_link.h"
#include "storage/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME_PREFIX "data-"
#define NAME_FORMAT NAME_PREFIX "%08" PRIu64 ".pxq"

enum {
    /* Smaller chunks are gathered into writes of this size. */
    WRITE_BYTES = 64 * 1024,
    WRITE_BACK_BYTES = 8 * 1024 * 1024,
    BACKGROUND_SYNC_BYTES = 3 * WRITE_BACK_BYTES,
    LEAST_ENCODED_BYTES = 512
};

typedef struct Trailer {
    uint64_t file_id, extent_count, column_count;
    uint64_t checksum; /* of the footer and the fields above */
    FormatMark mark;
} Trailer;

static_assert(sizeof(ChunkInfo) == 144 && sizeof(Trailer) == 48, "these are the format");

static const FormatMark data_mark = {"pxq data", DATA_FORMAT_VERSION};

const char *data_file_path(Arena *arena, const char *directory, uint64_t file_id)
{
    return arena_format(arena, "%s/" NAME_FORMAT, directory, file_id);
}

bool data_file_parse_name(const char *name, uint64_t *file_id)
{
    if (strncmp(name, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
        return false;
    *file_id = strtoull(name + strlen(NAME_PREFIX), NULL, 10);
    char own_name[64];
    (void)snprintf(own_name, sizeof own_name, NAME_FORMAT, *file_id);
    return *file_id <= INT64_MAX && strcmp(name, own_name) == 0;
}

static uint64_t footer_checksum(const Buffer *footer, const Trailer *trailer)
{
    return hash_combine(hash_bytes(footer->bytes, footer->length),
                        hash_bytes(trailer, offsetof(Trailer, checksum)));
}

static Status write_bytes(DataFileWriter *writer, const char *bytes, size_t length, Error *err)
{
    TRY(file_write(&writer->file, writer->written_bytes, bytes, length, err));
    writer->written_bytes += length;
    /* Whole steps only: a page that is being written back would stall the next write. */
    const uint64_t step_end = writer->written_bytes / WRITE_BACK_BYTES * WRITE_BACK_BYTES;
    if (writer->is_durable && step_end > writer->written_back_bytes) {
        file_start_sync(&writer->file, writer->written_back_bytes,
                        step_end - writer->written_back_bytes);
        writer->written_back_bytes = step_end;
    }
    if (writer->written_back_bytes >= writer->synced_bytes + BACKGROUND_SYNC_BYTES &&
        !background_sync_is_running(writer->sync)) {
        TRY(background_sync_end(&writer->sync, err));
        writer->sync = background_sync_start(&writer->file);
        writer->synced_bytes = writer->written_back_bytes;
    }
    return STATUS_OK;
}

static Status write_pending(DataFileWriter *writer, Error *err)
{
    const size_t length = writer->pending.length;
    writer->pending.length = 0;
    return write_bytes(writer, writer->pending.bytes, length, err);
}

static bool is_linked(const DataFileWriter *writer)
{
    return writer->place != NULL && *writer->place != '\0';
}

static Status create_file(DataFileWriter *writer, Error *err)
{
    Arena arena = {0};
    const char *path = data_file_path(&arena, writer->directory, writer->file_id);
    const Status status = is_linked(writer) ? file_link_create(writer->directory, path,
                                                               writer->place, &writer->file, err)
                                            : file_open(path, FILE_CREATE_NEW, &writer->file, err);
    arena_destroy(&arena);
    return status;
}

Status data_file_append(DataFileWriter *writer, const ChunkInfo *info, const char *bytes,
                        Error *err)
{
    if (!file_is_open(&writer->file))
        TRY(create_file(writer, err));
    const size_t column = writer->footer.length / sizeof(ChunkInfo) % writer->column_count;
    ChunkInfo *placed = buffer_extend(&writer->footer, sizeof *placed);
    *placed = *info;
    Buffer *pending = &writer->pending;
    const size_t start = pending->length;
    placed->offset = writer->written_bytes + start;
    placed->is_encoded = info->facts.cached_bytes >= LEAST_ENCODED_BYTES;
    buffer_pad(&writer->encoders, writer->column_count * sizeof(ChunkEncoder));
    if (placed->is_encoded)
        chunk_encode((ChunkEncoder *)writer->encoders.bytes + column, info, bytes, pending);
    else
        buffer_append(pending, bytes, info->facts.cached_bytes);
    placed->stored_bytes = pending->length - start;
    placed->checksum = hash_bytes(pending->bytes + start, placed->stored_bytes);
    return pending->length >= WRITE_BYTES ? write_pending(writer, err) : STATUS_OK;
}

uint64_t data_file_size(const DataFileWriter *writer)
{
    if (writer->footer.length == 0)
        return 0;
    return writer->written_bytes + writer->pending.length + writer->footer.length + sizeof(Trailer);
}

Status data_file_finish(DataFileWriter *writer, Error *err)
{
    Trailer trailer = {.file_id = writer->file_id,
                       .extent_count =
                           writer->footer.length / sizeof(ChunkInfo) / writer->column_count,
                       .column_count = writer->column_count,
                       .mark = data_mark};
    trailer.checksum = footer_checksum(&writer->footer, &trailer);
    buffer_append(&writer->pending, writer->footer.bytes, writer->footer.length);
    buffer_append(&writer->pending, &trailer, sizeof trailer);
    TRY(write_pending(writer, err));
    if (writer->is_durable) {
        TRY(file_sync(&writer->file, err));
        TRY(background_sync_end(&writer->sync, err));
        if (is_linked(writer))
            TRY(file_link_sync(&writer->file, err));
        TRY(directory_sync(writer->directory, err));
    }
    return file_close_checked(&writer->file, err);
}

void data_file_writer_destroy(DataFileWriter *writer)
{
    Error ignored;
    const Status status = background_sync_end(&writer->sync, &ignored);
    (void)status;
    file_close(&writer->file);
    buffer_destroy(&writer->pending);
    buffer_destroy(&writer->footer);
    for (size_t column = 0; column < writer->encoders.length / sizeof(ChunkEncoder); column++)
        chunk_encoder_destroy((ChunkEncoder *)writer->encoders.bytes + column);
    buffer_destroy(&writer->encoders);
}

Status data_file_read_footer(const File *file, uint64_t file_id, DataFileFooter *out, Error *err)
{
    *out = (DataFileFooter){0};
    uint64_t size;
    Trailer trailer;
    TRY(file_size(file, &size, err));
    if (size < sizeof trailer)
        return format_damage(err, file->path, "It is too short.");
    const uint64_t footer_end = size - sizeof trailer;
    TRY(file_read(file, footer_end, &trailer, sizeof trailer, err));
    TRY(format_check(&trailer.mark, &data_mark, file->path, err));
    if (trailer.column_count == 0 ||
        trailer.extent_count > footer_end / sizeof(ChunkInfo) / trailer.column_count)
        return format_damage(err, file->path, "Its footer does not fit in it.");

    const size_t length = trailer.extent_count * trailer.column_count * sizeof(ChunkInfo);
    TRY(memory_admit(length, err));
    TRY(file_read(file, footer_end - length, buffer_extend(&out->chunks, length), length, err));
    if (footer_checksum(&out->chunks, &trailer) != trailer.checksum)
        return format_damage(err, file->path, "The checksum of its footer is wrong.");
    if (trailer.file_id != file_id)
        return format_damage(err, file->path, "It was written under another name.");
    out->extent_count = trailer.extent_count;
    out->column_count = trailer.column_count;
    return STATUS_OK;
}

static Status read_checked(const File *file, const ChunkInfo *info, char *bytes, Error *err)
{
    TRY(file_read(file, info->offset, bytes, info->stored_bytes, err));
    if (hash_bytes(bytes, info->stored_bytes) != info->checksum)
        return format_damage(err, file->path, "The checksum of a column chunk is wrong.");
    return STATUS_OK;
}

Status data_file_read_chunk(const File *file, const ChunkInfo *info, char *block, Error *err)
{
    if (!info->is_encoded && info->stored_bytes == info->facts.cached_bytes)
        return read_checked(file, info, block, err);
    char *compressed = memory_allocate(info->stored_bytes);
    Status status = read_checked(file, info, compressed, err);
    if (status == STATUS_OK && !chunk_decode(info, (Text){compressed, info->stored_bytes}, block))
        status = format_damage(err, file->path, "A column chunk cannot be decompressed.");
    memory_free(compressed, info->stored_bytes);
    return status;
}
