#include "storage/extents/file_usage.h"

#include "storage/catalog/file_registry.h"
#include "storage/extents/data_file.h"

#include <stdlib.h>

typedef struct ChunkPlace {
    uint32_t extent, column;
} ChunkPlace;
typedef LIST(ChunkPlace) ChunkPlaceList;

static int compare_ids(const void *id, const void *item)
{
    const uint64_t left = *(const uint64_t *)id;
    const uint64_t right = ((const FileUsage *)item)->id;
    return (left > right) - (left < right);
}

const FileUsage *file_usage_find(const FileUsageList *files, uint64_t id)
{
    return bsearch(&id, files->items, files->count, sizeof *files->items, compare_ids);
}

static bool is_patched(const ExtentRef *extent, uint32_t column)
{
    for (size_t index = 0; index < extent->patch_count; index++)
        if (extent->patches[index].column == column)
            return true;
    return false;
}

/* `chunks` has a list for each of the files. */
static void list_chunks(Arena *arena, const RowStore *store, const ExtentRef *extent,
                        const FileUsageList *files, ChunkPlaceList *chunks)
{
    const Layout *layout = &store->layouts.items[extent->layout];
    ChunkPlaceList *own = &chunks[file_usage_find(files, extent->file_id) - files->items];
    for (uint32_t column = 0; column < store->column_count; column++)
        if (!is_patched(extent, column))
            LIST_APPEND(arena, own, (ChunkPlace){extent->index, layout->places[column]});
    LIST_APPEND(arena, own, (ChunkPlace){extent->index, layout->id_place});
    for (size_t index = 0; index < extent->patch_count; index++) {
        const ColumnPatch *patch = &extent->patches[index];
        LIST_APPEND(arena, &chunks[file_usage_find(files, patch->file_id) - files->items],
                    (ChunkPlace){patch->index, 0});
    }
}

static Status measure_file(const File *file, const ChunkPlaceList *chunks, FileUsage *usage,
                           Error *err)
{
    TRY(file_size(file, &usage->bytes, err));
    DataFileFooter footer;
    const Status status = data_file_read_footer(file, usage->id, &footer, err);
    FOR_EACH (place, chunks) {
        const ChunkInfo *chunk = data_file_find_chunk(&footer, place->extent, place->column);
        usage->used_bytes += chunk != NULL ? chunk->stored_bytes + sizeof *chunk : 0;
    }
    buffer_destroy(&footer.chunks);
    return status;
}

Status file_usage_measure(Arena *arena, const char *directory, const Table *segment,
                          FileUsageList *out, Error *err)
{
    ExtentList extents = {0};
    FOR_EACH (extent, &segment->extents)
        if (extent->file_id != LOOSE_FILE_ID)
            LIST_APPEND(arena, &extents, *extent);
    const FileIdList ids = extents_list_files(arena, &extents);
    *out = (FileUsageList){0};
    FOR_EACH (id, &ids)
        LIST_APPEND(arena, out, (FileUsage){.id = *id});
    ChunkPlaceList *chunks = ARENA_ZEROED(arena, ChunkPlaceList, ids.count);
    FOR_EACH (extent, &extents)
        list_chunks(arena, &segment->store, extent, out, chunks);
    FOR_EACH (usage, out) {
        File file;
        TRY(file_open(data_file_path(arena, directory, usage->id), FILE_READ, &file, err));
        const Status status = measure_file(&file, &chunks[usage - out->items], usage, err);
        file_close(&file);
        TRY(status);
    }
    return STATUS_OK;
}
