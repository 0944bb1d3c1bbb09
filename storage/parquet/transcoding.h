/* transcoding.h: rewrites the values of a page in the plain encoding, from one of the delta
 * encodings or from split byte streams. */
#pragma once
#include "storage/parquet/schema.h"

/* Appends at most `most` values. False if the bytes are malformed, the encoding does not suit the
 * column, or the values would not fit in memory. */
MUST_CHECK bool transcode_to_plain(const ParquetColumn *column, ParquetEncoding encoding,
                                   Text encoded, size_t most, Buffer *out);
