/* scan.c: the step that reads a table, or the row groups of users' files. */
#include "proto/external_scan.h"
#include "proto/steps/codec.h"
#include "proto/steps/visit.h"
#include "proto/stored_codec.h"

static void visit_scan(PlanNode *node, const ColumnVisitor *visitor)
{
    visit_columns(visitor, visitor->defines, &node->scan.columns);
    VISIT_UNSHARE(visitor, &node->scan.ordinals);
}

static ProtobufCBinaryData pack_rows(PlanEncoder *encoder, const ExtentList *extents,
                                     const RowStore *store)
{
    return protobuf_bytes(protobuf_pack_text(
        encoder->arena, &stored_rows_encode(encoder->arena, extents, store)->base));
}

static void unpack_rows(PlanDecoder *decoder, ProtobufCBinaryData bytes, ExtentList *extents,
                        RowStore *store)
{
    const Stored__Rows *rows =
        protobuf_unpack(decoder->arena, &stored__rows__descriptor, protobuf_text(bytes));
    decode_require(decoder,
                   rows != NULL && stored_rows_decode(decoder->arena, rows, extents, store));
}

static Wire__IndexAccess *encode_access(PlanEncoder *encoder, const IndexAccess *access)
{
    Wire__IndexAccess *wire = protobuf_new(encoder->arena, &wire__index_access__descriptor);
    wire->index_id = access->index_id;
    wire->rows = pack_rows(encoder, &access->extents, &access->store);
    wire->key_types = ARENA_ARRAY(encoder->arena, Wire__Type *, access->key_types.count);
    FOR_EACH (type, &access->key_types)
        wire->key_types[wire->n_key_types++] = encode_type(encoder, *type);
    wire->bounds = ARENA_ARRAY(encoder->arena, ProtobufCBinaryData, 2 * access->ranges.count);
    FOR_EACH (range, &access->ranges) {
        wire->bounds[wire->n_bounds++] = protobuf_bytes(range->low);
        wire->bounds[wire->n_bounds++] = protobuf_bytes(range->high);
    }
    wire->n_join_keys = access->join_keys.count;
    wire->join_keys = access->join_keys.items;
    return wire;
}

static const IndexAccess *decode_access(PlanDecoder *decoder, const Wire__IndexAccess *wire)
{
    IndexAccess *access = ARENA_NEW(decoder->arena, IndexAccess);
    *access = (IndexAccess){.index_id = wire->index_id,
                            .join_keys = {wire->join_keys, wire->n_join_keys, wire->n_join_keys}};
    unpack_rows(decoder, wire->rows, &access->extents, &access->store);
    for (size_t key = 0; key < wire->n_key_types; key++)
        LIST_APPEND(decoder->arena, &access->key_types, decode_type(decoder, wire->key_types[key]));
    for (size_t low = 0; low + 1 < wire->n_bounds; low += 2)
        LIST_APPEND(
            decoder->arena, &access->ranges,
            (EntryRange){protobuf_text(wire->bounds[low]), protobuf_text(wire->bounds[low + 1])});
    return access;
}

static Wire__SourceFile **encode_source_files(PlanEncoder *encoder, const SourceFileList *files,
                                              size_t *count)
{
    Wire__SourceFile **list =
        protobuf_new_list(encoder->arena, &wire__source_file__descriptor, files->count);
    *count = 0;
    FOR_EACH (file, files) {
        Wire__SourceFile *wire = list[(*count)++];
        wire->path = (char *)file->path;
        wire->name = (char *)file->name;
        wire->bytes = file->bytes;
        wire->version = file->version;
    }
    return list;
}

static SourceFileList decode_source_files(PlanDecoder *decoder, Wire__SourceFile *const *wire,
                                          size_t count)
{
    SourceFileList files = {0};
    for (size_t index = 0; index < count; index++)
        LIST_APPEND(decoder->arena, &files,
                    (SourceFile){.path = wire[index]->path,
                                 .name = wire[index]->name,
                                 .bytes = wire[index]->bytes,
                                 .version = wire[index]->version});
    return files;
}

