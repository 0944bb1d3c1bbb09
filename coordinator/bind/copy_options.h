/* copy_options.h: the dialect of CSV, and the file and options of COPY TO. */
#pragma once
#include "coordinator/bind/files/file_options.h"

/* Changes the defaults in *csv as the options say. */
MUST_CHECK Status bind_csv_dialect(FileOptions *options, CsvOptions *csv);
/* Fills in out->path and out->csv. */
MUST_CHECK Status bind_copy_options(Binder *binder, const AstStatement *tree, BoundStatement *out);
