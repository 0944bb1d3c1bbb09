/* parquet_digests.h: finds out what is in each Parquet file. The workers share the reading of many
 * footers, and a file's digest is remembered for as long as the file does not change. */
#pragma once
#include "coordinator/bind/binding.h"
#include "storage/parquet/digest.h"

/* One per file, in the arena. An unreadable file is no failure. */
MUST_CHECK Status gather_digests(Binder *binder, Arena *arena, const SourceFileList *files,
                                 const ParquetDigest ***out);
