/* copy_options.h: the dialect of CSV, and the options of COPY TO STDOUT. */
#pragma once
#include "coordinator/bind/files/file_options.h"

/* Changes the defaults in *csv as the options say. */
MUST_CHECK Status bind_csv_dialect(FileOptions *options, CsvOptions *csv);
MUST_CHECK Status bind_client_copy_options(Binder *binder, const AstStatement *tree,
                                           CsvOptions *csv);
