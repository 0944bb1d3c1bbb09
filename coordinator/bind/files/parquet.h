/* parquet.h: binds Parquet files as a table that an ordinary scan reads. */
#pragma once
#include "coordinator/bind/files/formats.h"

MUST_CHECK Status bind_parquet_read(Binder *binder, const FileRead *read, FileRows *out);
