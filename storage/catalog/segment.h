/* segment.h: one version of a table's rows or an index's entries. It never changes, and is counted
 * by reference. Thread-safe. */
#pragma once
#include "storage/catalog/loose_rows.h"

typedef struct DeletedRows {
    atomic_size_t references;
    RowSet ids;
} DeletedRows;

typedef struct Segment {
    atomic_size_t references;
    Contents *contents;
    DeletedRows *deleted;
    LooseRows loose;
} Segment;

RETURNS_NONNULL Segment *segment_create(FileRegistry *registry, size_t column_count);
RETURNS_NONNULL Segment *segment_retain(Segment *segment);
void segment_release(Segment *segment);

/* NULL if the change does not fit. */
Segment *segment_change(const Segment *source, const TableColumnList *columns,
                        const SegmentChange *change);
RETURNS_NONNULL Segment *segment_reshape(const Segment *source, const Reshaping *reshaping);
/* The change that makes it from an empty one. */
SegmentChange segment_image(Arena *arena, const Segment *segment, uint32_t index_id);

/* Fills in the table's rows, and the statistics of table->columns. It refers to the segment. */
void segment_describe(const Segment *segment, Arena *arena, Table *table);
