#include "coordinator/pgwire/outbox.h"

static Status send_spooled_without_waiting(Outbox *outbox, Error *err)
{
    while (!spool_is_empty(&outbox->spool)) {
        Text front;
        size_t written;
        TRY(spool_peek(&outbox->spool, &front, err));
        if (front.length == 0)
            break;
        TRY(connection_write_some(outbox->connection, front, &written, err));
        spool_consume(&outbox->spool, written);
        if (written < front.length)
            break;
    }
    return STATUS_OK;
}

Status outbox_push(Outbox *outbox, Error *err)
{
    Text rest = {outbox->buffer->bytes, outbox->buffer->length};
    if (rest.length == 0)
        return STATUS_OK;
    if (outbox->connection != NULL) {
        size_t written = 0;
        TRY(send_spooled_without_waiting(outbox, err));
        if (spool_is_empty(&outbox->spool))
            TRY(connection_write_some(outbox->connection, rest, &written, err));
        rest = text_after(rest, written);
    }
    TRY(spool_append(&outbox->spool, rest, err));
    outbox->buffer->length = 0;
    return STATUS_OK;
}

Status outbox_offer(Outbox *outbox, Error *err)
{
    return outbox->buffer->length < OUTBOX_CHUNK_BYTES ? STATUS_OK : outbox_push(outbox, err);
}

Status outbox_flush(Outbox *outbox, Error *err)
{
    while (!spool_is_empty(&outbox->spool)) {
        Text front;
        TRY(spool_peek(&outbox->spool, &front, err));
        TRY(connection_write(outbox->connection, front, err));
        spool_consume(&outbox->spool, front.length);
    }
    spool_clear(&outbox->spool);
    return connection_flush(outbox->connection, err);
}

static Status offer(void *context, Error *err)
{
    return outbox_offer(context, err);
}

static Status flush(void *context, Error *err)
{
    return outbox_flush(context, err);
}

OutputSpool outbox_as_output_spool(Outbox *outbox)
{
    return (OutputSpool){outbox, offer, flush};
}
