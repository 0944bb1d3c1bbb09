#include "coordinator/session/rerun.h"

#include "storage/transactions/transaction.h"

static Status begin_result(void *context, ResultColumns columns, Error *err)
{
    Rerun *rerun = context;
    if (rerun->has_begun_result)
        return STATUS_OK;
    rerun->has_begun_result = true;
    /* A name may belong to a version of its table that goes with the attempt. */
    columns.names = result_copy_names(rerun->arena, &columns);
    const ResultSink *sink = rerun->original->sink;
    return sink->begin(sink->context, columns, err);
}

static Status write_result(void *context, const Batch *batch, Error *err)
{
    Rerun *rerun = context;
    rerun->has_given_rows |= batch->row_count > 0;
    const ResultSink *sink = rerun->original->sink;
    return sink->write(sink->context, batch, err);
}

static Status end_result(void *context, Error *err)
{
    Rerun *rerun = context;
    rerun->has_given_rows = true;
    const ResultSink *sink = rerun->original->sink;
    return sink->end(sink->context, err);
}

static Status begin_copy(void *context, bool is_inbound, size_t column_count, Error *err)
{
    Rerun *rerun = context;
    if (rerun->has_begun_copy)
        return STATUS_OK;
    rerun->has_begun_copy = true;
    const CopyChannel *channel = rerun->original->copy;
    return channel->begin(channel->context, is_inbound, column_count, err);
}

static Status read_copy(void *context, Text *out, Error *err)
{
    const CopyChannel *channel = ((const Rerun *)context)->original->copy;
    return channel->read(channel->context, out, err);
}

static Status release_first_line(Rerun *rerun, Error *err)
{
    const CopyChannel *channel = rerun->original->copy;
    const Text line = rerun->first_line;
    rerun->first_line = (Text){0};
    rerun->has_given_rows = true;
    return line.bytes != NULL ? channel->write(channel->context, line, err) : STATUS_OK;
}

static Status write_copy(void *context, Text line, Error *err)
{
    Rerun *rerun = context;
    if (!rerun->has_given_rows && rerun->first_line.bytes == NULL) {
        rerun->first_line = text_copy(rerun->arena, line);
        return STATUS_OK;
    }
    TRY(release_first_line(rerun, err));
    const CopyChannel *channel = rerun->original->copy;
    return channel->write(channel->context, line, err);
}

static Status end_copy(void *context, Error *err)
{
    Rerun *rerun = context;
    TRY(release_first_line(rerun, err));
    const CopyChannel *channel = rerun->original->copy;
    return channel->end(channel->context, err);
}

static size_t current_savepoint(const Session *session)
{
    return session->transaction != NULL ? transaction_savepoint(session->transaction) : 0;
}

void rerun_begin(Rerun *rerun, Session *session, Arena *arena, const Request *request)
{
    *rerun = (Rerun){.request = *request,
                     .session = session,
                     .arena = arena,
                     .original = request,
                     .savepoint = current_savepoint(session),
                     .sink = {rerun, begin_result, write_result, end_result},
                     .channel = {rerun, begin_copy, read_copy, write_copy, end_copy}};
    if (request->sink != NULL)
        rerun->request.sink = &rerun->sink;
    if (request->copy != NULL)
        rerun->request.copy = &rerun->channel;
    session->has_lost_node = false;
}

bool rerun_is_due(const Rerun *rerun, const Error *failure)
{
    return rerun->session->has_lost_node && failure->sqlstate == SQLSTATE_SERIALIZATION_FAILURE &&
           !rerun->has_given_rows;
}

void rerun_undo(Rerun *rerun)
{
    Session *session = rerun->session;
    session->has_lost_node = false;
    rerun->first_line = (Text){0};
    if (current_savepoint(session) <= rerun->savepoint)
        return;
    transaction_end_statement(session->transaction);
    transaction_rollback_to(session->transaction, rerun->savepoint);
}