static Wire__ExternalScan *encode_external(PlanEncoder *encoder, const ExternalScan *scan)
{
    Wire__ExternalScan *wire = protobuf_new(encoder->arena, &wire__external_scan__descriptor);
    wire->files = encode_source_files(encoder, &scan->files, &wire->n_files);
    wire->places = protobuf_bytes(
        (Text){(const char *)scan->places.items, scan->places.count * sizeof(GroupPlace)});
    wire->types = ARENA_ARRAY(encoder->arena, Wire__Type *, scan->types.count);
    FOR_EACH (type, &scan->types)
        wire->types[wire->n_types++] = encode_type(encoder, *type);
    wire->may_cache = scan->may_cache;
    wire->gives_digests = scan->gives_digests;
    return wire;
}

static ExternalScan *decode_external(PlanDecoder *decoder, const Wire__ExternalScan *wire)
{
    ExternalScan *scan = ARENA_NEW(decoder->arena, ExternalScan);
    const size_t place_count = wire->places.len / sizeof(GroupPlace);
    *scan = (ExternalScan){.files = decode_source_files(decoder, wire->files, wire->n_files),
                           .places = {(GroupPlace *)wire->places.data, place_count, place_count},
                           .may_cache = wire->may_cache,
                           .gives_digests = wire->gives_digests};
    for (size_t index = 0; index < wire->n_types; index++)
        LIST_APPEND(decoder->arena, &scan->types, decode_type(decoder, wire->types[index]));
    FOR_EACH (place, &scan->places)
        decode_require(decoder, place->file < scan->files.count);
    return scan;
}

Wire__Scan *encode_scan_node(PlanEncoder *encoder, const ScanNode *scan)
{
    Wire__Scan *wire = protobuf_new(encoder->arena, &wire__scan__descriptor);
    wire->table_name = (char *)scan->table_name;
    wire->alias = (char *)scan->alias;
    wire->rows = pack_rows(encoder, &scan->extents, &scan->store);
    wire->access = scan->access != NULL ? encode_access(encoder, scan->access) : NULL;
    wire->partitioning =
        protobuf_bytes(partition_scheme_pack(encoder->arena, scan->partitions.scheme));
    wire->external = scan->external != NULL ? encode_external(encoder, scan->external) : NULL;
    wire->has_only_rows = scan->only_rows != NULL;
    if (scan->only_rows != NULL)
        wire->only_rows = protobuf_bytes(row_set_pack(encoder->arena, scan->only_rows));
    wire->columns = encode_columns(&scan->columns, &wire->n_columns);
    wire->n_ordinals = scan->ordinals.count;
    wire->ordinals = scan->ordinals.items;
    wire->table_id = scan->table_id;
    wire->table_row_bytes = scan->table_row_bytes;
    wire->read_row_bytes = scan->read_row_bytes;
    return wire;
}

ScanNode decode_scan_node(PlanDecoder *decoder, const Wire__Scan *wire)
{
    ScanNode scan = {.table_name = wire->table_name,
                     .table_id = wire->table_id,
                     .table_row_bytes = wire->table_row_bytes,
                     .read_row_bytes = wire->read_row_bytes,
                     .alias = wire->alias,
                     .columns = decode_columns(decoder, wire->columns, wire->n_columns),
                     .ordinals = {wire->ordinals, wire->n_ordinals, wire->n_ordinals}};
    decode_require(decoder, wire->n_ordinals == wire->n_columns);
    unpack_rows(decoder, wire->rows, &scan.extents, &scan.store);
    scan.access = wire->access != NULL ? decode_access(decoder, wire->access) : NULL;
    scan.external = wire->external != NULL ? decode_external(decoder, wire->external) : NULL;
    scan.partitions.scheme =
        partition_scheme_unpack(decoder->arena, protobuf_text(wire->partitioning));
    if (wire->has_only_rows) {
        RowSet *only_rows = ARENA_NEW(decoder->arena, RowSet);
        decode_require(decoder,
                       row_set_unpack(decoder->arena, protobuf_text(wire->only_rows), only_rows));
        scan.only_rows = only_rows;
    }
    return scan;
}

static void *encode_scan(PlanEncoder *encoder, const PlanNode *node)
{
    return encode_scan_node(encoder, &node->scan);
}

static void decode_scan(PlanDecoder *decoder, const void *message, PlanNode *node)
{
    node->scan = decode_scan_node(decoder, message);
}

const StepKind scan_step = {
    .visit_columns = visit_scan,
    .wire_field = offsetof(Wire__Node, scan),
    .encode = encode_scan,
    .decode = decode_scan,
};
