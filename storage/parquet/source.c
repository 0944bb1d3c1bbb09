#include "storage/parquet/source.h"

#include "common/memory.h"

static Status open_source(ParquetSource *source, Error *err)
{
    uint64_t bytes;
    TRY(file_open(source->path, FILE_READ, &source->file, err));
    TRY(file_size(&source->file, &bytes, err));
    return bytes == source->bytes ? STATUS_OK : parquet_refuse_change(source, err);
}

Status parquet_source_read(ParquetSource *source, uint64_t offset, size_t length, Buffer *out,
                           Error *err)
{
    assert(offset <= source->bytes && length <= source->bytes - offset);
    TRY(parquet_admit(source, length, err));
    if (source->path == NULL) {
        buffer_append(out, source->contents + offset, length);
        return STATUS_OK;
    }
    if (!file_is_open(&source->file))
        TRY(open_source(source, err));
    return file_read(&source->file, offset, buffer_extend(out, length), length, err);
}

void parquet_source_close(ParquetSource *source)
{
    file_close(&source->file);
}

Status parquet_refuse_change(const ParquetSource *source, Error *err)
{
    return error_set(err, SQLSTATE_IO_ERROR, "file \"%s\" has changed since the statement began",
                     source->name);
}

Status parquet_admit(const ParquetSource *source, uint64_t bytes, Error *err)
{
    if (memory_admit(MIN(bytes, (uint64_t)SIZE_MAX / 2), err) == STATUS_OK)
        return STATUS_OK;
    const Error cause = *err;
    error_fill(err, 0, cause.sqlstate,
               "reading Parquet file \"%s\" needs more memory than the limit", source->name);
    error_fill_detail(err, "%s", cause.detail);
    return error_hint(err, "%s", cause.hint);
}
