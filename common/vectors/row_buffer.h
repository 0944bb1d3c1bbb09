/* row_buffer.h: rows kept for later, as contiguous columns that stay narrow and dictionary-coded.
 * Text is copied unless it is stable. One thread changes a buffer at a time; any number may read
 * a view. The caller keeps a buffer under ROW_BUFFER_MAX_ROWS. */
#pragma once
#include "common/error.h"
#include "common/vectors/vector.h"

#define ROW_BUFFER_MAX_ROWS ((size_t)UINT32_MAX - 1)

typedef struct RowBuffer RowBuffer;

RETURNS_NONNULL RowBuffer *row_buffer_create(size_t column_count);
/* An empty one with room for the model's rows. */
RETURNS_NONNULL RowBuffer *row_buffer_create_like(const RowBuffer *model);
void row_buffer_destroy(RowBuffer *buffer); /* NULL is allowed */
/* Forgets the rows and keeps the memory. */
void row_buffer_clear(RowBuffer *buffer);

void row_buffer_append(RowBuffer *buffer, const Batch *batch);
/* Appends row i to buffers[targets[i]]. */
void row_buffers_scatter(RowBuffer *const *buffers, size_t count, const Batch *batch,
                         const uint32_t *targets, Arena *scratch);

size_t row_buffer_row_count(const RowBuffer *buffer);
size_t row_buffer_bytes(const RowBuffer *buffer);
/* What it has allocated: with its spare room, and without text that it only refers to. */
size_t row_buffer_memory(const RowBuffer *buffer);

/* All the rows, to be sliced or selected from; valid until the buffer changes. No vector has
 * `rows`. Those of an empty buffer have no meaningful form. */
Batch row_buffer_view(const RowBuffer *buffer, Arena *arena);

/* Moves one column of buffers[1..count) to the end of that of buffers[0]. Threads may do different
 * columns at once. Afterwards, one of them calls row_buffers_finish_merge. */
void row_buffers_merge_column(RowBuffer *const *buffers, size_t count, size_t column);
void row_buffers_finish_merge(RowBuffer *const *buffers, size_t count);
