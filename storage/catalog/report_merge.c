#include "storage/catalog/report_merge.h"

#include <stdlib.h>

enum { LAYOUT_OF_NEW_ROWS, LAYOUT_WITH_IDS };

typedef struct LoadedExtent {
    uint64_t sequence;
    uint64_t writer; /* one of its files */
    size_t position; /* in the report */
    ExtentRef extent;
    const ColumnFacts *facts;
} LoadedExtent;
typedef LIST(LoadedExtent) LoadedExtentList;

static int compare_loaded(const void *left_item, const void *right_item)
{
    const LoadedExtent *left = left_item;
    const LoadedExtent *right = right_item;
    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? -1 : 1;
    if (left->writer != right->writer)
        return left->writer < right->writer ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

static bool collect_extents(Arena *arena, const LoadReport *report, Summary *summary,
                            LoadedExtentList *loaded)
{
    const size_t count = report->extents.count;
    if (report->sequences.length != count * sizeof(uint64_t) ||
        report->extent_facts.length != count * summary->column_count * sizeof(ColumnFacts))
        return false;
    const uint64_t *sequences = (const uint64_t *)report->sequences.bytes;
    const ColumnFacts *facts = (const ColumnFacts *)report->extent_facts.bytes;
    for (size_t index = 0; index < count; index++) {
        LoadedExtent next = {sequences[index], report->extents.items[0].file_id, index,
                             report->extents.items[index], facts + index * summary->column_count};
        next.extent.layout = report->stores_ids ? LAYOUT_WITH_IDS : LAYOUT_OF_NEW_ROWS;
        LIST_APPEND(arena, loaded, next);
    }
    return summary_merge(summary, report->summary, MERGE_APPENDED);
}

static void add_layouts(Arena *arena, RowStore *store)
{
    uint32_t *places = ARENA_ARRAY(arena, uint32_t, store->column_count);
    for (uint32_t column = 0; column < store->column_count; column++)
        places[column] = column;
    LIST_APPEND(arena, &store->layouts, (Layout){places, NO_SOURCE});
    LIST_APPEND(arena, &store->layouts, (Layout){places, (uint32_t)store->column_count});
}

static bool merge_extents(Arena *arena, const LoadReportList *reports, SegmentChange *change)
{
    Summary summary = summary_create(change->store.column_count);
    LoadedExtentList loaded = {0};
    bool is_sound = true;
    FOR_EACH (report, reports)
        is_sound = is_sound && collect_extents(arena, report, &summary, &loaded);
    if (loaded.count > 0)
        qsort(loaded.items, loaded.count, sizeof *loaded.items, compare_loaded);
    FOR_EACH (next, &loaded) {
        next->extent.load_id = loaded.items[0].extent.file_id;
        LIST_APPEND(arena, &change->added, next->extent);
        summary_append_facts(&summary, next->facts);
    }
    add_layouts(arena, &change->store);
    change->summary = summary_pack(arena, &summary);
    summary_destroy(&summary);
    return is_sound;
}

static bool merge_patches(Arena *arena, const LoadReportList *reports, SegmentChange *change)
{
    Summary summary = summary_create(change->store.column_count);
    bool is_sound = true;
    FOR_EACH (report, reports) {
        const ExtentList patched = placed_patches_as_extents(arena, &report->patches);
        LIST_EXTEND(arena, &change->patched_extents, &patched);
        is_sound = is_sound && summary_merge(&summary, report->patch_summary, MERGE_APPENDED);
    }
    change->patch_summary = summary_pack(arena, &summary);
    summary_destroy(&summary);
    return is_sound;
}

Status reports_merge(Arena *arena, const LoadReportList *reports, SegmentChange *change,
                     ReportTotals *totals, Error *err)
{
    bool has_extents = false;
    bool has_patches = false;
    FOR_EACH (report, reports) {
        has_extents |= report->extents.count > 0;
        has_patches |= report->patches.count > 0;
        LIST_EXTEND(arena, &change->store.loose_rows, &report->loose_rows);
        change->store.deleted = row_set_union(arena, &change->store.deleted, &report->deleted);
        if (report->index_id != 0)
            continue;
        totals->patched = row_set_union(arena, &totals->patched, &report->patched);
        totals->target_count += report->target_count;
        totals->row_count += report->row_count;
    }
    if ((has_extents && !merge_extents(arena, reports, change)) ||
        (has_patches && !merge_patches(arena, reports, change)))
        return error_set(err, SQLSTATE_INTERNAL_ERROR, "a load described its file wrongly");
    return STATUS_OK;
}
