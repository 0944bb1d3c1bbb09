#include "storage/extents/load_report.h"

#include "proto/stored_codec.h"

ExtentList placed_patches_as_extents(Arena *arena, const PlacedPatchList *patches)
{
    ExtentList extents = {0};
    FOR_EACH (placed, patches)
        LIST_APPEND(arena, &extents,
                    (ExtentRef){.file_id = placed->file_id,
                                .index = placed->index,
                                .patch_count = 1,
                                .patches = &placed->patch});
    return extents;
}

Text load_report_pack(Arena *arena, const LoadReport *report)
{
    const RowStore store = {.loose_rows = report->loose_rows, .deleted = report->deleted};
    const ExtentList patched_extents = placed_patches_as_extents(arena, &report->patches);
    Stored__LoadReport stored = STORED__LOAD_REPORT__INIT;
    stored.index_id = report->index_id;
    stored.rows = stored_rows_encode(arena, &report->extents, &store);
    stored.stores_ids = report->stores_ids;
    stored.sequences = protobuf_bytes(report->sequences);
    stored.extent_facts = protobuf_bytes(report->extent_facts);
    stored.summary = protobuf_bytes(report->summary);
    stored.patched_extents =
        stored_extents_encode(arena, &patched_extents, &stored.n_patched_extents);
    stored.patched = protobuf_bytes(row_set_pack(arena, &report->patched));
    stored.patch_summary = protobuf_bytes(report->patch_summary);
    stored.target_count = report->target_count;
    stored.row_count = report->row_count;
    return protobuf_pack_text(arena, &stored.base);
}

bool load_report_unpack(Arena *arena, Text bytes, LoadReport *out)
{
    const Stored__LoadReport *stored =
        protobuf_unpack(arena, &stored__load_report__descriptor, bytes);
    RowStore store;
    *out = (LoadReport){0};
    if (stored == NULL || !stored_rows_decode(arena, stored->rows, &out->extents, &store))
        return false;
    out->index_id = stored->index_id;
    out->stores_ids = stored->stores_ids != 0;
    out->sequences = protobuf_text(stored->sequences);
    out->extent_facts = protobuf_text(stored->extent_facts);
    out->summary = protobuf_text(stored->summary);
    out->loose_rows = store.loose_rows;
    out->deleted = store.deleted;
    out->patch_summary = protobuf_text(stored->patch_summary);
    out->target_count = stored->target_count;
    out->row_count = stored->row_count;
    const ExtentList patched_extents =
        stored_extents_decode(arena, stored->patched_extents, stored->n_patched_extents);
    FOR_EACH (extent, &patched_extents)
        for (size_t index = 0; index < extent->patch_count; index++)
            LIST_APPEND(arena, &out->patches,
                        (PlacedPatch){extent->file_id, extent->index, extent->patches[index]});
    return row_set_unpack(arena, protobuf_text(stored->patched), &out->patched);
}
