/* source.h: the bytes of one Parquet file, and errors that name it. */
#pragma once
#include "common/file.h"
#include "common/text.h"

typedef struct ParquetSource {
    const char *name; /* for errors */
    uint64_t bytes;
    const char *path;     /* opened by the first read; NULL if it is in memory */
    const char *contents; /* all of it, if there is no path */
    File file;
} ParquetSource;

/* Appends that part of the file, which the caller knows to lie within it. */
MUST_CHECK Status parquet_source_read(ParquetSource *source, uint64_t offset, size_t length,
                                      Buffer *out, Error *err);
void parquet_source_close(ParquetSource *source);

/* The remaining arguments make the detail. */
#define parquet_damage(source, err, ...)                                           \
    (error_fill(err, 0, SQLSTATE_DATA_CORRUPTED, "Parquet file \"%s\" is damaged", \
                (source)->name),                                                   \
     error_detail(err, __VA_ARGS__))

MUST_CHECK Status parquet_refuse_change(const ParquetSource *source, Error *err);
/* As memory_admit, for a size that the file states. */
MUST_CHECK Status parquet_admit(const ParquetSource *source, uint64_t bytes, Error *err);
