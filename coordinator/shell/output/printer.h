/* printer.h: the shell's result sink, which streams to standard output. */
#pragma once
#include "coordinator/printing/result_text.h"
#include "coordinator/shell/options.h"
#include "coordinator/shell/output/progress_display.h"
#include "coordinator/shell/output/table_format.h"

/* The caller sets the first group of fields, between statements, and zeroes the rest. */
typedef struct Printer {
    OutputFormat format;
    Expansion expansion;
    bool is_for_terminal;     /* tables fit its width, and no format sends it a control */
    bool hides_empty_results; /* even their headings */
    uint64_t cpu_count;
    ProgressDisplay *progress; /* may be NULL */

    bool is_reader_gone; /* the other end of the pipe was closed */
    ResultColumns columns;
    uint64_t row_count; /* of the last result */
    Buffer unwritten;
    ResultText lines; /* of CSV or JSON */
    TableFormat table;
} Printer;

ResultSink printer_sink(Printer *printer);
/* Call it after each statement. What a failed one has not yet written is dropped. */
void printer_reset(Printer *printer);
