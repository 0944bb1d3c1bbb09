#include "storage/extents/stored_ids.h"

#include "storage/extents/data_file.h"
#include "storage/format.h"

typedef struct IdReader {
    const char *directory;
    Arena scratch;
    uint64_t file_id;
    File file;
    DataFileFooter footer;
} IdReader;

static Status open_file(IdReader *reader, uint64_t file_id, Error *err)
{
    if (reader->file_id == file_id)
        return STATUS_OK;
    file_close(&reader->file);
    buffer_destroy(&reader->footer.chunks);
    reader->file_id = file_id;
    TRY(file_open(data_file_path(&reader->scratch, reader->directory, file_id), FILE_READ,
                  &reader->file, err));
    return data_file_read_footer(&reader->file, file_id, &reader->footer, err);
}

static Status read_ids(IdReader *reader, const ExtentRef *extent, uint32_t place, const RowId **out,
                       Error *err)
{
    arena_reset(&reader->scratch);
    TRY(open_file(reader, extent->file_id, err));
    const ChunkInfo *info = data_file_find_chunk(&reader->footer, extent->index, place);
    if (info == NULL || info->facts.value_count != extent->row_count)
        return format_damage(err, reader->file.path, "It is not what the catalog describes.");
    char *block = arena_allocate(&reader->scratch, chunk_block_bytes(info));
    TRY(data_file_read_chunk(&reader->file, info, block, err));
    const Vector ids = chunk_vector(info, block);
    *out = vector_integers(&reader->scratch, &ids, extent->row_count, sizeof(RowId));
    return STATUS_OK;
}

static Status add_extent(IdReader *reader, Arena *arena, const RowStore *store,
                         const ExtentRef *extent, RowSet *set, Error *err)
{
    if (extent->file_id == LOOSE_FILE_ID) {
        for (size_t row = 0; row < extent->row_count; row++)
            row_set_add(arena, set, &store->loose_rows.items[extent->index + row].id, 1);
    } else if (extent->most_id - extent->least_id + 1 == extent->row_count) {
        row_set_add_range(arena, set, extent->least_id, extent->row_count);
    } else {
        const RowId *ids;
        TRY(read_ids(reader, extent, store->layouts.items[extent->layout].id_place, &ids, err));
        row_set_add(arena, set, ids, extent->row_count);
    }
    return STATUS_OK;
}

Status stored_ids_read(Arena *arena, const char *directory, const RowStore *store,
                       const ExtentList *extents, RowSet *out, Error *err)
{
    IdReader reader = {.directory = directory};
    Status status = STATUS_OK;
    *out = (RowSet){0};
    for (size_t index = 0; index < extents->count && status == STATUS_OK; index++)
        status = add_extent(&reader, arena, store, &extents->items[index], out, err);
    file_close(&reader.file);
    buffer_destroy(&reader.footer.chunks);
    arena_destroy(&reader.scratch);
    return status;
}
