/* csv_source.h: the dialect that COPY writes, and that a client sends. */
#pragma once
#include "common/error.h"
#include "proto/csv_options.h"

/* RFC 4180: commas and double quotes, no header, and an empty unquoted field for NULL. */
CsvOptions csv_default_options(void);

/* Refuses a dialect that cannot be read back, such as one whose delimiter is also its quote. */
MUST_CHECK Status csv_check_options(const CsvOptions *options, Error *err);
