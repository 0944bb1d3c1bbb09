/* table_writer.h: turns one server's batches into data files and their report.
 * One thread uses a writer at a time. */
#pragma once
#include "common/error.h"
#include "storage/extents/load_report.h"

typedef struct TableWriterOptions {
    const char *directory;
    bool is_durable;
    FilePlaces places; /* zeroed for one file in `directory` */
    /* The load's writers count `file_id` up from the first. Each has a file for each place. */
    uint64_t file_id, first_file_id;
    const Type *types;
    size_t column_count;
    size_t extent_rows;
    size_t extent_bytes; /* an extent of long rows ends sooner, at about this size */
    uint64_t seed;       /* of the row sample: one for all the writers of a load */
    bool has_peers;      /* other writers get the rows that Batch.sequence skips */
    bool keeps_ids;      /* the last column is the rows' ids */
    bool may_stay_loose; /* a few rows are reported, not written */
    bool writes_nothing; /* only the report is wanted */
} TableWriterOptions;

typedef struct TableWriter TableWriter;

/* The directory and the types must outlive it. */
RETURNS_NONNULL TableWriter *table_writer_create(const TableWriterOptions *options);
/* Leaves the file, finished or not. NULL is allowed. */
void table_writer_destroy(TableWriter *writer);

MUST_CHECK Status table_writer_append(TableWriter *writer, const Batch *batch, Error *err);
/* Ends the extent, and gives the rows that follow this partition tag. */
MUST_CHECK Status table_writer_set_partition(TableWriter *writer, uint32_t partition, Error *err);
/* Makes the file durable, and adds its rows to the report, which then refers to the writer and the
 * arena. */
MUST_CHECK Status table_writer_finish(TableWriter *writer, Arena *arena, LoadReport *report,
                                      Error *err);

/* Whether so few rows, of about this size in all, are better reported than written. */
bool rows_may_stay_loose(size_t row_count, size_t bytes);
/* One row of the batch, without an id yet. */
LooseRow loose_row_of(Arena *arena, const Batch *rows, size_t row, uint32_t partition);
