/* copy_out.h: the file of a COPY TO. It takes the place of an older one only once it is whole. */
#pragma once
#include "common/buffer.h"
#include "coordinator/result.h"
#include "proto/csv_options.h"

#include <stdio.h>

/* The caller sets the first three fields and zeroes the rest. */
typedef struct CopyOut {
    Arena *arena;
    const char *path;
    CsvOptions options;

    const char *partial_path; /* NULL where a pipe or a device is written directly */
    FILE *stream;
    const Type *types;
    Buffer text;
} CopyOut;

ResultSink copy_out_sink(CopyOut *copy);
/* Removes the file of a statement that did not reach its end. */
void copy_out_destroy(CopyOut *copy);
