#include "storage/catalog/change.h"

#include "proto/stored_codec.h"
#include "storage/transactions/transaction.h"

static_assert(CHANGE_EDIT == 4 && ENTRY_VIEW == 0 && ENTRY_CALIBRATION == 3,
              "these numbers are stored, so add enumerators only at the end");

/* Optional fields are left out while empty, which keeps the records of small commits short. */
static ProtobufCBinaryData optional_bytes(Text text, protobuf_c_boolean *is_present)
{
    *is_present = text.length > 0;
    return protobuf_bytes(text);
}

static void encode_segment(Arena *arena, const SegmentChange *change, Stored__SegmentChange *stored)
{
    stored->index_id = change->index_id;
    stored->has_removes_all = stored->removes_all = change->removes_all;
    stored->has_is_moved = stored->is_moved = change->is_moved;
    stored->has_is_unordered = stored->is_unordered = change->is_unordered;
    stored->removed = stored_extents_encode(arena, &change->removed, &stored->n_removed);
    stored->removed_loose =
        optional_bytes(row_set_pack(arena, &change->removed_loose), &stored->has_removed_loose);
    stored->purged = optional_bytes(row_set_pack(arena, &change->purged), &stored->has_purged);
    stored->added = stored_rows_encode(arena, &change->added, &change->store);
    stored->summary = optional_bytes(change->summary, &stored->has_summary);
    stored->patched_extents =
        stored_extents_encode(arena, &change->patched_extents, &stored->n_patched_extents);
    stored->patch_summary = optional_bytes(change->patch_summary, &stored->has_patch_summary);
    stored->estimates = optional_bytes(change->estimates, &stored->has_estimates);
}

static bool unpack_segment(Arena *arena, Text bytes, SegmentChange *out)
{
    TextList summary = {0};
    const Stored__SegmentChange *stored = protobuf_unpack_without(
        arena, &stored__segment_change__descriptor, bytes, "summary", &summary);
    if (stored == NULL)
        return false;
    *out = (SegmentChange){.index_id = stored->index_id,
                           .removes_all = stored->removes_all != 0,
                           .is_moved = stored->is_moved != 0,
                           .is_unordered = stored->is_unordered != 0,
                           .summary = summary.count > 0 ? summary.items[0] : text_of(""),
                           .estimates = protobuf_text(stored->estimates),
                           .patch_summary = protobuf_text(stored->patch_summary)};
    out->removed = stored_extents_decode(arena, stored->removed, stored->n_removed);
    out->patched_extents =
        stored_extents_decode(arena, stored->patched_extents, stored->n_patched_extents);
    return row_set_unpack(arena, protobuf_text(stored->removed_loose), &out->removed_loose) &&
           row_set_unpack(arena, protobuf_text(stored->purged), &out->purged) &&
           stored_rows_decode(arena, stored->added, &out->added, &out->store);
}

Text change_pack(Arena *arena, const Change *change)
{
    Stored__Change stored = STORED__CHANGE__INIT;
    stored.kind = change->kind;
    stored.id = change->id;
    stored.changed_at = change->changed_at;
    stored.has_space = stored.has_degree = stored.has_analyzed_at = change->kind != CHANGE_EDIT;
    stored.space = change->space;
    stored.degree = change->degree;
    stored.analyzed_at = change->analyzed_at;
    stored.name = optional_bytes(change->name, &stored.has_name);
    stored.value = optional_bytes(change->value, &stored.has_value);
    stored.n_sources = change->sources.count;
    stored.sources = change->sources.items;
    stored.segments =
        protobuf_new_list(arena, &stored__segment_change__descriptor, change->segments.count);
    FOR_EACH (segment, &change->segments)
        encode_segment(arena, segment, stored.segments[stored.n_segments++]);
    return protobuf_pack_text(arena, &stored.base);
}

bool change_unpack(Arena *arena, Text bytes, Change *out)
{
    TextList segments = {0};
    const Stored__Change *stored =
        protobuf_unpack_without(arena, &stored__change__descriptor, bytes, "segments", &segments);
    if (stored == NULL || stored->kind > CHANGE_EDIT)
        return false;
    const size_t count = segments.count;
    *out = (Change){.kind = (ChangeKind)stored->kind,
                    .id = stored->id,
                    .space = stored->space,
                    .degree = stored->degree,
                    .changed_at = stored->changed_at,
                    .analyzed_at = stored->analyzed_at,
                    .name = protobuf_text(stored->name),
                    .value = protobuf_text(stored->value),
                    .sources = {stored->sources, stored->n_sources, stored->n_sources},
                    .segments = {ARENA_ARRAY(arena, SegmentChange, count), count, count}};
    for (size_t index = 0; index < count; index++)
        if (!unpack_segment(arena, segments.items[index], &out->segments.items[index]))
            return false;
    return true;
}

Text commit_record_pack(Arena *arena, const CommitRecord *record)
{
    Stored__Commit stored = STORED__COMMIT__INIT;
    stored.highest_id = record->counters.highest_id;
    stored.next_file_id = record->counters.next_file_id;
    stored.next_loose_id = record->counters.next_loose_id;
    stored.changes = ARENA_ARRAY(arena, ProtobufCBinaryData, record->changes.count);
    FOR_EACH (change, &record->changes)
        stored.changes[stored.n_changes++] = protobuf_bytes(*change);
    return protobuf_pack_text(arena, &stored.base);
}

bool commit_record_unpack(Arena *arena, Text bytes, CommitRecord *out)
{
    *out = (CommitRecord){0};
    const Stored__Commit *stored = protobuf_unpack_without(arena, &stored__commit__descriptor,
                                                           bytes, "changes", &out->changes);
    if (stored == NULL)
        return false;
    out->counters = (IdCounters){stored->highest_id, stored->next_file_id, stored->next_loose_id};
    return true;
}
