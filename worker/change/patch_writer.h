/* patch_writer.h: writes one server's patches to a file of its own. */
#pragma once
#include "storage/extents/chunk_builder.h"
#include "storage/extents/data_file.h"
#include "storage/extents/load_report.h"
#include "worker/change/extent_update.h"

/* Zeroed but for the first four fields of `file`, and `node`. */
typedef struct PatchWriter {
    DataFileWriter file;
    const LoadNode *node;

    ChunkBuilder builder;
    Summary summary;
    PlacedPatchList patches;
    Arena arena, scratch;
} PatchWriter;

/* The text that a patch of assigned column `assigned` would hold at most. `old` is that column. */
size_t patch_text_bytes(PatchWriter *writer, const ExtentUpdate *update, size_t assigned,
                        const Vector *old);
MUST_CHECK Status patch_writer_add(PatchWriter *writer, const ExtentUpdate *update, size_t assigned,
                                   const Vector *old, Error *err);
/* Makes any patches durable, and puts them in the report, which refers to the writer. */
MUST_CHECK Status patch_writer_finish(PatchWriter *writer, LoadReport *report, Error *err);
void patch_writer_destroy(PatchWriter *writer);
