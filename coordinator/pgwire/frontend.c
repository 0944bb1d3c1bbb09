#include "coordinator/pgwire/frontend.h"

#include "coordinator/pgwire/client_commands.h"
#include "coordinator/pgwire/portal.h"
#include "coordinator/printing/result_text.h"

typedef struct Delivery {
    const Job *job;
    uint64_t cpu_count;
    ResultText rows;
} Delivery;

static RowShape shape_of(const Job *job, const ResultColumns *columns)
{
    return job->shape != NULL ? *job->shape : (RowShape){.columns = *columns};
}

static Status print_rows(const void *context, const ResultPiece *piece, Buffer *out, Error *err)
{
    const Delivery *delivery = context;
    const RowShape shape = shape_of(delivery->job, piece->columns);
    return data_rows_add(out, &shape, piece->columns->types, &piece->batch, err);
}

static Status deliver_rows(void *context, Buffer *printed, Error *err)
{
    Outbox *out = ((const Delivery *)context)->job->out;
    buffer_take(out->buffer, printed);
    return outbox_offer(out, err);
}

static Status begin_rows(void *context, ResultColumns columns, Error *err)
{
    Delivery *delivery = context;
    const Job *job = delivery->job;
    const RowShape shape = shape_of(job, &columns);
    TRY(data_rows_check(&shape, columns, err));
    /* A procedure, such as SHOW, may name its columns only as it runs. */
    if (job->tree->kind != AST_STATEMENT_CALL)
        TRY(data_rows_check_names(&shape, columns, err));
    if (job->shape == NULL)
        data_rows_describe(job->out->buffer, &shape);
    result_text_destroy(&delivery->rows);
    const RowPrinter printer = {delivery, print_rows, deliver_rows, delivery->cpu_count,
                                .has_busy_client = true};
    delivery->rows = (ResultText){.printer = printer, .columns = columns};
    return STATUS_OK;
}

static Status write_rows(void *context, const Batch *batch, Error *err)
{
    return result_text_add(&((Delivery *)context)->rows, batch, err);
}

static Status end_rows(void *context, Error *err)
{
    return result_text_flush(&((Delivery *)context)->rows, err);
}

static bool is_in_transaction(const Frontend *client)
{
    return session_transaction_state(client->session) != TRANSACTION_IDLE;
}

Status frontend_run(Frontend *client, const Job *job, CommandTag *tag, Error *err)
{
    if (client_command_matches(job->tree))
        return client_command_run(client, job, tag, err);
    Delivery delivery = {.job = job, .cpu_count = session_settings(client->session)->cpu_count};
    const ResultSink sink = {&delivery, begin_rows, write_rows, end_rows};
    /* A change that commits by itself can be run again after a conflict. */
    const bool commits = client->ends_batch && ast_is_repeatable(job->tree);
    const Request request = {.sql = job->sql,
                             .tree = job->tree,
                             .arguments = job->arguments,
                             .sink = &sink,
                             .copy = &client->copy,
                             .is_batched = !commits};
    const bool was_in_transaction = is_in_transaction(client);
    const Status status = session_execute(client->session, &request, tag, err);
    result_text_destroy(&delivery.rows);
    TRY(status);
    if (was_in_transaction && !is_in_transaction(client))
        portals_end_transaction(client, strcmp(tag->text, "ROLLBACK") != 0);
    return STATUS_OK;
}

Status frontend_end_batch(Frontend *client, Error *err)
{
    TRY(session_end_batch(client->session, err));
    if (!is_in_transaction(client))
        portals_end_transaction(client, true);
    return STATUS_OK;
}

void frontend_fail(Frontend *client)
{
    session_fail(client->session);
    if (!is_in_transaction(client))
        portals_end_transaction(client, false);
}

Status frontend_finish_message(Frontend *client, const PgMessage *message, Error *err)
{
    const Status status = message_finish(message, err);
    client->must_end = status != STATUS_OK;
    return status;
}

void frontend_complete(Frontend *client, const CommandTag *tag)
{
    for (const char *notice = tag->notices; *notice != '\0'; notice += strlen(notice) + 1)
        message_add_notice(client->output.buffer, notice);
    const size_t length = strlen(tag->text);
    if (length > 0)
        message_add(client->output.buffer, 'C', (Text){tag->text, length + 1});
    else
        message_add(client->output.buffer, 'I', text_of(""));
}
