#include "coordinator/pgwire/spool.h"

#include "storage/temporary_directory.h"

enum { MEMORY_BYTES = 1 << 20, READ_BYTES = 256 << 10 };

static void close_file(Spool *spool)
{
    file_close(&spool->file);
    spool->read_offset = spool->write_offset = 0;
}

void spool_clear(Spool *spool)
{
    close_file(spool);
    buffer_destroy(&spool->front);
    *spool = (Spool){.settings = spool->settings};
}

static Status append_to_file(Spool *spool, Text bytes, Error *err)
{
    if (!file_is_open(&spool->file))
        TRY(temporary_file_open(spool->settings->temp_directory, &spool->file, err));
    TRY(file_write(&spool->file, spool->write_offset, bytes.bytes, bytes.length, err));
    spool->write_offset += bytes.length;
    return STATUS_OK;
}

Status spool_append(Spool *spool, Text bytes, Error *err)
{
    if (spool_is_empty(spool))
        spool->front.length = spool->front_offset = 0;
    else if (file_is_open(&spool->file) || spool->front.length + bytes.length > MEMORY_BYTES)
        return append_to_file(spool, bytes, err);
    buffer_append(&spool->front, bytes.bytes, bytes.length);
    return STATUS_OK;
}

static Status refill_front(Spool *spool, Error *err)
{
    const size_t length = MIN(spool->write_offset - spool->read_offset, (size_t)READ_BYTES);
    spool->front.length = spool->front_offset = 0;
    TRY(file_read(&spool->file, spool->read_offset, buffer_reserve(&spool->front, length), length,
                  err));
    spool->front.length = length;
    spool->read_offset += length;
    if (spool->read_offset == spool->write_offset)
        close_file(spool);
    return STATUS_OK;
}

Status spool_peek(Spool *spool, Text *out, Error *err)
{
    if (spool->front_offset == spool->front.length && file_is_open(&spool->file))
        TRY(refill_front(spool, err));
    const size_t length = spool->front.length - spool->front_offset;
    *out = length > 0 ? (Text){spool->front.bytes + spool->front_offset, length} : text_of("");
    return STATUS_OK;
}

void spool_consume(Spool *spool, size_t length)
{
    spool->front_offset += length;
}

Status spool_take(Spool *spool, size_t length, Buffer *out, Error *err)
{
    while (length > 0) {
        Text front;
        TRY(spool_peek(spool, &front, err));
        assert(front.length > 0);
        const size_t taken = MIN(length, front.length);
        buffer_append(out, front.bytes, taken);
        spool_consume(spool, taken);
        length -= taken;
    }
    return STATUS_OK;
}
