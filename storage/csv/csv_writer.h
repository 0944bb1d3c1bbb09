/* csv_writer.h: rows as CSV text. NULL is written as the dialect's NULL marker, which by default
 * is an empty unquoted field; a value that reads the same, such as '', is quoted. */
#pragma once
#include "proto/csv_options.h"
#include "storage/export/line_writer.h"

/* The style lives in the arena, and refers to `options` and `types`. A file's also quotes what a
 * reader that infers the dialect would misread. */
LineStyle csv_line_style(Arena *arena, const CsvOptions *options, const Type *types, size_t count,
                         bool is_for_file);

/* Appends one line, whatever options->has_header says. */
void csv_write_header(Buffer *out, const CsvOptions *options, const char *const *names,
                      size_t count);

/* Appends a line per row. `types` has an entry per column. The batch may be of any size. */
void csv_write_batch(Buffer *out, const CsvOptions *options, const Batch *batch, const Type *types);
/* The same, and gives for each row the length that `out` had after it. */
void csv_write_lines(Buffer *out, const CsvOptions *options, const Batch *batch, const Type *types,
                     size_t *line_ends);
