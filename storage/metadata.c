#include "storage/metadata.h"

#include "proto/protobuf.h"
#include "proto/stored.pb-c.h"
#include "storage/transaction.h"

#include <stdlib.h>

static_assert(TYPE_BOOLEAN == 1 && TYPE_DECIMAL == 5 && TYPE_TIMESTAMP == 9 && TYPE_BINARY == 15 &&
                  CLASS_TEXT == 2 && FORM_PACKED == 3 && FORM_CODED == 4 && CHANGE_DROP == 3 &&
                  CHANGE_ANALYZE == 5 && ENTRY_CALIBRATION == 3,
              "these numbers are stored, so add enumerators only at the end");

static ProtobufCBinaryData binary_of(const void *bytes, size_t length)
{
    return (ProtobufCBinaryData){length, (uint8_t *)bytes};
}

static Text text_of_binary(ProtobufCBinaryData binary)
{
    return binary.len == 0 ? text_of("") : (Text){(const char *)binary.data, binary.len};
}

static const char *string_of_binary(Arena *arena, ProtobufCBinaryData binary)
{
    return arena_string(arena, text_of_binary(binary).bytes, binary.len);
}

static Text pack_message(Arena *arena, const ProtobufCMessage *message)
{
    uint8_t *bytes = arena_allocate(arena, protobuf_c_message_get_packed_size(message));
    return (Text){(const char *)bytes, protobuf_c_message_pack(message, bytes)};
}

static Stored__Contents *encode_contents(Arena *arena, const Contents *contents)
{
    Stored__Contents *stored = protobuf_new(arena, &stored__contents__descriptor);
    const ExtentList extents = contents_extents(contents);
    stored->n_extents = extents.count;
    stored->extents = protobuf_new_list(arena, &stored__extent__descriptor, extents.count);
    for (size_t index = 0; index < extents.count; index++) {
        stored->extents[index]->file_id = extents.items[index].file_id;
        stored->extents[index]->index = extents.items[index].index;
        stored->extents[index]->row_count = extents.items[index].row_count;
    }

    stored->disk_bytes = contents->disk_bytes;
    stored->facts = binary_of(contents->facts, contents->column_count * sizeof(ColumnFacts));
    stored->n_sketches = contents->column_count;
    stored->sketches = ARENA_ARRAY(arena, ProtobufCBinaryData, contents->column_count);
    for (size_t column = 0; column < contents->column_count; column++) {
        const Text packed = sketch_pack(arena, &contents->sketches[column]);
        stored->sketches[column] = binary_of(packed.bytes, packed.length);
    }

    stored->n_sample = sample_row_count(&contents->sample);
    stored->sample = protobuf_new_list(arena, &stored__sample_row__descriptor, stored->n_sample);
    for (size_t index = 0; index < stored->n_sample; index++) {
        const SampleRow *row = &sample_rows(&contents->sample)[index];
        stored->sample[index]->priority = row->priority;
        stored->sample[index]->values = binary_of(row->bytes, row->length);
    }
    return stored;
}

static ExtentRef decode_extent(const Stored__Extent *extent)
{
    return (ExtentRef){extent->file_id, extent->index, extent->row_count};
}

/* The statistics that do not depend on the order of the rows. */
static void merge_unordered(Contents *contents, const Stored__Contents *stored)
{
    contents->disk_bytes += stored->disk_bytes;
    for (size_t column = 0; column < contents->column_count; column++)
        sketch_merge_packed(&contents->sketches[column], text_of_binary(stored->sketches[column]));
    for (size_t index = 0; index < stored->n_sample; index++)
        contents->has_new_sample |= sample_offer(&contents->sample, stored->sample[index]->priority,
                                                 text_of_binary(stored->sample[index]->values));
}

Text file_description_pack(Arena *arena, const FileDescription *description)
{
    Stored__FileDescription stored = STORED__FILE_DESCRIPTION__INIT;
    stored.contents = encode_contents(arena, &description->contents);
    stored.n_sequences = description->sequences.length / sizeof(uint64_t);
    stored.sequences = (uint64_t *)description->sequences.bytes;
    stored.extent_facts =
        binary_of(description->extent_facts.bytes, description->extent_facts.length);
    return pack_message(arena, &stored.base);
}

typedef struct LoadedExtent {
    uint64_t sequence;
    ExtentRef extent;
    const ColumnFacts *facts;
} LoadedExtent;

static int compare_loaded(const void *left_item, const void *right_item)
{
    const LoadedExtent *left = left_item;
    const LoadedExtent *right = right_item;
    if (left->sequence != right->sequence)
        return left->sequence < right->sequence ? -1 : 1;
    if (left->extent.file_id != right->extent.file_id)
        return left->extent.file_id < right->extent.file_id ? -1 : 1;
    return (left->extent.index > right->extent.index) - (left->extent.index < right->extent.index);
}

static bool is_description_whole(const Stored__FileDescription *file, size_t column_count)
{
    return file != NULL && file->contents->n_sketches == column_count &&
           file->n_sequences == file->contents->n_extents &&
           file->extent_facts.len == file->n_sequences * column_count * sizeof(ColumnFacts);
}

