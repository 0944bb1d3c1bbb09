/* export_node.h: the step that writes the files of a COPY TO. Its one output is a BIGINT: each
 * server's count of rows. */
#pragma once
#include "proto/plan.h"

typedef enum { EXPORT_CSV, EXPORT_JSON, EXPORT_PARQUET, EXPORT_FORMAT_COUNT } ExportFormat;

typedef enum {
    EXPORT_TO_FILE,
    EXPORT_TO_FOLDER,
    EXPORT_TO_STREAM, /* a pipe or a device, which only the coordinator's process can reach */
    EXPORT_TARGET_COUNT
} ExportTarget;

struct ExportNode {
    ColumnList columns; /* those in the files, and then the `key_count` that name folders */
    NameList names;     /* of those */
    uint32_t key_count;

    ExportTarget target;
    const char *name;      /* as the statement wrote it */
    const char *path;      /* what servers write to; the session makes it, and later renames it */
    const char *extension; /* of a folder's files, with its dot */
    bool overwrites;       /* on the coordinator alone */

    ExportFormat format;
    uint32_t codec; /* a Codec of storage/files/compression.h */
    int32_t compression_level;
    uint32_t group_rows; /* 0 for a format that has no row groups */
    CsvOptions csv;
};

static inline size_t export_written_count(const ExportNode *node)
{
    return node->columns.count - node->key_count;
}

Text export_node_pack(Arena *arena, const ExportNode *node);
/* NULL if the bytes are no such node, in a plan of that many columns. */
ExportNode *export_node_unpack(Arena *arena, Text bytes, size_t column_count);
