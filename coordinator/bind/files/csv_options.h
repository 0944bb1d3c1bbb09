/* csv_options.h: the options with which CSV is read, by PostgreSQL's and DuckDB's names. */
#pragma once
#include "coordinator/bind/files/csv_sources.h"
#include "coordinator/bind/files/formats.h"

/* Takes them all. They fill in *request, apart from its targets, and *source, apart from its key
 * and table. */
MUST_CHECK Status bind_csv_options(const FileRead *read, CsvRequest *request, CsvSource *source);
/* The same for the client's COPY FROM STDIN, which has fewer and infers nothing. */
MUST_CHECK Status bind_client_csv_options(const FileRead *read, CsvRequest *request,
                                          CsvSource *source, CsvOptions *dialect);
