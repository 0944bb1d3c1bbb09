#include "coordinator/session/copy/client_copy.h"

#include "common/file.h"
#include "common/memory.h"
#include "coordinator/session/session_state.h"
#include "storage/csv/csv_writer.h"
#include "storage/csv/text_format.h"
#include "storage/extents/data_file.h"

enum { WRITE_BYTES = 256 << 10 };

typedef struct Receiver {
    const CopyChannel *channel;
    const Cancellation *cancellation;
    TextConverter converter;
    Buffer csv; /* not yet written */
    File file;
    uint64_t file_bytes;
} Receiver;

static Status begin_copy(const CopyChannel *channel, bool is_inbound, size_t column_count,
                         Error *err)
{
    if (channel != NULL)
        return channel->begin(channel->context, is_inbound, column_count, err);
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED, "COPY %s has no client here",
               is_inbound ? "FROM STDIN" : "TO STDOUT");
    return error_hint(err, "Name a file instead.");
}

static size_t column_count_of(const Plan *plan)
{
    const PlanNode *node = plan->root;
    while (node->kind != PLAN_CSV)
        node = node->inputs.items[0];
    return node->csv.input->columns.count;
}

static Status save_data(Receiver *receiver, Error *err)
{
    Buffer *csv = &receiver->csv;
    Text piece;
    do {
        TRY(receiver->channel->read(receiver->channel->context, &piece, err));
        TRY(cancellation_check(receiver->cancellation, err));
        if (receiver->converter.options->is_text_format)
            TRY(text_converter_feed(&receiver->converter, piece, csv, err));
        else
            buffer_append(csv, piece.bytes, piece.length);
        if (csv->length >= WRITE_BYTES || piece.length == 0) {
            TRY(file_write(&receiver->file, receiver->file_bytes, csv->bytes, csv->length, err));
            receiver->file_bytes += csv->length;
            csv->length = 0;
        }
    } while (piece.length > 0);
    return STATUS_OK;
}

/* psql passes on the line that ends the CSV in its script. */
static Status drop_end_marker(Receiver *receiver, Error *err)
{
    static const char *const endings[] = {"\n" COPY_END_MARKER "\n", "\n" COPY_END_MARKER "\r\n"};
    char tail[sizeof "\n" COPY_END_MARKER "\r\n"];
    memset(tail, '\n', sizeof tail);
    const size_t length = MIN(receiver->file_bytes, sizeof tail);
    const char *end = tail + sizeof tail;
    TRY(file_read(&receiver->file, receiver->file_bytes - length, tail + sizeof tail - length,
                  length, err));
    for (size_t index = 0; index < COUNT_OF(endings); index++) {
        const Text ending = text_of(endings[index]);
        if (text_equal((Text){end - ending.length, ending.length}, ending))
            receiver->file_bytes -= ending.length - 1;
    }
    return file_truncate(&receiver->file, receiver->file_bytes, err);
}

static Status receive(Receiver *receiver, const char *path, size_t column_count, Error *err)
{
    TRY(file_open(path, FILE_CREATE_NEW, &receiver->file, err));
    TRY(begin_copy(receiver->channel, true, column_count, err));
    TRY(save_data(receiver, err));
    TRY(drop_end_marker(receiver, err));
    return file_close_checked(&receiver->file, err);
}

Status copy_upload_receive(Session *session, Arena *arena, const CopyChannel *channel,
                           const BoundStatement *bound, CopyUpload *out, Error *err)
{
    Database *database = session->instance->database;
    out->id = database_reserve_files(database, 1);
    const char *path = data_file_path(arena, database_directory(database), out->id.first);
    CsvSources *sources = &session->csv_sources;
    Receiver receiver = {channel, &session->cancellation,
                         .converter.options = &sources->client_dialect};
    const Status status = receive(&receiver, path, column_count_of(bound->plan), err);
    sources->upload = (SourceFile){.path = path, .name = "STDIN", .bytes = receiver.file_bytes};
    file_close(&receiver.file);
    buffer_destroy(&receiver.csv);
    text_converter_destroy(&receiver.converter);
    return status;
}

void copy_upload_discard(const CopyUpload *upload, Database *database)
{
    database_discard_files(database, upload->id);
}

/* What precedes a piece's lines, since each of them is a message of its own. */
typedef struct PrintedLines {
    size_t count;
    size_t starts[]; /* in the piece, and then its end */
} PrintedLines;

static Status print_lines(const void *context, const ResultPiece *piece, Buffer *out, Error *err)
{
    (void)err;
    const CopyDownload *download = context;
    const size_t count = piece->batch.row_count;
    const size_t header_bytes = sizeof(PrintedLines) + (count + 1) * sizeof(size_t);
    /* Made apart, since `out` moves as it grows. */
    PrintedLines *header = memory_allocate(header_bytes);
    header->count = count;
    header->starts[0] = header_bytes;
    buffer_pad(out, header_bytes);
    csv_write_lines(out, &download->options, &piece->batch, piece->columns->types,
                    header->starts + 1);
    memcpy(out->bytes, header, header_bytes);
    memory_free(header, header_bytes);
    return STATUS_OK;
}

static Status deliver_lines(void *context, Buffer *printed, Error *err)
{
    const CopyChannel *channel = ((const CopyDownload *)context)->channel;
    const PrintedLines *lines = (const PrintedLines *)printed->bytes;
    for (const size_t *start = lines->starts; start < lines->starts + lines->count; start++) {
        const Text line = {printed->bytes + start[0], start[1] - start[0]};
        TRY(channel->write(channel->context, line, err));
    }
    return STATUS_OK;
}

static Status begin_download(void *context, ResultColumns columns, Error *err)
{
    CopyDownload *download = context;
    const CopyChannel *channel = download->channel;
    const RowPrinter printer = {download, print_lines, deliver_lines, download->cpu_count,
                                .has_busy_client = true};
    download->lines = (ResultText){.printer = printer, .columns = columns};
    TRY(begin_copy(channel, false, columns.count, err));
    if (!download->options.has_header)
        return STATUS_OK;
    Buffer header = {0};
    csv_write_header(&header, &download->options, columns.names, columns.count);
    const Status status =
        channel->write(channel->context, (Text){header.bytes, header.length}, err);
    buffer_destroy(&header);
    return status;
}

static Status send_rows(void *context, const Batch *batch, Error *err)
{
    return result_text_add(&((CopyDownload *)context)->lines, batch, err);
}

static Status end_download(void *context, Error *err)
{
    CopyDownload *download = context;
    TRY(result_text_flush(&download->lines, err));
    return download->channel->end(download->channel->context, err);
}

ResultSink copy_download_sink(CopyDownload *download)
{
    return (ResultSink){download, begin_download, send_rows, end_download};
}

void copy_download_destroy(CopyDownload *download)
{
    result_text_destroy(&download->lines);
}
