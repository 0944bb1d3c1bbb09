#include "coordinator/bind/files/formats.h"

#include "common/spelling.h"
#include "coordinator/bind/files/csv.h"
#include "coordinator/bind/files/export.h"
#include "coordinator/bind/files/parquet.h"

static const FileFormat formats[] = {
    {"csv", "read_csv|read_csv_auto", "csv|tsv|tbl|psv|txt", .bind_read = bind_csv_read,
     .bind_write = bind_csv_write},
    {"parquet", "read_parquet|parquet_scan", "parquet|parq|pq", .magic = "PAR1",
     .bind_read = bind_parquet_read, .bind_write = bind_parquet_write},
    {"json", "read_json|read_json_auto|read_ndjson", .extensions = "json|jsonl|ndjson",
     .bind_write = bind_json_write},
};

const FileFormat *file_format_named(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(formats); index++)
        if (spellings_have(formats[index].name, name))
            return &formats[index];
    return NULL;
}

const FileFormat *file_format_of_function(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(formats); index++)
        if (spellings_have(formats[index].functions, name))
            return &formats[index];
    return NULL;
}

const FileFormat *file_format_of_path(const char *path)
{
    enum { LONGEST_ENDING = 24 };
    char ending[LONGEST_ENDING + 1];
    const size_t length = MIN(strlen(path), (size_t)LONGEST_ENDING);
    memcpy(ending, path + strlen(path) - length, length + 1);
    char *dot = strrchr(ending, '.');
    if (dot != NULL && spellings_have("gz|zst", dot + 1)) {
        *dot = '\0';
        dot = strrchr(ending, '.');
    }
    for (size_t index = 0; dot != NULL && index < COUNT_OF(formats); index++)
        if (spellings_have(formats[index].extensions, dot + 1))
            return &formats[index];
    return NULL;
}

const FileFormat *file_format_of_head(Text head)
{
    for (size_t index = 0; index < COUNT_OF(formats); index++)
        if (formats[index].magic != NULL && text_starts_with(head, text_of(formats[index].magic)))
            return &formats[index];
    return NULL;
}
