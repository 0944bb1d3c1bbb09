/* csv_reader.h: the rows of CSV ranges as typed batches. One thread uses a reader at a time. */
#pragma once
#include "common/vectors/vector.h"
#include "storage/csv/csv_facts.h"

typedef struct CsvReader CsvReader;

/* Rows that were left out. */
typedef struct CsvSkips {
    uint64_t empty_count, bad_count;
} CsvSkips;

/* The columns in which a bad row is described. */
typedef enum {
    CSV_REJECT_FILE,
    CSV_REJECT_LINE, /* a BIGINT; the others are text */
    CSV_REJECT_COLUMN,
    CSV_REJECT_VALUE,
    CSV_REJECT_ERROR,
    CSV_REJECT_RECORD,
    CSV_REJECT_COLUMN_COUNT
} CsvRejectColumn;

/* Both must outlive it. `is_wanted` has an entry for each column, or is NULL for all. */
RETURNS_NONNULL CsvReader *csv_reader_create(const CsvInput *input, const bool *is_wanted);
void csv_reader_destroy(CsvReader *reader); /* NULL is allowed */

/* `state` is that at the range's first byte. */
MUST_CHECK Status csv_reader_open(CsvReader *reader, CsvRange range, CsvState state, Error *err);

/* Each of these three takes up to BATCH_ROWS records. What it gives is valid until the next call.
 * A batch may have no rows before the range has ended. */

/* The batch has the input's columns and then the file's name. Those not wanted mean nothing. */
MUST_CHECK Status csv_reader_next(CsvReader *reader, Arena *arena, Batch *out, Error *err);
/* Describes the rows that csv_reader_next leaves out as bad. */
MUST_CHECK Status csv_reader_next_rejects(CsvReader *reader, Arena *arena, Batch *out, Error *err);
/* Gives the records that have the right number of fields, and finds no fault with the others. */
MUST_CHECK Status csv_reader_next_rows(CsvReader *reader, Arena *arena, CsvRows *out, Error *err);

bool csv_reader_has_ended(const CsvReader *reader);
/* Over all its ranges so far. */
CsvSkips csv_reader_skips(const CsvReader *reader);

/* Puts the file, line and column into the error of a failed call, if it was about the data.
 * This is a step apart because finding the line reads the file up to it. */
void csv_reader_locate_error(CsvReader *reader, Error *err);

/* Adds the rows to the facts of each of the input's columns. */
void csv_observe_rows(Arena *arena, const CsvInput *input, const CsvRows *rows, CsvFacts *facts);
