/* file_usage.h: how much of its data files a segment still needs. */
#pragma once
#include "common/error.h"
#include "storage/table.h"

typedef struct FileUsage {
    uint64_t id, bytes;
    uint64_t used_bytes; /* without removed extents, dropped columns and overwritten values */
} FileUsage;
typedef LIST(FileUsage) FileUsageList;

/* One for each file of the segment, in order. It reads their footers. */
MUST_CHECK Status file_usage_measure(Arena *arena, const char *directory, const Table *segment,
                                     FileUsageList *out, Error *err);
/* The file must be among them. */
const FileUsage *file_usage_find(const FileUsageList *files, uint64_t id);
