/* csv_lines.h: the lines that places in CSV files lie on, as an editor counts them. Parsing does
 * not count lines, so this reads the file again; rising places in one file cost one reading. */
#pragma once
#include "proto/csv_input.h"
#include "storage/files/text_stream.h"

/* Zeroed, it is ready. */
typedef struct CsvLines {
    const CsvFile *file;
    TextStream *stream;
    Buffer text;
    Text uncounted;  /* the end of `text` */
    uint64_t offset; /* of that */
    uint64_t ended_count;
    bool follows_cr, is_quoted;
} CsvLines;

/* Lines count from 1. */
MUST_CHECK Status csv_lines_find(CsvLines *lines, const CsvRules *rules, const CsvFile *file,
                                 uint64_t offset, uint64_t *out, Error *err);
void csv_lines_destroy(CsvLines *lines);
