/* packed_row.h: a row of values as bytes, for the few rows that are kept one by one.
 * Each value is a varint, 0 for NULL and else its length plus one, and then its bytes. */
#pragma once
#include "common/buffer.h"
#include "common/vectors/vector.h"

typedef LIST(Text) TextList;

void packed_row_append(Buffer *row, TypeClass class, Value value);
/* Appends one row of the batch. */
void packed_row_append_from(Buffer *row, const Batch *batch, size_t index);

/* Takes the first value off *row. Its text refers to the row. Past the end, values are NULL. */
Value packed_row_next(Text *row, TypeClass class);
/* Takes `count` values off *row, and returns them still packed. */
Text packed_row_skip(Text *row, size_t count);
Value packed_row_value(Text row, size_t column, TypeClass class);

#define NO_SOURCE UINT32_MAX
/* Value i of the result is value sources[i] of `row`, or for NO_SOURCE value i of `defaults`. */
Text packed_row_rearrange(Arena *arena, Text row, const uint32_t *sources, size_t count,
                          Text defaults);
