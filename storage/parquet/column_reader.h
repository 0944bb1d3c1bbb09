/* column_reader.h: rows of a column chunk as a vector. A reader moves forwards through the pages,
 * holds one at a time, and decompresses only those that have rows it is asked for. */
#pragma once
#include "common/vectors/vector.h"
#include "storage/parquet/pages.h"

typedef struct ColumnReader ColumnReader;

/* Rows of one column of one row group. */
typedef struct ChunkRows {
    size_t group, column;
    uint64_t first;
    size_t count; /* not 0 */
} ChunkRows;

RETURNS_NONNULL ColumnReader *column_reader_create(void);
void column_reader_destroy(ColumnReader *reader); /* NULL is allowed */
/* Call it before reading another file. */
void column_reader_forget(ColumnReader *reader);

/* *out has the column's own type, has no `rows`, and is valid until the next call. Its bounds come
 * from the values, never from the file's statistics. */
MUST_CHECK Status column_reader_read(ColumnReader *reader, ParquetInput *input, ChunkRows rows,
                                     Vector *out, Error *err);
