/* csv_source.h: what a statement settles about its CSV input before it runs. */
#pragma once
#include "common/error.h"
#include "proto/plan.h"

/* RFC 4180: commas and double quotes, no header, and an empty unquoted field for NULL. */
CsvOptions csv_default_options(void);

/* Refuses a dialect that cannot be read back, such as one whose delimiter is also its quote. */
MUST_CHECK Status csv_check_options(const CsvOptions *options, Error *err);

/* Fails unless it is a plain, readable file of uncompressed 8-bit text. */
MUST_CHECK Status csv_add_file(Arena *arena, const char *path, CsvNode *node, Error *err);
