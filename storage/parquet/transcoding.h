/* transcoding.h: rewrites the values of a page in the plain encoding, from deltas, from
 * shared prefixes or from split byte streams. */
#pragma once
#include "storage/parquet/schema.h"

/* Fills an empty buffer with the integers of DELTA_BINARY_PACKED at the start of *rest, and removes
 * them. It fails as transcode_to_plain does. */
MUST_CHECK bool take_deltas(Text *rest, size_t most, size_t width, Buffer *out);

/* Appends at most `most` values. False if the bytes are malformed, the encoding does not suit the
 * column, or the values would not fit in memory. */
MUST_CHECK bool transcode_to_plain(const ParquetColumn *column, ParquetEncoding encoding,
                                   Text encoded, size_t most, Buffer *out);
