/* csv.h: the CSV format's part in binding. */
#pragma once
#include "coordinator/bind/files/formats.h"

MUST_CHECK Status bind_csv_read(Binder *binder, const FileRead *read, FileRows *out);
