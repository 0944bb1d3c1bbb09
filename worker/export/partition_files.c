#include "worker/export/partition_files.h"

#include "common/hash.h"
#include "common/text_set.h"

#include <pthread.h>

enum {
    SHARD_COUNT = 32,
    FILE_OVERHEAD_BYTES = 128 /* of its entries in a shard */
};

typedef struct PartFile {
    uint64_t length;
    Buffer contents;
} PartFile;

/* Some of the unfinished files. Servers write those of different shards at once. */
typedef struct Shard {
    pthread_mutex_t lock;
    TextSet stems;
    Buffer files;        /* PartFile, by the stem's number */
    size_t bytes;        /* that these take */
    unsigned generation; /* how often its files have been finished */
    Arena scratch;
} Shard;

struct PartitionFiles {
    const ExportJob *job;
    Shard shards[SHARD_COUNT];
};

PartitionFiles *partition_files_create(const ExportJob *job)
{
    PartitionFiles *files = ARENA_NEW(job->op->arena, PartitionFiles);
    files->job = job;
    for (size_t index = 0; index < SHARD_COUNT; index++)
        pthread_mutex_init(&files->shards[index].lock, NULL);
    return files;
}

static PartFile *file_at(const Shard *shard, size_t number)
{
    return (PartFile *)shard->files.bytes + number;
}

static void forget_files(Shard *shard)
{
    for (size_t number = 0; number < shard->stems.count; number++)
        buffer_destroy(&file_at(shard, number)->contents);
    buffer_destroy(&shard->files);
    text_set_destroy(&shard->stems);
    shard->stems = (TextSet){0};
    shard->bytes = 0;
    shard->generation++;
}

void partition_files_destroy(PartitionFiles *files)
{
    for (Shard *shard = files->shards; shard < files->shards + SHARD_COUNT; shard++) {
        forget_files(shard);
        arena_destroy(&shard->scratch);
        pthread_mutex_destroy(&shard->lock);
    }
}

static Status open_file(const ExportJob *job, Shard *shard, size_t number, File *out, Error *err)
{
    Arena *arena = &shard->scratch;
    arena_reset(arena);
    const Text stem = text_set_entries(&shard->stems)[number];
    const char *part = arena_format(arena, "%.*s-%05u%s", (int)stem.length, stem.bytes,
                                    shard->generation, job->node->extension);
    if (file_at(shard, number)->length > 0)
        return export_open_part(job, arena, part, OUTPUT_EXISTING, out, err);
    for (const char *end = part; (end = strchr(end + 1, '/')) != NULL;) {
        const int length = (int)(end - part);
        TRY(directory_create_output(arena_format(arena, "%s/%.*s", job->node->path, length, part),
                                    arena_format(arena, "%s/%.*s", job->node->name, length, part),
                                    err));
    }
    return export_open_part(job, arena, part, OUTPUT_NEW, out, err);
}

static Status append(const ExportJob *job, Shard *shard, size_t number, const Buffer *parts,
                     size_t count, Error *err)
{
    File output;
    TRY(open_file(job, shard, number, &output, err));
    PartFile *file = file_at(shard, number);
    for (const Buffer *part = parts; part < parts + count; part++) {
        if (file_write(&output, file->length, part->bytes, part->length, err) != STATUS_OK) {
            file_close(&output);
            return STATUS_FAILED;
        }
        file->length += part->length;
    }
    return file_close_checked(&output, err);
}

static Status finish_file(const ExportJob *job, Shard *shard, size_t number, const Server *server,
                          Error *err)
{
    TRY(statement_check(server->statement, err));
    Buffer *contents = &file_at(shard, number)->contents;
    Buffer tail = {0};
    Status status =
        encoder_write_tail(job->encoders[server->index],
                           (Text){buffer_string(contents), contents->length}, &tail, err);
    if (status == STATUS_OK && tail.length > 0)
        status = append(job, shard, number, &tail, 1, err);
    buffer_destroy(&tail);
    return status;
}

static Status finish_shard(const ExportJob *job, Shard *shard, const Server *server, Error *err)
{
    for (size_t number = 0; number < shard->stems.count; number++)
        TRY(finish_file(job, shard, number, server, err));
    forget_files(shard);
    return STATUS_OK;
}

static Status add_to_shard(const ExportJob *job, Shard *shard, const Server *server, Text stem,
                           const Block *block, Error *err)
{
    if (shard->bytes > job->server_bytes * job->op->team_size / SHARD_COUNT)
        TRY(finish_shard(job, shard, server, err));
    const size_t number = text_set_add(&shard->stems, stem);
    buffer_pad(&shard->files, shard->stems.count * sizeof(PartFile));
    PartFile *file = file_at(shard, number);
    Buffer head = {0};
    if (file->length == 0) {
        encoder_write_head(job->encoders[server->index], &head);
        shard->bytes += stem.length + FILE_OVERHEAD_BYTES;
    }
    shard->bytes -= file->contents.capacity;
    contents_add(&file->contents, block, file->length + head.length);
    shard->bytes += file->contents.capacity;
    const Status status = append(job, shard, number, (Buffer[]){head, block->bytes}, 2, err);
    buffer_destroy(&head);
    return status;
}

Status partition_files_add(PartitionFiles *files, const Server *server, const char *stem,
                           const Block *block, Error *err)
{
    const Text key = text_of(stem);
    Shard *shard =
        &files->shards[hash_to_range(hash_integer(hash_bytes(key.bytes, key.length)), SHARD_COUNT)];
    pthread_mutex_lock(&shard->lock);
    const Status status = add_to_shard(files->job, shard, server, key, block, err);
    pthread_mutex_unlock(&shard->lock);
    return status;
}

Status partition_files_finish(PartitionFiles *files, Server *server, Error *err)
{
    Operator *op = files->job->op;
    TRY(operator_barrier(op, server, err));
    for (size_t index = server->index; index < SHARD_COUNT; index += op->team_size)
        TRY(finish_shard(files->job, &files->shards[index], server, err));
    return STATUS_OK;
}
