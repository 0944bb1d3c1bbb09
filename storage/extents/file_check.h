/* file_check.h: verifies a data file against its own checksums. Any thread may call these. */
#pragma once
#include "common/arena.h"
#include "common/error.h"

typedef struct FileFault {
    uint64_t file_id;
    Error error;
} FileFault;

/* Checks the footer, and the chunks that start within `length` bytes from `offset`. The error names
 * the file. */
MUST_CHECK Status file_check(Arena *scratch, const char *directory, uint64_t file_id,
                             uint64_t offset, uint64_t length, Error *err);
/* 0 for a file that cannot be opened, which file_check then explains. */
uint64_t file_check_size(Arena *scratch, const char *directory, uint64_t file_id);
