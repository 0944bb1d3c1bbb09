/* csv_reader.h: the rows of CSV ranges as typed batches. One thread uses a reader at a time. */
#pragma once
#include "storage/csv/csv_convert.h"

typedef struct CsvReader CsvReader;

/* The options and columns must outlive it. */
RETURNS_NONNULL CsvReader *csv_reader_create(const CsvOptions *options, const CsvColumn *columns,
                                             size_t column_count);
void csv_reader_destroy(CsvReader *reader); /* NULL is allowed */

/* `state` is that at the range's first byte. */
MUST_CHECK Status csv_reader_open(CsvReader *reader, CsvRange range, CsvState state, Error *err);

/* Gives up to BATCH_ROWS rows, valid until the next call, or none at the end of the range. */
MUST_CHECK Status csv_reader_next(CsvReader *reader, Arena *arena, Batch *out, Error *err);

/* Puts the file, line and column into the error of a failed call, if it was about the data.
 * This is a step apart because finding the line reads the file up to it. */
void csv_reader_locate_error(const CsvReader *reader, Error *err);
