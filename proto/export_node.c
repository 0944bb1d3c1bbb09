#include "proto/export_node.h"

#include "proto/export.pb-c.h"
#include "proto/protobuf.h"

Text export_node_pack(Arena *arena, const ExportNode *node)
{
    Wire__Export wire = WIRE__EXPORT__INIT;
    wire.n_columns = wire.n_names = node->columns.count;
    wire.columns = node->columns.items;
    wire.names = (char **)node->names.items;
    wire.key_count = node->key_count;
    wire.target = node->target;
    wire.name = (char *)node->name;
    wire.path = (char *)node->path;
    wire.extension = (char *)node->extension;
    wire.format = node->format;
    wire.codec = node->codec;
    wire.compression_level = node->compression_level;
    wire.group_rows = node->group_rows;
    wire.delimiter = (uint8_t)node->csv.delimiter;
    wire.quote = (uint8_t)node->csv.quote;
    wire.escape = (uint8_t)node->csv.escape;
    wire.has_header = node->csv.has_header;
    wire.null_text = (char *)node->csv.null_text;
    return protobuf_pack_text(arena, &wire.base);
}

static bool is_sound(const Wire__Export *wire, size_t column_count)
{
    for (size_t index = 0; index < wire->n_columns; index++)
        if (wire->columns[index] >= column_count)
            return false;
    return wire->n_names == wire->n_columns && wire->key_count < wire->n_columns &&
           wire->target < EXPORT_TARGET_COUNT && wire->format < EXPORT_FORMAT_COUNT;
}

ExportNode *export_node_unpack(Arena *arena, Text bytes, size_t column_count)
{
    const Wire__Export *wire = protobuf_unpack(arena, &wire__export__descriptor, bytes);
    if (wire == NULL || !is_sound(wire, column_count))
        return NULL;
    const ExportNode node = {.columns = {wire->columns, wire->n_columns, wire->n_columns},
                             .names = {(const char **)wire->names, wire->n_names, wire->n_names},
                             .key_count = wire->key_count,
                             .target = wire->target,
                             .name = wire->name,
                             .path = wire->path,
                             .extension = wire->extension,
                             .format = wire->format,
                             .codec = wire->codec,
                             .compression_level = wire->compression_level,
                             .group_rows = wire->group_rows,
                             .csv = {.delimiter = (char)wire->delimiter,
                                     .quote = (char)wire->quote,
                                     .escape = (char)wire->escape,
                                     .has_header = wire->has_header != 0,
                                     .null_text = wire->null_text}};
    return arena_copy(arena, &node, sizeof node);
}