Status file_descriptions_merge(Arena *scratch, const Text *files, size_t count, Contents *contents,
                               Error *err)
{
    LIST(LoadedExtent) loaded = {0};
    for (size_t index = 0; index < count; index++) {
        const Stored__FileDescription *file =
            protobuf_unpack(scratch, &stored__file_description__descriptor, files[index]);
        if (!is_description_whole(file, contents->column_count))
            return error_set(err, SQLSTATE_INTERNAL_ERROR, "a load described its file wrongly");
        merge_unordered(contents, file->contents);
        const ColumnFacts *facts = (const ColumnFacts *)file->extent_facts.data;
        for (size_t extent = 0; extent < file->n_sequences; extent++)
            LIST_APPEND(scratch, &loaded,
                        (LoadedExtent){file->sequences[extent],
                                       decode_extent(file->contents->extents[extent]),
                                       facts + extent * contents->column_count});
    }
    if (loaded.count > 0)
        qsort(loaded.items, loaded.count, sizeof *loaded.items, compare_loaded);
    FOR_EACH (next, &loaded) {
        contents_add_extent(contents, next->extent);
        contents_append_facts(contents, next->facts);
    }
    return STATUS_OK;
}

static void encode_column(const TableColumn *column, Stored__Column *stored)
{
    stored->name = binary_of(column->name, strlen(column->name));
    stored->type_id = column->type.id;
    stored->precision = column->type.precision;
    stored->scale = column->type.scale;
    stored->trims_zeros = column->type.trims_zeros;
    stored->max_length = column->type.max_length;
    stored->is_required = column->is_required;
}

static TableColumn decode_column(Arena *arena, const Stored__Column *stored)
{
    return (TableColumn){.name = string_of_binary(arena, stored->name),
                         .type = {.id = (TypeId)stored->type_id,
                                  .precision = (uint8_t)stored->precision,
                                  .scale = (uint8_t)stored->scale,
                                  .trims_zeros = stored->trims_zeros != 0,
                                  .max_length = stored->max_length},
                         .is_required = stored->is_required != 0};
}

Text change_record_pack(Arena *arena, const ChangeRecord *record, const Contents *rows)
{
    Stored__Change stored = STORED__CHANGE__INIT;
    stored.kind = record->kind;
    stored.space = record->space;
    stored.name = binary_of(record->name, strlen(record->name));
    stored.id = record->id;
    stored.value = binary_of(record->value, strlen(record->value));
    stored.degree = record->degree;
    stored.changed_at = record->changed_at;
    stored.analyzed_at = record->analyzed_at;
    stored.n_columns = record->columns.count;
    stored.columns = protobuf_new_list(arena, &stored__column__descriptor, stored.n_columns);
    for (size_t column = 0; column < stored.n_columns; column++)
        encode_column(&record->columns.items[column], stored.columns[column]);
    stored.contents = encode_contents(arena, rows);
    return pack_message(arena, &stored.base);
}

bool change_record_unpack(Arena *arena, Text bytes, ChangeRecord *out)
{
    const Stored__Change *stored = protobuf_unpack(arena, &stored__change__descriptor, bytes);
    if (stored == NULL || stored->kind > CHANGE_ANALYZE ||
        stored->contents->facts.len != stored->contents->n_sketches * sizeof(ColumnFacts))
        return false;
    *out = (ChangeRecord){.kind = (ChangeKind)stored->kind,
                          .space = stored->space,
                          .name = string_of_binary(arena, stored->name),
                          .id = stored->id,
                          .value = string_of_binary(arena, stored->value),
                          .degree = stored->degree,
                          .changed_at = stored->changed_at,
                          .analyzed_at = stored->analyzed_at,
                          .column_count = stored->contents->n_sketches,
                          .contents = stored->contents};
    for (size_t column = 0; column < stored->n_columns; column++) {
        const uint32_t type_id = stored->columns[column]->type_id;
        if (type_id >= TYPE_ID_COUNT || type_id == TYPE_ARRAY)
            return false;
        LIST_APPEND(arena, &out->columns, decode_column(arena, stored->columns[column]));
    }
    return true;
}

void change_record_add_rows(const ChangeRecord *record, Contents *contents)
{
    const Stored__Contents *stored = record->contents;
    for (size_t index = 0; index < stored->n_extents; index++)
        contents_add_extent(contents, decode_extent(stored->extents[index]));
    contents_append_facts(contents, (const ColumnFacts *)stored->facts.data);
    merge_unordered(contents, stored);
}

Text commit_record_pack(Arena *arena, const CommitRecord *record)
{
    Stored__Commit stored = STORED__COMMIT__INIT;
    stored.highest_id = record->highest_id;
    stored.changes = ARENA_ARRAY(arena, ProtobufCBinaryData, record->changes.count);
    FOR_EACH (change, &record->changes)
        stored.changes[stored.n_changes++] = binary_of(change->bytes, change->length);
    return pack_message(arena, &stored.base);
}

bool commit_record_unpack(Arena *arena, Text bytes, CommitRecord *out)
{
    const Stored__Commit *stored = protobuf_unpack(arena, &stored__commit__descriptor, bytes);
    if (stored == NULL)
        return false;
    *out = (CommitRecord){.highest_id = stored->highest_id};
    for (size_t index = 0; index < stored->n_changes; index++)
        LIST_APPEND(arena, &out->changes, text_of_binary(stored->changes[index]));
    return true;
}
