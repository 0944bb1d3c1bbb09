/* text_format.h: PostgreSQL's COPY text format, which has backslash escapes and no quotes. It is
 * read by rewriting it as CSV with the same delimiter and NULL marker, a record for each line. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include "common/text.h"
#include "proto/csv_options.h"

/* A line of this alone ends the data. */
#define COPY_END_MARKER "\\."

/* The caller sets the options and zeroes the rest. */
typedef struct TextConverter {
    const CsvOptions *options;
    Buffer pending; /* a line whose end has not come */
    uint64_t line_count;
    bool has_ended;
} TextConverter;

/* Appends the lines that `piece` completes. An empty piece is the end of the input. */
MUST_CHECK Status text_converter_feed(TextConverter *converter, Text piece, Buffer *csv,
                                      Error *err);
void text_converter_destroy(TextConverter *converter);

/* A value as it is written, in the arena. */
Text text_format_escape(Arena *arena, Text value, char delimiter);
