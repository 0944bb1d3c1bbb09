/* printer.h: the shell's result sink, which streams to standard output. */
#pragma once
#include "coordinator/shell/options.h"
#include "coordinator/shell/table_format.h"

/* The caller sets `format` and zeroes the rest. */
typedef struct Printer {
    OutputFormat format;
    bool is_reader_gone; /* the other end of the pipe was closed */
    ResultColumns columns;
    uint64_t row_count;
    Buffer unwritten;
    TableFormat table;
} Printer;

ResultSink printer_sink(Printer *printer);
/* Call it after each statement. What a failed one has not yet written is dropped. */
void printer_reset(Printer *printer);
