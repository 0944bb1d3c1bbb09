#include "storage/catalog/file_registry.h"

#include <stdlib.h>

typedef struct FileUse {
    uint64_t id;
    size_t holders;
} FileUse;

void file_registry_init(FileRegistry *registry)
{
    *registry = (FileRegistry){0};
    pthread_mutex_init(&registry->mutex, NULL);
}

void file_registry_destroy(FileRegistry *registry)
{
    pthread_mutex_destroy(&registry->mutex);
    buffer_destroy(&registry->uses);
    buffer_destroy(&registry->freed);
}

static size_t use_count(const FileRegistry *registry)
{
    return registry->uses.length / sizeof(FileUse);
}

/* The file's use, or NULL. *place is where it stands or belongs. */
static FileUse *locate(const FileRegistry *registry, uint64_t id, size_t *place)
{
    FileUse *uses = (FileUse *)registry->uses.bytes;
    size_t low = 0;
    for (size_t high = use_count(registry); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (uses[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    *place = low;
    return low < use_count(registry) && uses[low].id == id ? &uses[low] : NULL;
}

void file_registry_hold(FileRegistry *registry, const FileIdList *files)
{
    pthread_mutex_lock(&registry->mutex);
    FOR_EACH (id, files) {
        size_t place;
        FileUse *use = locate(registry, *id, &place);
        if (use == NULL) {
            buffer_extend(&registry->uses, sizeof *use);
            use = (FileUse *)registry->uses.bytes + place;
            memmove(use + 1, use, (use_count(registry) - 1 - place) * sizeof *use);
            *use = (FileUse){.id = *id};
        }
        use->holders++;
    }
    pthread_mutex_unlock(&registry->mutex);
}

void file_registry_release(FileRegistry *registry, const FileIdList *files)
{
    pthread_mutex_lock(&registry->mutex);
    FOR_EACH (id, files) {
        size_t place;
        FileUse *use = locate(registry, *id, &place);
        assert(use != NULL);
        if (--use->holders > 0)
            continue;
        buffer_append(&registry->freed, id, sizeof *id);
        registry->uses.length -= sizeof *use;
        memmove(use, use + 1, (use_count(registry) - place) * sizeof *use);
    }
    pthread_mutex_unlock(&registry->mutex);
}

bool file_registry_is_held(FileRegistry *registry, uint64_t id)
{
    size_t place;
    pthread_mutex_lock(&registry->mutex);
    const bool is_held = locate(registry, id, &place) != NULL;
    pthread_mutex_unlock(&registry->mutex);
    return is_held;
}

FileIdList file_registry_list(FileRegistry *registry, Arena *arena)
{
    FileIdList held = {0};
    pthread_mutex_lock(&registry->mutex);
    for (size_t index = 0; index < use_count(registry); index++)
        LIST_APPEND(arena, &held, ((const FileUse *)registry->uses.bytes)[index].id);
    pthread_mutex_unlock(&registry->mutex);
    return held;
}

FileIdList file_registry_take_freed(FileRegistry *registry, Arena *arena)
{
    FileIdList freed = {0};
    pthread_mutex_lock(&registry->mutex);
    const uint64_t *ids = (const uint64_t *)registry->freed.bytes;
    for (size_t index = 0, place; index < registry->freed.length / sizeof *ids; index++)
        if (locate(registry, ids[index], &place) == NULL)
            LIST_APPEND(arena, &freed, ids[index]);
    registry->freed.length = 0;
    pthread_mutex_unlock(&registry->mutex);
    return freed;
}

static int compare_ids(const void *left, const void *right)
{
    const uint64_t first = *(const uint64_t *)left;
    const uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

FileIdList extents_list_files(Arena *arena, const ExtentList *extents)
{
    FileIdList files = {0};
    FOR_EACH (extent, extents) {
        if (extent->file_id != LOOSE_FILE_ID)
            LIST_APPEND(arena, &files, extent->file_id);
        for (size_t index = 0; index < extent->patch_count; index++)
            LIST_APPEND(arena, &files, extent->patches[index].file_id);
    }
    if (files.count == 0)
        return files;
    qsort(files.items, files.count, sizeof *files.items, compare_ids);
    size_t kept = 1;
    for (size_t index = 1; index < files.count; index++)
        if (files.items[index] != files.items[kept - 1])
            files.items[kept++] = files.items[index];
    files.count = kept;
    return files;
}
