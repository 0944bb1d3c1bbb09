/* error_report.h: errors as the shell shows them. */
#pragma once
#include "common/buffer.h"
#include "common/error.h"
#include "common/text.h"

/* Appends the report. If the error has a position, that line of `statement` is shown with a caret;
 * the statement starts on line `first_line` of its script. */
void error_report_format(Buffer *out, const Error *err, Text statement, size_t first_line);

/* The same, to standard error. */
void error_report_print(const Error *err, Text statement, size_t first_line);

size_t count_line_ends(Text text);
