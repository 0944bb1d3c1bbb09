#include "coordinator/session/copy_out.h"

#include "common/clock.h"
#include "common/file.h"
#include "storage/csv/csv_writer.h"

#include <inttypes.h>
#include <sys/stat.h>

static Status write_failure(const CopyOut *copy, Error *err)
{
    return error_system(err, "could not write file \"%s\"", copy->path);
}

static Status open_stream(CopyOut *copy, Error *err)
{
    struct stat older;
    const bool exists = stat(copy->path, &older) == 0;
    if (exists && !S_ISREG(older.st_mode)) {
        copy->stream = fopen(copy->path, "we");
        return copy->stream != NULL ? STATUS_OK : write_failure(copy, err);
    }
    if (exists)
        TRY(path_resolve(copy->arena, copy->path, &copy->path, err));
    const char *partial_path =
        arena_format(copy->arena, "%s.%" PRIx64 ".partial", copy->path, clock_now_ns());
    copy->stream = fopen(partial_path, "wxe");
    if (copy->stream == NULL)
        return write_failure(copy, err);
    copy->partial_path = partial_path;
    if (exists && fchmod(fileno(copy->stream), older.st_mode & ACCESSPERMS) != 0)
        return write_failure(copy, err);
    return STATUS_OK;
}

static Status write_text(CopyOut *copy, Error *err)
{
    const size_t length = copy->text.length;
    copy->text.length = 0;
    if (length > 0 && fwrite(copy->text.bytes, 1, length, copy->stream) != length)
        return write_failure(copy, err);
    return STATUS_OK;
}

static Status begin_file(void *context, ResultColumns columns, Error *err)
{
    CopyOut *copy = context;
    TRY(open_stream(copy, err));
    copy->types = columns.types;
    if (copy->options.has_header)
        csv_write_header(&copy->text, &copy->options, columns.names, columns.count);
    return write_text(copy, err);
}

static Status write_batch(void *context, const Batch *batch, Error *err)
{
    CopyOut *copy = context;
    csv_write_batch(&copy->text, &copy->options, batch, copy->types);
    return write_text(copy, err);
}

static Status end_file(void *context, Error *err)
{
    CopyOut *copy = context;
    FILE *stream = copy->stream;
    copy->stream = NULL;
    if (fclose(stream) != 0)
        return write_failure(copy, err);
    if (copy->partial_path != NULL)
        TRY(file_rename(copy->partial_path, copy->path, err));
    copy->partial_path = NULL;
    return STATUS_OK;
}

ResultSink copy_out_sink(CopyOut *copy)
{
    return (ResultSink){copy, begin_file, write_batch, end_file};
}

void copy_out_destroy(CopyOut *copy)
{
    if (copy->stream != NULL)
        (void)fclose(copy->stream);
    if (copy->partial_path != NULL)
        file_remove(copy->partial_path);
    buffer_destroy(&copy->text);
}
