/* exporter.h: what the ways of arranging an export's rows have in common. */
#pragma once
#include "common/file.h"
#include "storage/export/encoder.h"
#include "worker/operator.h"

/* One worker's view of the export. It does not change. */
typedef struct ExportJob {
    Operator *op;
    const ExportNode *node;
    const Type *types;  /* of the node's columns */
    Encoder **encoders; /* by server */
    bool is_sorted;     /* the query asks for the order that the sequences give */
    /* What each server may hold of rows that are not yet encoded, and again of encoded ones. */
    size_t server_bytes;
} ExportJob;

/* Every server of the team calls `consume` for its batches, and then `finish`. */
typedef struct ExporterOps {
    void *(*create)(const ExportJob *job);
    Status (*consume)(void *exporter, Server *server, const Batch *batch, Error *err);
    Status (*finish)(void *exporter, Server *server, Error *err);
    void (*destroy)(void *exporter);
} ExporterOps;

extern const ExporterOps line_exporter_ops, group_exporter_ops, partition_exporter_ops;

/* The name of a file in a folder, but for its extension. They sort by worker. */
RETURNS_NONNULL const char *export_part_name(const ExportJob *job, Arena *arena);
/* Opens a file at a path within the export's folder, which errors call by its final name. */
MUST_CHECK Status export_open_part(const ExportJob *job, Arena *arena, const char *part,
                                   OutputMode mode, File *out, Error *err);
