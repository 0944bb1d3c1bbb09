#include "storage/catalog/contents.h"

#include "common/memory.h"

#include <math.h>
#include <stdlib.h>

static Contents *start_contents(FileRegistry *registry, Summary summary)
{
    Contents *contents = memory_allocate_zeroed(sizeof *contents);
    contents->references = 1;
    contents->registry = registry;
    contents->summary = summary;
    pthread_mutex_init(&contents->estimates_mutex, NULL);
    return contents;
}

static Contents *finish_contents(Contents *contents)
{
    /* Without spare capacity, a copy of the list that somebody appends to moves first. */
    contents->extents.capacity = contents->extents.count;
    contents->files = extents_list_files(&contents->arena, &contents->extents);
    file_registry_hold(contents->registry, &contents->files);
    return contents;
}

Contents *contents_create(FileRegistry *registry, size_t column_count)
{
    return start_contents(registry, summary_create(column_count));
}

void contents_release(Contents *contents)
{
    if (contents == NULL || atomic_fetch_sub(&contents->references, 1) > 1)
        return;
    file_registry_release(contents->registry, &contents->files);
    pthread_mutex_destroy(&contents->estimates_mutex);
    summary_destroy(&contents->summary);
    arena_destroy(&contents->arena);
    memory_free(contents, sizeof *contents);
}

static uint32_t intern_layout(Contents *contents, Layout layout)
{
    const size_t bytes = contents->summary.column_count * sizeof *layout.places;
    FOR_EACH (known, &contents->layouts)
        if (known->id_place == layout.id_place && memcmp(known->places, layout.places, bytes) == 0)
            return (uint32_t)(known - contents->layouts.items);
    layout.places = arena_copy(&contents->arena, layout.places, bytes);
    LIST_APPEND(&contents->arena, &contents->layouts, layout);
    return (uint32_t)contents->layouts.count - 1;
}

static void add_extent(Contents *contents, ExtentRef extent, Layout layout)
{
    extent.layout = intern_layout(contents, layout);
    extent.number = (uint32_t)contents->extents.count;
    extent.patches = extent.patch_count == 0
                         ? NULL
                         : arena_copy(&contents->arena, extent.patches,
                                      extent.patch_count * sizeof *extent.patches);
    LIST_APPEND(&contents->arena, &contents->extents, extent);
    contents->row_count += extent.row_count;
    contents->disk_bytes += extent_disk_bytes(&extent);
}

