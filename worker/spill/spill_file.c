#include "worker/spill/spill_file.h"

#include "common/memory.h"
#include "proto/batch_codec.h"
#include "proto/steps/step.h"
#include "storage/temporary_directory.h"

struct SpillFile {
    Operator *op;
    File file;
    uint64_t length;
    Arena scratch; /* for encoding */
};

SpillFile *spill_file_create(Operator *op)
{
    SpillFile *file = memory_allocate_zeroed(sizeof *file);
    file->op = op;
    return file;
}

void spill_file_destroy(SpillFile *file)
{
    if (file == NULL)
        return;
    file_close(&file->file);
    arena_destroy(&file->scratch);
    memory_free(file, sizeof *file);
}

static const char *step_name(const Operator *op)
{
    const char *noun = step_kind(op->node)->noun;
    return noun != NULL ? noun : "a step";
}

/* Rewords the error of a failed write, keeping its SQLSTATE. */
static Status explain_failure(const Operator *op, Error *err)
{
    const Error cause = *err;
    error_fill(err, 0, cause.sqlstate, "%s %s", step_name(op),
               cause.sqlstate == SQLSTATE_DISK_FULL ? "ran out of spill space"
                                                    : "could not spill to disk");
    error_fill_detail(err, "Rank %u had spilled %zu MB for it, and then %s.",
                      statement_info(op->statement)->rank,
                      (size_t)(atomic_load(&op->spilled_bytes) >> 20), cause.message);
    return error_hint(err, "Set temp_directory to a file system with room, or raise memory_limit.");
}

static Status append(SpillFile *file, Text bytes, Error *err)
{
    if (!file_is_open(&file->file))
        TRY(temporary_file_open(statement_info(file->op->statement)->temp_directory, &file->file,
                                err));
    return file_write(&file->file, file->length, bytes.bytes, bytes.length, err);
}

Status spill_write(SpillFile *file, Server *server, Text bytes, SpillBlock *out, Error *err)
{
    TRY(statement_check(server->statement, err));
    meter_wait_begin(&server->meter, WAIT_TEMP_WRITE);
    const Status status = append(file, bytes, err);
    meter_wait_end(&server->meter);
    if (status != STATUS_OK)
        return explain_failure(file->op, err);
    *out = (SpillBlock){.file = file, .offset = file->length, .length = bytes.length};
    file->length += bytes.length;
    atomic_fetch_add(&file->op->spilled_bytes, bytes.length);
    return STATUS_OK;
}

Status spill_read(SpillBlock block, Server *server, void *bytes, Error *err)
{
    TRY(statement_check(server->statement, err));
    meter_wait_begin(&server->meter, WAIT_TEMP_READ);
    const Status status = file_read(&block.file->file, block.offset, bytes, block.length, err);
    meter_wait_end(&server->meter);
    return status;
}

void spill_discard(SpillBlock block)
{
    file_discard(&block.file->file, block.offset, block.length);
}

Status spill_write_batch(SpillFile *file, Server *server, const Batch *batch, SpillBlock *out,
                         Error *err)
{
    const MessageHeader header = {.source = statement_info(server->statement)->rank};
    Message *encoded = NULL;
    arena_reset(&file->scratch);
    TRY(batch_encode(&file->scratch, batch, header, &encoded, err));
    const Status status = spill_write(file, server, message_text(encoded), out, err);
    message_release(encoded);
    out->column_count = batch->column_count;
    return status;
}

Status spill_read_batch(SpillBlock block, Server *server, Arena *arena, Batch *out, Error *err)
{
    char *bytes = arena_allocate(arena, block.length);
    TRY(spill_read(block, server, bytes, err));
    return batch_decode(arena, (Text){bytes, block.length}, statement_info(server->statement)->rank,
                        block.column_count, out, err);
}
