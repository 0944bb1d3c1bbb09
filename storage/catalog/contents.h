/* contents.h: the extents of a segment, with the statistics of their rows. Versions of a table
 * share it by reference, so it never changes, and it holds its files. Thread-safe. */
#pragma once
#include "storage/catalog/change.h"
#include "storage/catalog/file_registry.h"

#include <stdatomic.h>

/* How the columns of a new version come from those of the old; see summary_copy. */
typedef struct Reshaping {
    const TableColumnList *columns;
    const uint32_t *sources; /* NULL if they stay */
    Text defaults;
} Reshaping;

/* What takes too long to work out for every version of a table. */
typedef struct ContentsEstimates {
    double *distinct_counts;
    Batch sample;
} ContentsEstimates;

typedef struct Contents {
    atomic_size_t references;
    Arena arena;
    FileRegistry *registry;
    FileIdList files;
    ExtentList extents;
    LayoutList layouts;
    uint64_t row_count, disk_bytes;
    Summary summary;

    pthread_mutex_t estimates_mutex;
    ContentsEstimates estimates; /* made by the first reader */
} Contents;

RETURNS_NONNULL Contents *contents_create(FileRegistry *registry, size_t column_count);
void contents_release(Contents *contents); /* NULL is allowed */

/* NULL if the change does not fit. */
Contents *contents_change(const Contents *source, const TableColumnList *columns,
                          const SegmentChange *change);
RETURNS_NONNULL Contents *contents_reshape(const Contents *source, const Reshaping *reshaping);

ContentsEstimates contents_estimates(Contents *contents, const TableColumnList *columns);
