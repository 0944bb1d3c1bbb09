#include "coordinator/shell/copy_input.h"

#include "common/types/scanner.h"
#include "coordinator/shell/supervision.h"
#include "storage/csv/text_format.h"

#include <unistd.h>

static Status begin(void *context, bool is_inbound, size_t column_count, Error *err)
{
    (void)column_count;
    CopyInput *input = context;
    input->is_at_start = true;
    if (isatty(STDIN_FILENO) || supervision_relays_terminal()) /* its user is about to type */
        progress_display_end(input->progress);
    if (is_inbound)
        return STATUS_OK;
    error_fill(err, 0, SQLSTATE_FEATURE_NOT_SUPPORTED,
               "COPY TO STDOUT is supported only for the clients of pxq serve");
    return error_hint(err, "Name a file instead, or run the query with --format csv.");
}

static Status read_from_script(CopyInput *input, Text *out, Error *err)
{
    TRY(script_take_line(input->script, out, err));
    /* The first is the rest of the statement's own line. */
    if (input->is_at_start && scan_trim(*out).length == 0)
        TRY(script_take_line(input->script, out, err));
    input->is_at_start = false;
    if (out->bytes[0] == '\\' && text_equal(scan_trim(*out), text_of(COPY_END_MARKER)))
        out->length = 0;
    return STATUS_OK;
}

static Status read_piece(void *context, Text *out, Error *err)
{
    CopyInput *input = context;
    if (input->script != NULL)
        return read_from_script(input, out, err);
    Script *data = &input->data;
    data->source = "standard input";
    data->descriptor = STDIN_FILENO;
    data->text.length = 0;
    while (data->text.length == 0 && !data->has_ended)
        TRY(script_read_descriptor(data, err));
    *out = (Text){buffer_string(&data->text), data->text.length};
    return STATUS_OK;
}

CopyChannel copy_input_channel(CopyInput *input)
{
    return (CopyChannel){.context = input, .begin = begin, .read = read_piece};
}

void copy_input_destroy(CopyInput *input)
{
    script_destroy(&input->data);
}