static int compare_places(const void *left_item, const void *right_item)
{
    const ExtentRef *left = left_item;
    const ExtentRef *right = right_item;
    if (left->file_id != right->file_id)
        return left->file_id < right->file_id ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static ExtentList sorted_by_place(Arena *arena, const ExtentList *extents)
{
    ExtentList sorted = {0};
    LIST_EXTEND(arena, &sorted, extents);
    if (sorted.count > 0)
        qsort(sorted.items, sorted.count, sizeof *sorted.items, compare_places);
    return sorted;
}

/* Those of the sorted extents that lie where `extent` does. */
static ExtentList find_same_place(const ExtentList *sorted, const ExtentRef *extent)
{
    ExtentRef *first = sorted->count == 0 ? NULL
                                          : bsearch(extent, sorted->items, sorted->count,
                                                    sizeof *extent, compare_places);
    if (first == NULL)
        return (ExtentList){0};
    while (first > sorted->items && compare_places(first - 1, extent) == 0)
        first--;
    ExtentList found = {.items = first};
    while (first + found.count < sorted->items + sorted->count &&
           compare_places(first + found.count, extent) == 0)
        found.count++;
    return found;
}

typedef LIST(ColumnPatch) PatchList;

static void put_patch(Arena *arena, PatchList *patches, ColumnPatch patch)
{
    FOR_EACH (known, patches) {
        if (known->column == patch.column) {
            *known = patch;
            return;
        }
    }
    LIST_APPEND(arena, patches, patch);
}

static ExtentRef with_patches(Arena *arena, ExtentRef extent, const ExtentList *patched)
{
    PatchList patches = {0};
    for (size_t index = 0; index < extent.patch_count; index++)
        LIST_APPEND(arena, &patches, extent.patches[index]);
    FOR_EACH (newer, patched)
        for (size_t index = 0; index < newer->patch_count; index++)
            put_patch(arena, &patches, newer->patches[index]);
    extent.patches = patches.items;
    extent.patch_count = (uint32_t)patches.count;
    return extent;
}

static void add_new_extents(Contents *contents, const SegmentChange *change)
{
    FOR_EACH (extent, &change->added)
        add_extent(contents, *extent, change->store.layouts.items[extent->layout]);
}

typedef struct Splice {
    size_t removed_count, patched_count;
    bool is_contiguous;
} Splice;

/* Moved rows go where the first removed extent was, and other new ones last. */
static Splice splice_extents(Arena *scratch, Contents *contents, const Contents *source,
                             const SegmentChange *change)
{
    const ExtentList removed = sorted_by_place(scratch, &change->removed);
    const ExtentList patched = sorted_by_place(scratch, &change->patched_extents);
    Splice splice = {.is_contiguous = true};
    bool follows_removed = false;
    FOR_EACH (extent, &source->extents) {
        const bool is_removed = change->removes_all || find_same_place(&removed, extent).count > 0;
        if (is_removed && splice.removed_count++ > 0)
            splice.is_contiguous &= follows_removed;
        else if (is_removed && change->is_moved)
            add_new_extents(contents, change);
        follows_removed = is_removed;
        if (is_removed)
            continue;
        const ExtentList patches = find_same_place(&patched, extent);
        splice.patched_count += patches.count;
        add_extent(contents, with_patches(scratch, *extent, &patches),
                   source->layouts.items[extent->layout]);
    }
    if (splice.removed_count == 0 || !change->is_moved)
        add_new_extents(contents, change);
    return splice;
}

static bool update_summary(Summary *summary, const SegmentChange *change, Splice splice,
                           bool is_emptied)
{
    const bool stays_in_place = change->is_moved && splice.removed_count > 0 && !is_emptied;
    if (!summary_merge(summary, change->summary, stays_in_place ? MERGE_MOVED : MERGE_APPENDED) ||
        !summary_merge(summary, change->patch_summary, MERGE_PATCHED) ||
        !summary_merge(summary, change->estimates, MERGE_MEASURED))
        return false;
    if (change->is_unordered ||
        (stays_in_place && (!splice.is_contiguous || change->removed_loose.count > 0)))
        for (size_t column = 0; column < summary->column_count; column++)
            summary->facts[column].order = ORDER_NONE;
    return true;
}

Contents *contents_change(const Contents *source, const TableColumnList *columns,
                          const SegmentChange *change)
{
    if (change->added.count > 0 &&
        (change->store.layouts.count == 0 || change->store.column_count != columns->count))
        return NULL;
    const bool is_emptied = change->removes_all || change->removed.count == source->extents.count;
    Contents *contents = start_contents(
        source->registry, is_emptied ? summary_create(columns->count)
                                     : summary_copy(&source->summary, columns, NULL, (Text){0}, 0));
    Arena scratch = {0};
    const Splice splice = splice_extents(&scratch, contents, source, change);
    arena_destroy(&scratch);
    if ((change->removes_all || splice.removed_count == change->removed.count) &&
        splice.patched_count == change->patched_extents.count &&
        update_summary(&contents->summary, change, splice, is_emptied))
        return finish_contents(contents);
    contents_release(contents);
    return NULL;
}

static void add_reshaped_extent(Arena *scratch, Contents *contents, ExtentRef extent, Layout layout,
                                const Reshaping *reshaping)
{
    uint32_t *places = ARENA_ARRAY(scratch, uint32_t, reshaping->columns->count);
    PatchList patches = {0};
    for (uint32_t column = 0; column < reshaping->columns->count; column++) {
        const uint32_t source = reshaping->sources[column];
        places[column] = source == NO_SOURCE ? NO_SOURCE : layout.places[source];
        for (size_t index = 0; index < extent.patch_count; index++) {
            ColumnPatch patch = extent.patches[index];
            patch.column = column;
            if (extent.patches[index].column == source)
                LIST_APPEND(scratch, &patches, patch);
        }
    }
    extent.patches = patches.items;
    extent.patch_count = (uint32_t)patches.count;
    add_extent(contents, extent, (Layout){places, layout.id_place});
}

Contents *contents_reshape(const Contents *source, const Reshaping *reshaping)
{
    Contents *contents = start_contents(
        source->registry, summary_copy(&source->summary, reshaping->columns, reshaping->sources,
                                       reshaping->defaults, source->row_count));
    Arena scratch = {0};
    FOR_EACH (extent, &source->extents) {
        arena_reset(&scratch);
        add_reshaped_extent(&scratch, contents, *extent, source->layouts.items[extent->layout],
                            reshaping);
    }
    arena_destroy(&scratch);
    return finish_contents(contents);
}

ContentsEstimates contents_estimates(Contents *contents, const TableColumnList *columns)
{
    ContentsEstimates *estimates = &contents->estimates;
    pthread_mutex_lock(&contents->estimates_mutex);
    if (estimates->distinct_counts == NULL) {
        estimates->distinct_counts = ARENA_ARRAY(&contents->arena, double, columns->count);
        for (size_t column = 0; column < columns->count; column++)
            estimates->distinct_counts[column] =
                round(sketch_estimate(&contents->summary.sketches[column]));
        estimates->sample = sample_batch(&contents->arena, &contents->summary.sample, columns);
    }
    pthread_mutex_unlock(&contents->estimates_mutex);
    return *estimates;
}
