/* csv.h: the reading of CSV, as a row of the registry of formats. */
#pragma once
#include "coordinator/bind/files/formats.h"

MUST_CHECK Status bind_csv_read(Binder *binder, const FileRead *read, FileRows *out);

/* A node that reads the source for something other than its rows. The caller adds its columns. */
RETURNS_NONNULL PlanNode *make_csv_node(Binder *binder, CsvSource *source, CsvPurpose purpose);
