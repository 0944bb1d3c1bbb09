/* csv_ranges.h: cuts CSV files into byte ranges that can be read in any order.
 *
 * A record belongs to the range that holds the line end before it, and a file's first record to
 * the range where the text starts. Whether a line end is real or quoted depends on every byte
 * before it. So each range is first summarised as a transition, which needs nothing from the
 * others; applying a file's transitions in order then gives each range its exact first state. */
#pragma once
#include "common/file.h"
#include "common/kernels/csv_scan.h"
#include "proto/plan.h"

/* What is read at a time: it stays in the cache, with its fields' positions and values. */
enum { CSV_PIECE_BYTES = 128 * 1024 };

typedef struct CsvRange {
    const CsvFile *file;
    uint64_t begin, end;
} CsvRange;
typedef LIST(CsvRange) CsvRangeList;

/* Equal parts of each file, in order, of at most `range_bytes`. An empty file has none. */
CsvRangeList csv_split_files(Arena *arena, const CsvNode *node, uint64_t range_bytes);

/* The CsvState after a range, by the state before it. */
typedef struct CsvTransition {
    uint8_t next[CSV_STATE_COUNT];
} CsvTransition;

/* A file's last range is not read: its transition leads to the state in which the next file
 * starts. */
MUST_CHECK Status csv_summarise_range(const CsvOptions *options, CsvRange range, CsvTransition *out,
                                      Error *err);

/* Opens a file, which must still have the size that it was split by. Its text starts after a byte
 * order mark, and after any blank lines above a header. The caller closes *out. */
MUST_CHECK Status csv_open_file(const CsvOptions *options, const CsvFile *source, File *out,
                                uint64_t *text_start, Error *err);

/* The line, from 1, that holds a byte. It reads all that comes before. What was in
 * the text format had a line for each record. */
MUST_CHECK Status csv_find_line(const CsvOptions *options, const CsvFile *source, uint64_t offset,
                                uint64_t *out, Error *err);

static inline CsvSyntax csv_syntax(const CsvOptions *options)
{
    return (CsvSyntax){options->delimiter, options->quote, options->escape};
}
