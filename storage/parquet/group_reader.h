/* group_reader.h: the extents of an external scan, in the scan's types. For one thread. */
#pragma once
#include "common/error.h"
#include "common/vectors/vector.h"
#include "proto/external_scan.h"

typedef struct GroupReader GroupReader;

/* Both must outlive it. */
RETURNS_NONNULL GroupReader *group_reader_create(const ExternalScan *scan, const RowStore *store);
void group_reader_destroy(GroupReader *reader); /* NULL is allowed */

/* Moves to an extent, or to the part of one that its least id and row count say. That ends the
 * life of the last one's vectors and bounds. It fails for a file that is unreadable. */
MUST_CHECK Status group_reader_seek(GroupReader *reader, const ExtentRef *extent, Error *err);
MUST_CHECK Status group_reader_bounds(GroupReader *reader, uint32_t ordinal, ValueBounds *out,
                                      Error *err);
/* Whether the row group has each of the bounds that have been given since the last move. */
bool group_reader_bounds_are_values(const GroupReader *reader);
/* *out is a constant, or has no `rows`. */
MUST_CHECK Status group_reader_column(GroupReader *reader, uint32_t ordinal, Vector *out,
                                      Error *err);

/* A number that stands for those values in any statement. */
uint64_t external_column_key(const ExternalScan *scan, const RowStore *store,
                             const ExtentRef *extent, uint32_t ordinal);
