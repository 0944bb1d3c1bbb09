/* line_exporter.c: exports a format without row groups. Rows are encoded as they come. */
#include "worker/export/ordered_file.h"

typedef struct LineServer {
    uint64_t sequence;
    bool has_rows; /* in its encoder */
} LineServer;

typedef struct LineExporter {
    const ExportJob *job;
    OrderedFile *file;
    LineServer *servers;
} LineExporter;

static void *create(const ExportJob *job)
{
    Arena *arena = job->op->arena;
    LineExporter *exporter = ARENA_NEW(arena, LineExporter);
    *exporter = (LineExporter){job, ordered_file_create(job),
                               ARENA_ZEROED(arena, LineServer, job->op->team_size)};
    return exporter;
}

static Status end_block(LineExporter *exporter, const Server *server, Error *err)
{
    LineServer *own = &exporter->servers[server->index];
    if (!own->has_rows)
        return STATUS_OK;
    own->has_rows = false;
    return ordered_file_add(exporter->file, server, (RowPlace){0}, err);
}

static Status consume(void *context, Server *server, const Batch *batch, Error *err)
{
    LineExporter *exporter = context;
    LineServer *own = &exporter->servers[server->index];
    if (batch->sequence != own->sequence) {
        TRY(end_block(exporter, server, err));
        own->sequence = batch->sequence;
        ordered_file_advance(exporter->file, server, own->sequence);
    }
    own->has_rows = true;
    return encoder_add(exporter->job->encoders[server->index], batch)
               ? end_block(exporter, server, err)
               : STATUS_OK;
}

static Status finish(void *context, Server *server, Error *err)
{
    LineExporter *exporter = context;
    TRY(end_block(exporter, server, err));
    return ordered_file_finish(exporter->file, server, err);
}

static void destroy(void *context)
{
    ordered_file_destroy(((LineExporter *)context)->file);
}

const ExporterOps line_exporter_ops = {create, consume, finish, destroy};
