#include "proto/stored_codec.h"

static void encode_extent(Arena *arena, const ExtentRef *extent, Stored__Extent *stored)
{
    stored->file_id = extent->file_id;
    stored->index = extent->index;
    stored->row_count = extent->row_count;
    stored->least_id = extent->least_id;
    stored->most_id = extent->most_id;
    stored->first_key = extent->first_key;
    stored->last_key = extent->last_key;
    stored->bytes = extent->bytes;
    stored->load_id = extent->load_id;
    stored->partition = extent->partition;
    stored->layout = extent->layout;
    stored->number = extent->number;
    stored->n_patches = extent->patch_count;
    stored->patches = protobuf_new_list(arena, &stored__patch__descriptor, extent->patch_count);
    for (size_t index = 0; index < extent->patch_count; index++) {
        stored->patches[index]->file_id = extent->patches[index].file_id;
        stored->patches[index]->index = extent->patches[index].index;
        stored->patches[index]->column = extent->patches[index].column;
        stored->patches[index]->bytes = extent->patches[index].bytes;
    }
}

static ExtentRef decode_extent(Arena *arena, const Stored__Extent *stored)
{
    ColumnPatch *patches = ARENA_ARRAY(arena, ColumnPatch, stored->n_patches);
    for (size_t index = 0; index < stored->n_patches; index++) {
        const Stored__Patch *patch = stored->patches[index];
        patches[index] = (ColumnPatch){patch->file_id, patch->bytes, patch->index, patch->column};
    }
    return (ExtentRef){.file_id = stored->file_id,
                       .index = stored->index,
                       .row_count = stored->row_count,
                       .least_id = stored->least_id,
                       .most_id = stored->most_id,
                       .first_key = stored->first_key,
                       .last_key = stored->last_key,
                       .bytes = stored->bytes,
                       .load_id = stored->load_id,
                       .partition = stored->partition,
                       .layout = stored->layout,
                       .number = stored->number,
                       .patch_count = (uint32_t)stored->n_patches,
                       .patches = patches};
}

Stored__Extent **stored_extents_encode(Arena *arena, const ExtentList *extents, size_t *count)
{
    Stored__Extent **stored = protobuf_new_list(arena, &stored__extent__descriptor, extents->count);
    for (size_t index = 0; index < extents->count; index++)
        encode_extent(arena, &extents->items[index], stored[index]);
    *count = extents->count;
    return stored;
}

ExtentList stored_extents_decode(Arena *arena, Stored__Extent *const *stored, size_t count)
{
    const ExtentList extents = {ARENA_ARRAY(arena, ExtentRef, count), count, count};
    for (size_t index = 0; index < count; index++)
        extents.items[index] = decode_extent(arena, stored[index]);
    return extents;
}

Stored__Rows *stored_rows_encode(Arena *arena, const ExtentList *extents, const RowStore *store)
{
    Stored__Rows *stored = protobuf_new(arena, &stored__rows__descriptor);
    stored->extents = stored_extents_encode(arena, extents, &stored->n_extents);
    stored->layouts = protobuf_new_list(arena, &stored__layout__descriptor, store->layouts.count);
    FOR_EACH (layout, &store->layouts) {
        Stored__Layout *next = stored->layouts[stored->n_layouts++];
        next->n_places = store->column_count;
        next->places = (uint32_t *)layout->places;
        next->id_place = layout->id_place;
    }
    stored->loose_rows =
        protobuf_new_list(arena, &stored__loose_row__descriptor, store->loose_rows.count);
    FOR_EACH (row, &store->loose_rows) {
        Stored__LooseRow *next = stored->loose_rows[stored->n_loose_rows++];
        next->id = row->id;
        next->partition = row->partition;
        next->values = protobuf_bytes(row->values);
    }
    stored->deleted = protobuf_bytes(row_set_pack(arena, &store->deleted));
    stored->missing_values = protobuf_bytes(store->missing_values);
    stored->column_count = (uint32_t)store->column_count;
    return stored;
}

static bool is_extent_within(const ExtentRef *extent, const RowStore *store)
{
    if (extent->file_id == LOOSE_FILE_ID)
        return (uint64_t)extent->index + extent->row_count <= store->loose_rows.count;
    return extent->layout < MAX(store->layouts.count, 1);
}

bool stored_rows_decode(Arena *arena, const Stored__Rows *stored, ExtentList *extents,
                        RowStore *store)
{
    *extents = stored_extents_decode(arena, stored->extents, stored->n_extents);
    *store = (RowStore){.column_count = stored->column_count,
                        .missing_values = protobuf_text(stored->missing_values)};
    for (size_t index = 0; index < stored->n_layouts; index++) {
        const Stored__Layout *layout = stored->layouts[index];
        if (layout->n_places != store->column_count)
            return false;
        LIST_APPEND(arena, &store->layouts, (Layout){layout->places, layout->id_place});
    }
    for (size_t index = 0; index < stored->n_loose_rows; index++) {
        const Stored__LooseRow *row = stored->loose_rows[index];
        LIST_APPEND(arena, &store->loose_rows,
                    (LooseRow){row->id, row->partition, protobuf_text(row->values)});
    }
    FOR_EACH (extent, extents)
        if (!is_extent_within(extent, store))
            return false;
    return row_set_unpack(arena, protobuf_text(stored->deleted), &store->deleted);
}
