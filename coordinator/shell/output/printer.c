#include "coordinator/shell/output/printer.h"

#include "coordinator/shell/interrupts.h"
#include "coordinator/shell/output/json_format.h"
#include "coordinator/shell/output/terminal.h"
#include "storage/csv/csv_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { WRITE_BYTES = 64 << 10, PIPE_BYTES = 1 << 20 };

static const CsvOptions csv_dialect = {
    .delimiter = ',', .quote = '"', .escape = '"', .null_text = ""};

static void spell_controls(Buffer *text)
{
    Buffer spelled = {0};
    append_printable(&spelled, (Text){buffer_string(text), text->length}, KEEP_LINES_AND_TABS);
    buffer_destroy(text);
    *text = spelled;
}

static Status write_out(Printer *printer, Error *err)
{
    Buffer *text = &printer->unwritten;
    progress_display_make_way(printer->progress);
    if (printer->is_for_terminal)
        spell_controls(text);
    /* A pipe of the usual size would make its reader and this thread take turns. */
    if (text->length >= WRITE_BYTES)
        (void)fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_BYTES);
    for (size_t offset = 0; offset < text->length;) {
        TRY(interrupts_wait(STDOUT_FILENO, POLLOUT, err));
        const ssize_t written = write(STDOUT_FILENO, text->bytes + offset, text->length - offset);
        if (written >= 0) {
            offset += (size_t)written;
        } else if (errno != EINTR && errno != EAGAIN) {
            printer->is_reader_gone = errno == EPIPE;
            return error_system(err, "could not write to standard output");
        }
    }
    text->length = 0;
    return STATUS_OK;
}

static Status offer_out(Printer *printer, Error *err)
{
    return printer->unwritten.length >= WRITE_BYTES ? write_out(printer, err) : STATUS_OK;
}

static Status print_lines(const void *context, const ResultPiece *piece, Buffer *out, Error *err)
{
    (void)err;
    const Printer *printer = context;
    if (printer->format == OUTPUT_CSV)
        csv_write_batch(out, &csv_dialect, &piece->batch, piece->columns->types);
    else
        json_format_batch(out, piece->columns, &piece->batch, piece->earlier_rows);
    return STATUS_OK;
}

static Status deliver_lines(void *context, Buffer *printed, Error *err)
{
    Printer *printer = context;
    buffer_take(&printer->unwritten, printed);
    return offer_out(printer, err);
}

static Status begin_result(void *context, ResultColumns columns, Error *err)
{
    (void)err;
    Printer *printer = context;
    printer->columns = columns;
    printer->row_count = 0;
    result_text_destroy(&printer->lines);
    const RowPrinter lines = {printer, print_lines, deliver_lines, .cpu_count = printer->cpu_count};
    printer->lines = (ResultText){.printer = lines, .columns = columns};
    printer->table.expansion = printer->expansion;
    printer->table.screen_width = printer->is_for_terminal ? terminal_width(STDOUT_FILENO) : 0;
    if (printer->format == OUTPUT_CSV)
        csv_write_header(&printer->unwritten, &csv_dialect, columns.names, columns.count);
    return STATUS_OK;
}

static void append_report_lines(Buffer *out, const Batch *batch)
{
    for (size_t row = 0; row < batch->row_count; row++) {
        const Text line = vector_value(&batch->columns[0], row).text;
        buffer_append(out, line.bytes, line.length);
        buffer_append_string(out, "\n");
    }
}

static Status write_rows(void *context, const Batch *batch, Error *err)
{
    Printer *printer = context;
    printer->row_count += batch->row_count;
    if (printer->format != OUTPUT_TABLE)
        return result_text_add(&printer->lines, batch, err);
    if (printer->columns.is_report)
        append_report_lines(&printer->unwritten, batch);
    else
        table_format_batch(&printer->table, &printer->unwritten, &printer->columns, batch);
    return offer_out(printer, err);
}

static Status end_result(void *context, Error *err)
{
    Printer *printer = context;
    if (printer->hides_empty_results && printer->row_count == 0)
        return STATUS_OK;
    TRY(result_text_flush(&printer->lines, err));
    if (printer->format == OUTPUT_JSON)
        json_format_end(&printer->unwritten, printer->row_count);
    if (printer->format == OUTPUT_TABLE) {
        if (!printer->columns.is_report)
            table_format_flush(&printer->table, &printer->unwritten, &printer->columns);
        buffer_append_string(&printer->unwritten, "\n");
    }
    return write_out(printer, err);
}

ResultSink printer_sink(Printer *printer)
{
    return (ResultSink){printer, begin_result, write_rows, end_result};
}

void printer_reset(Printer *printer)
{
    result_text_destroy(&printer->lines);
    buffer_destroy(&printer->unwritten);
    table_format_destroy(&printer->table);
}
